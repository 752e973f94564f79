#include "app/desktop/dry_run_dialog.h"

#include "widgets/style/theme.h"

#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>

namespace tilescope {

DryRunDialog::DryRunDialog(const QString& document, QWidget* parent)
    : QDialog(parent),
      m_document(document),
      m_entry(new QLineEdit(QFileInfo(document).fileName())),
      m_arguments(new QLineEdit)
{
    setWindowTitle(tr("Dry Run"));
    QLabel* explanation =
        plainLabel(tr("A dry run starts the script with stand-ins for the GPU, and records the arguments of "
                      "each kernel that it calls."));
    explanation->setWordWrap(true);
    m_entry->setToolTip(
        tr("A script, a test file, or FILE::NAME for one test. The path starts from the kernel's folder."));
    m_entry->setMinimumWidth(380);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* run = buttons->addButton(tr("Run"), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_entry, &QLineEdit::textChanged, this,
            [this, run] { run->setEnabled(QFileInfo(request().script).isFile()); });

    auto* form = new QFormLayout(this);
    form->addRow(explanation);
    form->addRow(tr("Script or test"), m_entry);
    form->addRow(tr("Its arguments"), m_arguments);
    form->addRow(buttons);
}

DryRunRequest DryRunDialog::request() const
{
    return DryRunRequest::parse(QFileInfo(m_document).dir().filePath(m_entry->text().trimmed()),
                                QProcess::splitCommand(m_arguments->text()));
}

} // namespace tilescope
