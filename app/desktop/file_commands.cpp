#include "app/desktop/file_commands.h"

#include "analysis/listing/device_listings.h"
#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "analysis/runtime/storage/typed_arguments.h"
#include "app/cli/place.h"
#include "app/desktop/recents.h"
#include "app/desktop/settings_dialog.h"
#include "widgets/editor/source_editor.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileDialog>
#include <QFileInfo>
#include <QMenu>
#include <QRegularExpression>

namespace tilescope {
namespace {

QString keyOf(const char* group, const QString& folder)
{
    return group + ('/' + QCryptographicHash::hash(folder.toUtf8(), QCryptographicHash::Sha256).toHex().left(16));
}

bool holds(const QString& folder, const QString& path)
{
    return !folder.isEmpty() && (path + '/').startsWith(folder + '/');
}

} // namespace

FileCommands::FileCommands(const Desk& desk, Compiler& compiler, CommandLine commandLine)
    : DeskPart(desk), m_compiler(compiler), m_commandLine(std::move(commandLine))
{
    connect(&m_tabs, &DocumentTabs::opened, this, [this](DocumentPage* page) {
        connect(page, &DocumentPage::trustRequested, this, &FileCommands::trust);
        page->updateTrust(folderToTrust(*page), m_commandLine.options.mayRun);
    });
    connect(&m_tabs, &DocumentTabs::currentChanged, this, &FileCommands::followCurrent);
    connect(&m_tabs, &DocumentTabs::saved, this, [this] {
        updateTerms();
        if (m_tabs.current() && m_tabs.current()->path() == ownHostsFile())
            m_workspace.checkDependencies();
    });
    connect(&m_tabs, &DocumentTabs::failed, this, [this](const QString& reason) { m_messages.complain(reason); });
}

void FileCommands::buildMenu(QMenu* menu, QMenu* interpreters)
{
    menu->addAction(tr("&New File..."), QKeySequence::New, this, &FileCommands::newFile);
    menu->addAction(tr("&Open..."), QKeySequence::Open, this, &FileCommands::chooseFiles);
    menu->addAction(tr("Open &Folder..."), QKeySequence(Qt::CTRL | Qt::Key_K, Qt::CTRL | Qt::Key_O), this,
                    &FileCommands::chooseFolder);
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecents(recent); });
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("&Save"), QKeySequence::Save, [this](DocumentPage& page) { m_tabs.save(&page); });
    m_tabs.addPageAction(menu, tr("Save &As..."), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                         [this](DocumentPage& page) { m_tabs.saveAs(&page); });
    m_tabs.addPageAction(menu, tr("&Close"), Qt::CTRL | Qt::Key_W,
                         [this](DocumentPage& page) { m_tabs.closePage(&page); });
    menu->addSeparator();
    menu->addMenu(interpreters);
    menu->addAction(tr("Se&ttings..."), Qt::CTRL | Qt::Key_Comma, this, &FileCommands::editSettings);
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, &m_window, &QWidget::close);
}

void FileCommands::fillRecents(QMenu* menu)
{
    menu->clear();
    for (const QString& path : recents(Recent::Projects))
        menu->addAction(icon("folder"), QString(path).replace('&', "&&"), this, [this, path] { openProject(path); });
    menu->addSeparator();
    for (const QString& path : recents(Recent::Files))
        menu->addAction(icon("file"), QString(path).replace('&', "&&"), this, [this, path] { openFile(path); });
}

void FileCommands::chooseFiles()
{
    const QString kinds = tr("Kernels (*.py %1);;All files (*)").arg(cppPatterns().join(' '));
    for (const QString& path : QFileDialog::getOpenFileNames(&m_window, tr("Open"), folder(), kinds))
        openFile(path);
}

void FileCommands::chooseFolder()
{
    if (const QString chosen = QFileDialog::getExistingDirectory(&m_window, tr("Open Folder"), folder());
        !chosen.isEmpty())
        openProject(chosen);
}

