#include "app/desktop/settings_dialog.h"

#include "analysis/compile/compiler.h"
#include "analysis/workspace/storage.h"
#include "analysis/workspace/trust.h"
#include "widgets/style/notices.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>
#include <QSpinBox>

namespace tilescope {

SettingsDialog::SettingsDialog(QWidget* parent) : QDialog(parent)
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

    const auto addNumber = [&](const QString& label, const QString& key, qint64 usual, const QString& unit, int least) {
        auto* box = new QSpinBox;
        box->setRange(least, 1 << 20);
        box->setSuffix(' ' + unit);
        box->setValue(settings.value(key, usual).toInt());
        form->addRow(label, box);
        connect(this, &QDialog::accepted, this, [box, key] { Settings().store(key, box->value()); });
    };
    const ProbePool::Limits usual;
    addNumber(tr("Time limit of a compile"), "compile/timeLimit", usual.time.count(), tr("s"), 1);
    addNumber(tr("Memory limit of a compile"), "compile/memoryLimit", usual.memoryBytes >> 20, tr("MiB"), 1024);

    addNumber(tr("Size of the cache"), "compile/cacheSize", Compiler::usualCacheMebibytes, tr("MiB"), 0);

    auto* folders = new QListWidget;
    for (const QString& folder : trustedFolders())
        (new QListWidgetItem(folder, folders))->setCheckState(Qt::Checked);
    form->addRow(tr("Trusted folders"), folders);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, this, [this, python, folders] {
        Settings().store("python", python->text().trimmed());
        for (int row = 0; row < folders->count(); ++row) {
            const QListWidgetItem* item = folders->item(row);
            if (const QString error = item->checkState() == Qt::Checked ? QString() : setTrusted(item->text(), false);
                !error.isEmpty())
                QMessageBox::warning(this, windowTitle(), toolTipText(error));
        }
    });
}

} // namespace tilescope
