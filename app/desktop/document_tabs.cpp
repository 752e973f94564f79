#include "app/desktop/document_tabs.h"

#include "widgets/editor/source_editor.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QFileDialog>
#include <QFileInfo>
#include <QMenu>
#include <QMessageBox>
#include <QTabBar>
#include <QToolButton>

namespace tilescope {
namespace {

int ask(QWidget* parent, const QString& title, const QString& text, QMessageBox::StandardButtons buttons)
{
    QMessageBox box(QMessageBox::Warning, title, text, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

} // namespace

QString plainTitle(const QAction& action)
{
    // Chinese puts a menu's key after the words.
    static const QRegularExpression marks(R"(\(&\w\)|&(?!&)|\.\.\.$|…$)");
    return action.text().remove(marks);
}

DocumentTabs::DocumentTabs(Workspace& workspace, QWidget* parent) : QTabWidget(parent), m_workspace(workspace)
{
    setMovable(true);
    setDocumentMode(true);
    tabBar()->setExpanding(false);
}

DocumentPage* DocumentTabs::current() const
{
    return static_cast<DocumentPage*>(currentWidget());
}

QList<DocumentPage*> DocumentTabs::pages() const
{
    QList<DocumentPage*> result;
    for (int index = 0; index < count(); ++index)
        result.append(static_cast<DocumentPage*>(widget(index)));
    return result;
}

QAction* DocumentTabs::addPageAction(QMenu* menu, const QString& text, const QKeySequence& key,
                                     const std::function<void(DocumentPage&)>& act)
{
    QAction* action = menu->addAction(text, key, this, [this, act] { act(*current()); });
    action->setEnabled(current() != nullptr);
    connect(this, &QTabWidget::currentChanged, action, [action](int index) { action->setEnabled(index >= 0); });
    return action;
}

DocumentPage* DocumentTabs::find(const QString& path) const
{
    const QString real = QFileInfo(path).canonicalFilePath();
    for (DocumentPage* page : pages()) {
        if (page->path() == path || (!real.isEmpty() && QFileInfo(page->path()).canonicalFilePath() == real))
            return page;
    }
    return nullptr;
}

DocumentPage* DocumentTabs::open(const QString& path, const Options& options, bool mustExist)
{
    DocumentPage* page = find(path);
    if (!page) {
        const TextFile file = mustExist || QFileInfo::exists(path) ? readTextFile(path) : TextFile();
        if (!file.error.isEmpty()) {
            emit failed(file.error);
            return nullptr;
        }
        page = new DocumentPage(m_workspace, path, file, options);
        page->editor()->addActions(m_contextActions);
        auto* close = new QToolButton;
        close->setFocusPolicy(Qt::NoFocus);
        close->setIcon(icon("close"));
        close->setIconSize({12, 12});
        close->setToolTip(tr("Close"));
        connect(
            close, &QToolButton::clicked, this, [this, page] { closePage(page); }, Qt::QueuedConnection);
        connect(page, &DocumentPage::failed, this, &DocumentTabs::failed);
        connect(page, &DocumentPage::titleChanged, this, &DocumentTabs::showTitles);
        tabBar()->setTabButton(addTab(page, {}), QTabBar::RightSide, close);
        showTitles();
        emit opened(page);
    }
    setCurrentWidget(page);
    page->setFocus();
    return page;
}

void DocumentTabs::showTitles()
{
    QStringList names;
    for (const DocumentPage* page : pages())
        names.append(page->path().section('/', -1));
    for (int index = 0; const DocumentPage* page : pages()) {
        QString title = page->path().section('/', names.count(names[index]) > 1 ? -2 : -1);
        setTabText(index, title.replace('&', "&&") + (page->isModified() ? " •" : ""));
        setTabToolTip(index++, toolTipText(page->path()));
    }
}

bool DocumentTabs::write(DocumentPage* page, const QString& path)
{
    const QString error = page->save(path);
    if (error.isEmpty())
        emit saved(page);
    else
        ask(this, tr("Not saved"), error + "\n\n" + tr("Your text is still here, and the file on disk is as it was."),
            QMessageBox::Ok);
    return error.isEmpty();
}

bool DocumentTabs::save(DocumentPage* page)
{
    const QString question =
        tr("Another program has changed %1 since you opened it. Replace its version with yours?").arg(page->path());
    if (page->conflictsWithDisk()
        && ask(this, tr("Changed on disk"), question, QMessageBox::Save | QMessageBox::Cancel) != QMessageBox::Save)
        return false;
    return write(page, page->path());
}

bool DocumentTabs::saveAs(DocumentPage* page)
{
    const QString path = QFileDialog::getSaveFileName(this, tr("Save As"), page->path());
    if (const DocumentPage* other = path.isEmpty() ? nullptr : find(path); other && other != page) {
        emit failed(tr("%1 is open in another tab. Close that one first.").arg(path));
        return false;
    }
    return !path.isEmpty() && write(page, path);
}

bool DocumentTabs::confirmClosing(DocumentPage* page)
{
    if (!page->isModified())
        return true;
    setCurrentWidget(page);
    const int answer =
        ask(this, tr("Unsaved changes"), tr("Save the changes to %1?").arg(QFileInfo(page->path()).fileName()),
            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(page));
}

bool DocumentTabs::closePage(DocumentPage* page)
{
    if (!pages().contains(page) || !confirmClosing(page))
        return false;
    removeTab(indexOf(page));
    delete page;
    showTitles();
    if (current())
        current()->setFocus();
    return true;
}

bool DocumentTabs::confirmClosingAll()
{
    return std::ranges::all_of(pages(), [this](DocumentPage* page) { return confirmClosing(page); });
}

} // namespace tilescope
