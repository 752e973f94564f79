#include "app/desktop/dry_run_dialog.h"

#include "analysis/ide/project_kernels.h"
#include "widgets/style/caption.h"
#include "widgets/style/table.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QProcess>
#include <QPushButton>

namespace tilescope {
namespace {

/// A pattern is there if the folder before its first wildcard is.
QString fixedPartOf(const QString& script)
{
    const qsizetype wildcard = QFileInfo::exists(script) ? -1 : script.indexOf(QRegularExpression("[*?]"));
    return wildcard < 0 ? script : script.left(script.lastIndexOf('/', wildcard) + 1);
}

} // namespace

DryRunDialog::DryRunDialog(const QString& document, const QString& root, QWidget* parent)
    : QDialog(parent),
      m_document(document),
      m_root(root),
      m_entry(new QLineEdit(QDir(root).relativeFilePath(document))),
      m_suggestions(new QListWidget),
      m_arguments(new QLineEdit)
{
    setWindowTitle(tr("Dry Run"));
    QLabel* explanation =
        plainLabel(tr("A dry run starts a script or tests with stand-ins for the GPU, and records the arguments of "
                      "each kernel that they call."));
    explanation->setWordWrap(true);
    m_entry->setObjectName("entry");
    m_entry->setPlaceholderText(tr("A script, a folder or pattern of tests, or FILE::NAME for one test"));
    m_entry->setMinimumWidth(480);
    m_entry->selectAll();
    m_suggestions->addItem(m_entry->text());
    m_suggestions->setCurrentRow(0);
    m_suggestions->setFocusPolicy(Qt::NoFocus);
    m_suggestions->setTextElideMode(Qt::ElideMiddle);
    m_suggestions->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    steerFrom(m_entry, m_suggestions);
    connect(m_suggestions, &QListWidget::currentTextChanged, m_entry, &QLineEdit::setText);

    auto* browse = new QPushButton(tr("Browse..."));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, tr("Script or test"), m_root, tr("Python (*.py)"));
            !path.isEmpty())
            m_entry->setText(QDir(m_root).relativeFilePath(path));
    });
    auto* row = new QHBoxLayout;
    row->addWidget(m_entry);
    row->addWidget(browse);

    auto* verdict = new Caption("muted", 2);
    verdict->setObjectName("verdict");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* run = buttons->addButton(tr("Run"), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    const auto judge = [=, this] {
        const QString reason = obstacle();
        run->setEnabled(reason.isEmpty());
        verdict->setText(!reason.isEmpty() ? reason
                         : request().test  ? tr("pytest will run it")
                                           : tr("Python will run it as a script"));
    };
    connect(m_entry, &QLineEdit::textChanged, this, judge);
    judge();

    auto* form = new QFormLayout(this);
    form->addRow(explanation);
    form->addRow(tr("Script or test"), row);
    form->addRow(tr("Suggestions"), m_suggestions);
    form->addRow(tr("Its arguments"), m_arguments);
    form->addRow(verdict);
    form->addRow(buttons);
}

void DryRunDialog::suggest(const ProjectIndex& index)
{
    for (const ProjectKernel& kernel : kernelsIn(index, m_document)) {
        for (const auto& [file, test] : kernel.callers) {
            const QString entry = QDir(m_root).relativeFilePath(file) + (test.isEmpty() ? QString() : "::" + test);
            if (m_suggestions->findItems(entry, Qt::MatchExactly).isEmpty())
                m_suggestions->addItem(entry);
        }
    }
    const ModulePtr module = index.modules().value(m_document);
    if (module && !module->hasMainGuard && m_suggestions->currentRow() == 0 && !m_entry->isModified())
        m_suggestions->setCurrentRow(std::min(m_suggestions->count() - 1, 1));
}

DryRunRequest DryRunDialog::request() const
{
    const auto from = [this](const QDir& folder) {
        return DryRunRequest::parse(
            QDir::cleanPath(folder.filePath(m_entry->text().trimmed().section("::", 0, 0)))
                + m_entry->text().trimmed().section("::", 1, -1, QString::SectionIncludeLeadingSep),
            QProcess::splitCommand(m_arguments->text()));
    };
    const DryRunRequest beside = from(QFileInfo(m_document).dir());
    const DryRunRequest inProject = from(m_root);
    return !QFileInfo::exists(fixedPartOf(inProject.script)) && QFileInfo::exists(fixedPartOf(beside.script))
               ? beside
               : inProject;
}

QString DryRunDialog::obstacle() const
{
    const DryRunRequest run = request();
    if (m_entry->text().trimmed().isEmpty())
        return tr("Name a script or a test, by its path from %1").arg(m_root);
    if (!QFileInfo::exists(fixedPartOf(run.script)))
        return tr("There is no %1").arg(fixedPartOf(run.script));
    if (QFileInfo(run.script).isFile() && !run.script.endsWith(".py") && run.script != m_document)
        return tr("%1 is no Python file").arg(QFileInfo(run.script).fileName());
    return {};
}

} // namespace tilescope