QString FileCommands::openInitialPaths()
{
    const Settings settings;
    const bool restores = m_commandLine.paths.isEmpty() && m_commandLine.screenshot.isEmpty();
    if (const QString folder = settings.value("window/folder").toString(); restores && QFileInfo(folder).isDir())
        setFolder(folder);
    const QStringList files = restores ? settings.value("window/files").toStringList() : QStringList();
    for (qsizetype index = 0; index < files.size(); ++index) {
        const QString cursor = settings.value("window/cursors").toStringList().value(index);
        if (DocumentPage* page = QFileInfo::exists(files[index]) ? openFile(files[index]) : nullptr;
            page && !cursor.isEmpty())
            page->startAt(cursor.section(':', 0, 0).toInt(), std::max(cursor.section(':', 1).toInt(), 0));
    }
    if (const QString current = files.value(settings.value("window/current", -1).toInt()); QFileInfo::exists(current))
        openFile(current);

    static const QRegularExpression withLine(R"(^(.+?):(\d+)(?::\d+)?:?$)");
    for (const QString& argument : m_commandLine.paths) {
        const auto match = withLine.match(QFileInfo::exists(argument) ? QString() : argument);
        const QFileInfo path(match.hasMatch() ? match.captured(1) : argument);
        if (path.isDir())
            openProject(path.absoluteFilePath());
        else if (DocumentPage* page =
                     openFile(path.absoluteFilePath(), m_commandLine.isTrusted || !m_commandLine.screenshot.isEmpty());
                 page && match.hasMatch())
            page->startAt(match.captured(2).toInt());
    }
    if (m_commandLine.dryRun && m_tabs.current())
        m_workspace.dryRun(m_tabs.current()->path(), *m_commandLine.dryRun);
    if (m_commandLine.screenshot.isEmpty())
        recoverText();
    return m_messages.text();
}

void FileCommands::recoverText()
{
    QStringList names;
    for (const auto& copy : RecoveryCopy::abandoned()) {
        // A second copy of one file waits for the next start.
        if (DocumentPage* page = openFile(copy->read().file, false, false); page && !page->isModified()) {
            page->recover(*copy);
            if (page->isModified())
                names.append(QFileInfo(page->path()).fileName());
        }
    }
    if (!names.isEmpty())
        m_messages.complain(
            tr("Unsaved changes were recovered: %1. Save to keep them, or undo.").arg(names.join(", ")));
}

DocumentPage* FileCommands::openFile(const QString& path, bool hasConsent, bool mustExist)
{
    Options options = m_commandLine.options;
    options.mayRun = options.mayRun && (hasConsent || holds(dataFolder() + "/examples", QDir::cleanPath(path)));
    // Other kernels are taken far enough for their hints; nvcc's time goes to the one in view.
    options.lastStageOfOthers = std::min(options.lastStage, Stage::Source);
    options.isInteractive = true;
    setPython(options, homeOf(path));
    options.kernels = typedArguments(path);
    for (KernelOptions& own : options.kernels)
        own.arguments.removeIf([&](const auto& typed) { return options.arguments.contains(typed.key()); });
    return m_tabs.open(path, options, mustExist);
}

void FileCommands::followCurrent()
{
    const DocumentPage* page = m_tabs.current();
    if (!page || !QFileInfo::exists(page->path()))
        return;
    // A look into the compiler's own source, or at the user's hosts, is no change of project.
    if (page->path() != ownHostsFile()
        && (folder().isEmpty() || (!holds(folder(), page->path()) && !isInstalled(page->path()))))
        setFolder(folderAround(page->path()));
    if (m_commandLine.screenshot.isEmpty())
        addRecent(Recent::Files, page->path());
}

void FileCommands::setFolder(const QString& folder)
{
    m_panes.browser->setFolder(QDir::cleanPath(folder));
    if (m_commandLine.screenshot.isEmpty() && !projectRootOf(folder).isEmpty())
        addRecent(Recent::Projects, this->folder());
    emit termsChanged();
}

void FileCommands::openProject(const QString& folder)
{
    setFolder(folder);
    if (m_commandLine.screenshot.isEmpty())
        addRecent(Recent::Projects, this->folder());
    m_panes.focus(m_panes.browser);
    updateTerms();
}

ProjectIndexPtr FileCommands::index() const
{
    return folder().isEmpty() ? nullptr : m_workspace.indexOf(folder(), trustedFolders());
}

