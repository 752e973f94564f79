#include "widgets/help/manual_window.h"

#include "widgets/style/table.h"
#include "widgets/style/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QDesktopServices>
#include <QFile>
#include <QFileInfo>
#include <QLineEdit>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <QTextBlock>
#include <QTextTable>
#include <QTreeWidget>

namespace tilescope {
namespace {

constexpr auto manualFolder = "/tilescope/docs/";
constexpr int pictureWidth = 760;

/// As GitHub makes it.
QString anchorOf(const QString& heading)
{
    return heading.toLower().remove(QRegularExpression(R"([^\w\- ])")).replace(' ', '-');
}

} // namespace

ManualView::ManualView(QWidget* parent) : QTextBrowser(parent)
{
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        const QUrl place = source().resolved(link);
        if (place.scheme() == "https")
            QDesktopServices::openUrl(place);
        else if (QFileInfo::exists(':' + place.path()))
            setSource(place);
    });
    connect(this, &QTextBrowser::sourceChanged, this, &ManualView::dress);
}

QVariant ManualView::loadResource(int type, const QUrl& name)
{
    if (type != QTextDocument::ImageResource)
        return QTextBrowser::loadResource(type, name);
    const QImage picture(':' + source().resolved(name).path());
    const qreal ratio = devicePixelRatio();
    QImage fitted = picture.scaledToWidth(
        qRound(std::min({picture.width(), pictureWidth, viewport()->width() - 60}) * ratio), Qt::SmoothTransformation);
    fitted.setDevicePixelRatio(ratio);
    return fitted;
}

void ManualView::doSetSource(const QUrl& name, QTextDocument::ResourceType type)
{
    QTextBrowser::doSetSource(name, type);
    // Qt's Markdown gives headings no anchors.
    for (QTextBlock block = document()->begin(); block.isValid() && name.hasFragment(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == name.fragment()) {
            setTextCursor(QTextCursor(block));
            verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()) - 8);
            return;
        }
    }
}

void ManualView::dress()
{
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    document()->setDocumentMargin(18);
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() > 0) {
            format.setTopMargin(18);
            format.setBottomMargin(6);
        } else if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setBackground(theme().raised);
            format.setNonBreakableLines(false);
        }
        QTextCursor(block).setBlockFormat(format);
    }
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setBorderBrush(theme().border);
            format.setCellPadding(5);
            table->setFormat(format);
        }
    }
    cursor.endEditBlock();
}

ManualWindow::ManualWindow(QWidget* parent) : QWidget(parent, Qt::Window), m_view(new ManualView), m_side(new QWidget)
{
    setWindowTitle(tr("Tilescope Manual"));
    auto* contents = new QTreeWidget;
    flatten(contents);
    contents->setHeaderHidden(true);
    contents->setFixedWidth(210);
    QFile index(QStringLiteral(":%1README.md").arg(manualFolder));
    const QString links = index.open(QIODevice::ReadOnly) ? QString::fromUtf8(index.readAll()) : QString();
    for (const auto& link : QRegularExpression(R"(\| \[([^\]]+)\]\(([\w-]+\.md)\))").globalMatch(links))
        (new QTreeWidgetItem(contents, {link.captured(1)}))->setData(0, Qt::UserRole, link.captured(2));
    for (const auto signal : {&QTreeWidget::clicked, &QTreeWidget::activated})
        connect(contents, signal, this, [this](const QModelIndex& page) { open(page.data(Qt::UserRole).toString()); });

    connect(m_view, &QTextBrowser::sourceChanged, contents, [contents](const QUrl& page) {
        const QModelIndexList rows =
            contents->model()->match(contents->model()->index(0, 0), Qt::UserRole, page.fileName());
        contents->setCurrentIndex(rows.value(0));
    });

    auto* pattern = new QLineEdit;
    pattern->setPlaceholderText(tr("Find on this page"));
    connect(pattern, &QLineEdit::returnPressed, this, [this, pattern] {
        const bool isThere = m_view->toPlainText().contains(pattern->text(), Qt::CaseInsensitive);
        setStyleState(pattern, isThere ? "" : "wrong");
        if (isThere && !m_view->find(pattern->text())) {
            m_view->moveCursor(QTextCursor::Start);
            m_view->find(pattern->text());
        }
    });
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, pattern, qOverload<>(&QWidget::setFocus));
    connect(new QShortcut(QKeySequence::Cancel, this), &QShortcut::activated, this, &QWidget::close);

    auto* column = new QVBoxLayout(m_side);
    column->setContentsMargins(4, 4, 0, 0);
    column->addWidget(pattern);
    column->addWidget(contents);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(m_side);
    row->addWidget(m_view, 1);
    resize(QSize(1050, 860).boundedTo(screen()->availableSize() - QSize(0, 60)));
}

void ManualWindow::resizeEvent(QResizeEvent* /*event*/)
{
    m_side->setVisible(width() >= 760);
}

void ManualWindow::open(const QString& page)
{
    show();
    raise();
    activateWindow();
    m_view->setSource(QUrl(QStringLiteral("qrc:") + manualFolder + page));
    m_view->setFocus();
}

} // namespace tilescope
