#include "app/desktop/document_page.h"

#include "analysis/runtime/storage/trust.h"
#include "app/desktop/message_bar.h"
#include "widgets/editor/find_bar.h"
#include "widgets/editor/source_editor.h"
#include "widgets/style/notices.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QTimer>

namespace tilescope {
namespace {

/// Above this size, even copying the text waits for a pause in typing rather than following each key.
constexpr int largeText = 200'000;

} // namespace

DocumentPage::DocumentPage(Workspace& workspace, const QString& path, const TextFile& file, const Options& options,
                           QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_path(path),
      m_encoding(file.encoding),
      m_onDisk(file.utf8),
      m_hasConsent(options.mayRun),
      m_editor(new SourceEditor),
      m_findBar(new FindBar(m_editor)),
      m_trustPrompt(new Notice(Notice::Form::Banner)),
      m_diskPrompt(new Notice(Notice::Form::Banner)),
      m_messages(new MessageBar)
{
    m_trustPrompt->setObjectName("trustPrompt");
    m_diskPrompt->setObjectName("diskPrompt");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_trustPrompt);
    column->addWidget(m_diskPrompt);
    column->addWidget(m_messages);
    column->addWidget(m_editor, 1);
    column->addWidget(m_findBar);
    setFocusProxy(m_editor);
    if (isCppPath(path))
        m_editor->setLanguage("CUDA", "//");
    m_editor->load(file.utf8, false);

    m_editPause.setSingleShot(true);
    connect(&m_editPause, &QTimer::timeout, this, &DocumentPage::sync);
    connect(m_editor, &SourceEditor::textChanged, this,
            [this] { m_editPause.start(m_editor->length() > largeText ? 400 : 0); });
    connect(m_editor, &SourceEditor::modificationChanged, this, &DocumentPage::titleChanged);
    connect(&workspace, &Workspace::changed, this, [this](const QString& changed) {
        if (changed == m_path) {
            m_editor->setSnapshot(snapshot());
            showTrustPrompt();
            emit snapshotShown();
            serveWaiting();
        }
    });

    // Typing does not put it off.
    m_copyPause.setSingleShot(true);
    connect(&m_copyPause, &QTimer::timeout, this, &DocumentPage::keepCopy);
    connect(m_editor, &SourceEditor::textChanged, this, [this] {
        if (!m_copyPause.isActive())
            m_copyPause.start(m_editor->length() > largeText ? 5000 : 1000);
    });

    // Programs write in several steps, so the file is looked at once they have had time to finish.
    m_diskPause.setSingleShot(true);
    m_diskPause.setInterval(100);
    connect(&m_diskPause, &QTimer::timeout, this, &DocumentPage::checkDisk);
    for (const auto signal : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged})
        connect(&m_watcher, signal, &m_diskPause, qOverload<>(&QTimer::start));
    watch();
    workspace.open(path, file.utf8, options);
}

DocumentPage::~DocumentPage()
{
    m_copy.discard();
    m_workspace.close(m_path);
}

void DocumentPage::whenAnalysed(std::function<void()> then)
{
    m_waiting.push_back(std::move(then));
    sync();
}

void DocumentPage::serveWaiting()
{
    // Each may edit the text under the next.
    while (!m_waiting.empty() && isAnalysed()) {
        const std::function<void()> then = std::move(m_waiting.front());
        m_waiting.erase(m_waiting.begin());
        then();
    }
}

void DocumentPage::remark(const QString& text)
{
    m_messages->complain(text);
    connect(
        m_editor, &SourceEditor::textChanged, this,
        [this, text] {
            if (m_messages->text() == text)
                m_messages->present({});
        },
        Qt::SingleShotConnection);
}

void DocumentPage::startAt(int line, int column)
{
    m_hasStart = true;
    m_editor->goToLine(line, column);
}

bool DocumentPage::isUntouched() const
{
    return !m_hasStart && !isModified() && m_editor->cursorOffset() == 0;
}

bool DocumentPage::isModified() const
{
    return m_editor->isModified() || m_isGone;
}

bool DocumentPage::conflictsWithDisk() const
{
    const TextFile file = readTextFile(m_path);
    return QFileInfo::exists(m_path) && (!file.error.isEmpty() || file.utf8 != m_onDisk);
}

void DocumentPage::sync()
{
    m_editPause.stop();
    m_workspace.edit(m_path, m_editor->utf8());
    serveWaiting();
}

void DocumentPage::changeOptions(const std::function<void(Options&)>& change)
{
    sync();
    Options options = this->options();
    change(options);
    m_workspace.setOptions(m_path, options);
}

