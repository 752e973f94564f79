#include "app/desktop/help_commands.h"

#include "analysis/runtime/storage/storage.h"
#include "app/desktop/recents.h"
#include "widgets/editor/source_editor.h"
#include "widgets/help/manual_window.h"
#include "widgets/project/welcome_page.h"

#include <QFileInfo>
#include <QMenu>
#include <QMessageBox>
#include <QTimer>

namespace tilescope {
namespace {

constexpr auto builtInExamples = ":/tilescope/examples/";

/// The first line of its docstring or comment.
QString purposeOf(const QString& example)
{
    const QByteArray text = readTextFile(example).utf8;
    return QString::fromUtf8(text.left(text.indexOf('\n'))).remove(QRegularExpression(R"(^["/ ]+|"+$|`)"));
}

} // namespace

HelpCommands::HelpCommands(const Desk& desk, FileCommands& files)
    : DeskPart(desk),
      m_files(files),
      m_welcome(new WelcomePage({{tr("Open Folder..."), [this] { m_files.chooseFolder(); }},
                                 {tr("Open File..."), [this] { m_files.chooseFiles(); }},
                                 {tr("Ten-Minute Tutorial"), [this] { startTutorial(); }}}))
{
    // The page is in sight for a moment at each start, before the files are open.
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &HelpCommands::refreshWelcome);
    connect(m_welcome, &WelcomePage::shownChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(&m_files, &FileCommands::termsChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(m_panes.problems, &ProblemsPane::explanationRequested, this, &HelpCommands::explain);
    connect(&m_tabs, &DocumentTabs::opened, this, [this](const DocumentPage* page) {
        connect(page->editor(), &SourceEditor::explanationRequested, this, &HelpCommands::explain);
    });
}

void HelpCommands::buildMenu(QMenu* menu)
{
    menu->addAction(tr("&Manual, or This Line's Problem"), Qt::Key_F1, this, &HelpCommands::explainCursor);
    menu->addAction(tr("&Tutorial"), this, &HelpCommands::startTutorial);
    for (const auto& [title, page] :
         {std::pair{tr("&Keys"), "keys.md"}, {tr("&Diagnostics"), "diagnostics.md"}, {tr("&Glossary"), "glossary.md"}})
        menu->addAction(title, this, [this, page = page] { openManual(page); });
    QMenu* examples = menu->addMenu(tr("&Examples"));
    for (const QString& name : QDir(builtInExamples).entryList(QDir::Files))
        examples->addAction(name, this, [this, name] { openExample(name); });
    menu->addSeparator();
    menu->addAction(tr("&About Tilescope"), this, [this] {
        QMessageBox::about(
            &m_window, tr("About Tilescope"),
            tr("Tilescope %1 shows what the compiler makes of each line of a GPU tile kernel.").arg(TILESCOPE_VERSION));
    });
}

void HelpCommands::openManual(const QString& page)
{
    m_manual = m_manual ? m_manual : new ManualWindow(&m_window);
    m_manual->open(page);
}

void HelpCommands::explain(const QString& code)
{
    openManual("diagnostics.md#" + code.toLower());
}

void HelpCommands::explainCursor()
{
    const DocumentPage* page = m_tabs.current();
    const std::vector<Diagnostic> problems = page ? page->editor()->problemsAtCursor() : std::vector<Diagnostic>();
    if (problems.empty())
        openManual("README.md");
    else
        explain(problems.front().code);
}

void HelpCommands::openExample(const QString& name)
{
    // The copy is the user's to change, so it is never replaced.
    const QString path = dataFolder() + "/examples/" + name;
    const QString error =
        QFileInfo::exists(path) ? QString() : storeFile(path, readTextFile(builtInExamples + name).utf8);
    if (error.isEmpty())
        m_files.openFile(path);
    else
        m_messages.complain(error);
}

void HelpCommands::startTutorial()
{
    openExample("tutorial/row_softmax.py");
    // It must leave the source in sight.
    m_manual = m_manual ? m_manual : new ManualWindow(&m_window);
    m_manual->setGeometry(
        m_window.geometry().adjusted(m_window.width() * 58 / 100, m_window.height() * 40 / 100, -8, -36));
    openManual("tutorial.md");
}

void HelpCommands::refreshWelcome()
{
    m_doctor.reset();
    m_compiler.reset();
    if (!m_welcome->isVisible())
        return;
    std::vector<WelcomePage::Entry> entries;
    for (const QString& name : QDir(builtInExamples).entryList(QDir::Files))
        entries.push_back({icon("grid", &Theme::accent), name, purposeOf(builtInExamples + name),
                           [this, name] { openExample(name); }});
    m_welcome->setEntries(WelcomePage::Section::Examples, std::exchange(entries, {}));
    for (const QString& path : recents(Recent::Projects))
        entries.push_back({icon("folder"), QFileInfo(path).fileName(), QFileInfo(path).path(),
                           [this, path] { m_files.openProject(path); }});
    for (const QString& path : recents(Recent::Files))
        entries.push_back({icon("file"), QFileInfo(path).fileName(), QFileInfo(path).path(),
                           [this, path] { m_files.openFile(path); }});
    if (entries.empty())
        entries.push_back({{}, tr("Nothing has been opened yet"), {}});
    m_welcome->setEntries(WelcomePage::Section::Recent, entries);

    if (!m_files.commandLine().options.mayRun) {
        m_welcome->setEntries(WelcomePage::Section::Machine,
                              {{{}, tr("Not examined, since --static runs nothing"), {}}});
    } else if (const QString python = m_files.pythonInFolder(); python != m_examined) {
        m_examined.clear();
        m_compiler = std::make_unique<Compiler>();
        m_compiler->configure(m_files.commandLine().timeLimit);
        m_doctor = std::make_unique<Doctor>(Interpreter{.python = python, .isBackground = true}, m_compiler->pool());
        connect(m_doctor.get(), &Doctor::progressed, this, [this, python] {
            showFindings();
            if (m_doctor->isDone()) {
                m_examined = python;
                m_pause.start();
            }
        });
        showFindings();
    }
}

void HelpCommands::showFindings()
{
    using Verdict = Doctor::Row::Verdict;
    std::vector<WelcomePage::Entry> entries;
    for (const auto& [verdict, name, text] : m_doctor->rows())
        entries.push_back({verdict == Verdict::Fine      ? icon("check", &Theme::good)
                           : verdict == Verdict::Missing ? icon("warning", &Theme::warning)
                                                         : icon("note"),
                           name, text});
    if (!m_doctor->isDone())
        entries.push_back({icon("refresh"), tr("Looking for compilers..."), m_files.pythonInFolder()});
    m_welcome->setEntries(WelcomePage::Section::Machine, entries);
}

} // namespace tilescope
