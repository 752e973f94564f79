#include "app/desktop/settings_dialog.h"

#include "analysis/runtime/jobs/compiler.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

namespace tilescope {

SettingsDialog::SettingsDialog(QWidget* parent) : StoringDialog(parent), m_folders(new QListWidget)
{
    setWindowTitle(tr("Settings"));
    const Settings settings;
    auto* form = new QFormLayout(this);

    auto* python = new QLineEdit(settings.value("python").toString());
    python->setPlaceholderText(tr("The active environment, a .venv above the file, or python3"));
    python->setMinimumWidth(380);
    auto* browse = new QPushButton(tr("Browse..."));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this, python] {
        const QString path = QFileDialog::getOpenFileName(this, tr("Python interpreter"), python->text(), {}, nullptr,
                                                          QFileDialog::DontResolveSymlinks);
        python->setText(path.isEmpty() ? python->text() : path);
    });
    auto* pythonRow = new QHBoxLayout;
    pythonRow->addWidget(python);
    pythonRow->addWidget(browse);
    form->addRow(tr("Python"), pythonRow);
    keep("python", [python] { return python->text().trimmed(); });

    const auto addNumber = [&](const QString& label, const QString& key, qint64 usual, const QString& unit, int least) {
        auto* box = new QSpinBox;
        box->setRange(least, 1 << 20);
        box->setSuffix(' ' + unit);
        box->setValue(settings.value(key, usual).toInt());
        form->addRow(label, box);
        keep(key, [box] { return box->value(); });
        return box;
    };
    const ProbePool::Limits usual;
    addNumber(tr("Time limit of a compile"), "compile/timeLimit", usual.time.count(), tr("s"), 1);
    addNumber(tr("Memory limit of a compile"), "compile/memoryLimit", usual.confinement.memoryBytes >> 20, tr("MiB"),
              1024);
    addNumber(tr("Memory for all compiles"), "compile/totalMemory", 0, tr("MiB"), 0)
        ->setSpecialValueText(tr("Three quarters of the machine's"));
    addNumber(tr("Size of the cache"), "compile/cacheSize", Compiler::usualCacheMebibytes, tr("MiB"), 0);

    const QStringList paths = settings.value("compile/writable").toStringList();
    auto* writable = new QLineEdit(paths.join(':'));
    writable->setPlaceholderText(tr("Only scratch space and caches. Divide more paths by colons"));
    form->addRow(tr("A compile may write to"), writable);
    keep("compile/writable", [writable] { return writable->text().split(':', Qt::SkipEmptyParts); });

    for (const QString& folder : trustedFolders())
        (new QListWidgetItem(folder, m_folders))->setCheckState(Qt::Checked);
    form->addRow(tr("Trusted folders"), m_folders);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QString SettingsDialog::store()
{
    QString error = StoringDialog::store();
    for (int row = 0; error.isEmpty() && row < m_folders->count(); ++row) {
        if (const QListWidgetItem* item = m_folders->item(row); item->checkState() != Qt::Checked)
            error = setTrusted(item->text(), false);
    }
    return error;
}

} // namespace tilescope