QString DocumentPage::save(const QString& path)
{
    const QByteArray text = m_editor->utf8();
    if (QString error = writeTextFile(path, text, m_encoding); !error.isEmpty())
        return error;
    if (path != m_path) {
        Options options = this->options();
        m_hasConsent = options.mayRun = false;
        m_workspace.close(std::exchange(m_path, path));
        m_workspace.open(path, text, options);
    }
    sync();
    m_workspace.markSaved(m_path);
    m_onDisk = text;
    m_isGone = false;
    m_editor->send(QsciScintillaBase::SCI_SETSAVEPOINT);
    m_copy.discard();
    m_diskPrompt->present({});
    watch();
    emit titleChanged();
    return {};
}

bool DocumentPage::keepCopy()
{
    if (!isModified()) {
        m_copy.discard();
        return true;
    }
    const QString error = m_copy.write({m_path, m_editor->utf8(), RecoveryCopy::digestOf(m_onDisk)});
    if (!error.isEmpty() && !std::exchange(m_hasCopyFailed, true))
        emit failed(tr("Unsaved text would not survive a crash. %1").arg(error));
    return error.isEmpty();
}

void DocumentPage::recover(RecoveryCopy& abandoned)
{
    const RecoveryCopy::Content content = abandoned.read();
    if (content.text != m_onDisk) {
        m_editor->replaceText(content.text);
        m_editor->goToLine(1);
        // The version that was edited is gone, so saving must ask before it replaces the present one.
        if (content.base != RecoveryCopy::digestOf(m_onDisk)) {
            m_onDisk = QByteArray(1, '\0');
            checkDisk();
        }
    }
    if (keepCopy())
        abandoned.discard();
}

void DocumentPage::watch()
{
    // A file that is replaced drops out of the watch, and its folder tells when it is back.
    for (const QString& path : {m_path, QFileInfo(m_path).path()}) {
        if (QFileInfo::exists(path) && !m_watcher.files().contains(path) && !m_watcher.directories().contains(path))
            m_watcher.addPath(path);
    }
}

void DocumentPage::checkDisk()
{
    watch();
    const bool wasGone = std::exchange(m_isGone, !QFileInfo::exists(m_path) && !m_onDisk.isEmpty());
    const TextFile file = readTextFile(m_path);
    const auto reload = [this, file] {
        m_onDisk = file.utf8;
        m_encoding = file.encoding;
        m_editor->load(file.utf8, true);
        sync();
        m_workspace.markSaved(m_path);
        m_diskPrompt->present({});
    };
    const auto keep = [this, file] {
        m_onDisk = file.utf8;
        m_diskPrompt->present({});
    };

    if (wasGone != m_isGone)
        emit titleChanged();
    if (m_isGone)
        m_diskPrompt->present(tr("The file is no longer on disk. Saving brings it back."));
    else if (!file.error.isEmpty())
        m_diskPrompt->present(QFileInfo::exists(m_path) ? file.error : QString());
    else if (file.utf8 == m_onDisk)
        m_diskPrompt->present({});
    else if (!m_editor->isModified())
        reload();
    else
        m_diskPrompt->present(tr("Another program has changed this file, and you have unsaved changes."),
                              {{tr("Reload"), reload}, {tr("Keep Mine"), keep}});
}

void DocumentPage::updateTrust(const QString& folder, bool isAllowed)
{
    const bool mayRun = isAllowed && (m_hasConsent || isTrusted(m_path));
    m_folderToTrust = isAllowed && !mayRun ? folder : QString();
    Options options = this->options();
    options.mayRun = mayRun;
    options.environmentHomes = m_hasConsent ? Options().environmentHomes : trustedFolders();
    if (options != this->options())
        changeOptions([&options](Options& present) { present = options; });
    showTrustPrompt();
}

void DocumentPage::showTrustPrompt()
{
    if (m_folderToTrust.isEmpty() || m_hasDeclinedTrust || snapshot()->kernels.empty()) {
        m_trustPrompt->present({});
        return;
    }
    const auto decline = [this] {
        m_hasDeclinedTrust = true;
        showTrustPrompt();
    };
    m_trustPrompt->present(
        tr("Compiling runs this file's Python code, and may use a .venv beside it. Do you trust %1?")
            .arg(m_folderToTrust),
        {{tr("Trust Folder"), [this] { emit trustRequested(QString(m_folderToTrust)); }}, {tr("Not Now"), decline}});
}

} // namespace tilescope
