#include "app/desktop/file_commands.h"

#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "app/desktop/settings_dialog.h"
#include "widgets/editor/source_editor.h"

#include <QDir>
#include <QFileDialog>
#include <QMenu>
#include <QRegularExpression>

namespace tilescope {

FileCommands::FileCommands(const Desk& desk, Compiler& compiler, CommandLine commandLine)
    : DeskPart(desk), m_compiler(compiler), m_commandLine(std::move(commandLine))
{
    connect(&m_tabs, &DocumentTabs::opened, this, [this](DocumentPage* page) {
        connect(page, &DocumentPage::trustRequested, this, &FileCommands::trust);
        page->updateTrust(folderToTrust(*page), m_commandLine.options.mayRun);
    });
    connect(&m_tabs, &DocumentTabs::saved, this, &FileCommands::updateTrust);
    connect(&m_tabs, &DocumentTabs::failed, this, [this](const QString& reason) { m_messages.complain(reason); });
    connect(m_panes.browser, &BrowserPane::fileChosen, this, [this](const QString& path) { openFile(path); });
}

void FileCommands::buildMenu(QMenu* menu, Notice* welcome)
{
    const auto chooseFiles = [this] {
        for (const QString& path :
             QFileDialog::getOpenFileNames(&m_window, tr("Open"), m_panes.browser->folder(),
                                           tr("Kernels (*.py %1);;All files (*)").arg(cppPatterns().join(' '))))
            openFile(path);
    };
    const auto chooseFolder = [this] {
        if (const QString folder =
                QFileDialog::getExistingDirectory(&m_window, tr("Open Folder"), m_panes.browser->folder());
            !folder.isEmpty())
            openFolder(folder);
    };
    welcome->present(tr("Open a file with a TileLang, cuTile, Triton, CuTe DSL, CUDA or HIP kernel"),
                     {{tr("Open File..."), chooseFiles}, {tr("Open Folder..."), chooseFolder}});

    menu->addAction(tr("&New File..."), QKeySequence::New, this, &FileCommands::newFile);
    menu->addAction(tr("&Open..."), QKeySequence::Open, this, chooseFiles);
    menu->addAction(tr("Open &Folder..."), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this, chooseFolder);
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("&Save"), QKeySequence::Save, [this](DocumentPage& page) { m_tabs.save(&page); });
    m_tabs.addPageAction(menu, tr("Save &As..."), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                         [this](DocumentPage& page) { m_tabs.saveAs(&page); });
    m_tabs.addPageAction(menu, tr("&Close"), Qt::CTRL | Qt::Key_W,
                         [this](DocumentPage& page) { m_tabs.closePage(&page); });
    menu->addSeparator();
    menu->addAction(tr("Se&ttings..."), Qt::CTRL | Qt::Key_Comma, this, &FileCommands::editSettings);
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, &m_window, &QWidget::close);
}

QString FileCommands::openInitialPaths()
{
    const Settings settings;
    const bool restores = m_commandLine.paths.isEmpty() && m_commandLine.screenshot.isEmpty();
    if (const QString folder = settings.value("window/folder").toString(); restores && QFileInfo(folder).isDir())
        openFolder(folder);
    for (const QString& path : restores ? settings.value("window/files").toStringList() : QStringList()) {
        if (QFileInfo::exists(path))
            openFile(path);
    }

    static const QRegularExpression withLine(R"(^(.+?):(\d+)(?::\d+)?:?$)");
    for (const QString& argument : m_commandLine.paths) {
        const auto match = withLine.match(QFileInfo::exists(argument) ? QString() : argument);
        const QFileInfo path(match.hasMatch() ? match.captured(1) : argument);
        if (path.isDir())
            openFolder(path.absoluteFilePath());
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
    options.mayRun = options.mayRun && hasConsent;
    // Other kernels are taken far enough for their hints; nvcc's time goes to the one in view.
    options.lastStageOfOthers = std::min(options.lastStage, Stage::Source);
    options.isInteractive = true;
    if (m_panes.browser->folder().isEmpty() && QFileInfo::exists(path))
        openFolder(QFileInfo(path).path());
    return m_tabs.open(path, options, mustExist);
}

void FileCommands::openFolder(const QString& folder)
{
    m_panes.browser->setFolder(QDir::cleanPath(folder));
    updateTrust();
}

void FileCommands::newFile()
{
    // A kernel is compiled from a path, so a new file has one from the start. An existing one is only opened.
    const QString path = QFileDialog::getSaveFileName(&m_window, tr("New File"), m_panes.browser->folder(),
                                                      tr("Python (*.py)"), nullptr, QFileDialog::DontConfirmOverwrite);
    if (path.isEmpty())
        return;
    if (const QString error = QFileInfo::exists(path) ? QString() : writeTextFile(path, {}, {}); error.isEmpty())
        openFile(path);
    else
        m_messages.complain(error);
}

QString FileCommands::folderToTrust(const DocumentPage& page) const
{
    const QString folder = m_panes.browser->folder();
    return !folder.isEmpty() && page.path().startsWith(folder + '/') ? folder : folderAround(page.path());
}

void FileCommands::trust(const QString& folder)
{
    if (const QString error = setTrusted(folder, true); !error.isEmpty())
        m_messages.complain(error);
    updateTrust();
}

void FileCommands::updateTrust()
{
    for (DocumentPage* page : m_tabs.pages())
        page->updateTrust(folderToTrust(*page), m_commandLine.options.mayRun);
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
    updateTrust();
    for (DocumentPage* page : m_tabs.pages()) {
        page->changeOptions([this](Options& options) {
            options.python = m_commandLine.options.python;
            options.isPythonUsual = m_commandLine.options.isPythonUsual;
        });
        m_workspace.recompile(page->path());
    }
}

} // namespace tilescope