void FileCommands::newFile()
{
    // A kernel is compiled from a path, so a new file has one from the start. An existing one is only opened.
    const QString path = QFileDialog::getSaveFileName(&m_window, tr("New File"), folder(), tr("Python (*.py)"), nullptr,
                                                      QFileDialog::DontConfirmOverwrite);
    if (path.isEmpty())
        return;
    if (const QString error = QFileInfo::exists(path) ? QString() : writeTextFile(path, {}, {}); error.isEmpty())
        openFile(path);
    else
        m_messages.complain(error);
}

QString FileCommands::homeOf(const QString& path) const
{
    const QString project = folderAround(path);
    return holds(folder(), project) || path == ownHostsFile() ? folder() : project;
}

QString FileCommands::homeInView() const
{
    return m_tabs.current() ? homeOf(m_tabs.current()->path()) : folder();
}

QString FileCommands::folderToTrust(const DocumentPage& page) const
{
    return homeOf(page.path());
}

void FileCommands::setPython(Options& options, const QString& home) const
{
    const Options& given = m_commandLine.options;
    const QString chosen = given.isPythonUsual ? Settings().value(keyOf("interpreter", home)).toString() : QString();
    options.python = chosen.isEmpty() ? given.python : chosen;
    options.isPythonUsual = given.isPythonUsual && chosen.isEmpty();
    options.host = m_commandLine.place.isEmpty() ? namedHost(Settings().value(keyOf("host", home)).toString())
                                                 : namedHost(m_commandLine);
}

Options FileCommands::optionsInFolder() const
{
    Options options = m_commandLine.options;
    options.mayRun = options.mayRun && !folder().isEmpty() && isTrusted(folder());
    options.environmentHomes = trustedFolders();
    setPython(options, folder());
    return options;
}

QString FileCommands::pythonInFolder() const
{
    const Options options = optionsInFolder();
    return findInterpreter(preferredPython(options, *readProject(folder(), options.mayRun)),
                           folder().isEmpty() ? QDir::homePath() : folder(), options.environmentHomes);
}

QString FileCommands::chosenPython() const
{
    const Options options = optionsInFolder();
    return options.isPythonUsual ? QString() : options.python;
}

void FileCommands::choosePython(const QString& python)
{
    const QString home = homeInView();
    if (const QString error = Settings::store({{home.isEmpty() ? "python" : keyOf("interpreter", home), python}});
        !error.isEmpty())
        return m_messages.complain(error);
    m_commandLine.options.python = Settings().value("python").toString();
    m_commandLine.options.isPythonUsual = true;
    updateTerms();
}

void FileCommands::chooseHost(const QString& name)
{
    if (homeInView().isEmpty())
        return m_messages.complain(tr("Open a file or a folder first: a host is chosen for a project."));
    if (const QString error = Settings::store({{keyOf("host", homeInView()), name}}); !error.isEmpty())
        return m_messages.complain(error);
    if (namedHost(m_commandLine)) { // its --python was that host's
        m_commandLine.options.python = Settings().value("python").toString();
        m_commandLine.options.isPythonUsual = true;
    }
    m_commandLine.place.clear();
    updateTerms();
}

void FileCommands::trust(const QString& folder)
{
    if (const QString error = setTrusted(folder, true); !error.isEmpty())
        m_messages.complain(error);
    updateTerms();
}

void FileCommands::updateTerms()
{
    for (DocumentPage* page : m_tabs.pages()) {
        Options options = page->options();
        if (setPython(options, homeOf(page->path())); options != page->options())
            page->changeOptions([&options](Options& present) { present = options; });
        page->updateTrust(folderToTrust(*page), m_commandLine.options.mayRun);
    }
    emit termsChanged();
}

void FileCommands::editSettings()
{
    const QString before = Settings().value("python").toString();
    if (SettingsDialog(&m_window).exec() != QDialog::Accepted)
        return;
    m_compiler.configure(m_commandLine.timeLimit, m_commandLine.isTrusted);
    if (const QString python = Settings().value("python").toString(); python != before) {
        m_commandLine.options.python = python;
        m_commandLine.options.isPythonUsual = true;
    }
    updateTerms();
    for (const DocumentPage* page : m_tabs.pages())
        m_workspace.recompile(page->path());
}

} // namespace tilescope
