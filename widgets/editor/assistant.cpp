#include "widgets/editor/assistant.h"

#include "analysis/ide/places.h"
#include "analysis/ide/signature.h"
#include "widgets/editor/text_editor.h"
#include "widgets/style/caption.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QTreeWidget>

namespace tilescope {
namespace {

constexpr int rowsOffered = 8;
constexpr int popupWidth = 520;

} // namespace

Assistant::Assistant(TextEditor* editor, std::function<SnapshotPtr()> present)
    : QObject(editor),
      m_editor(editor),
      m_present(std::move(present)),
      m_popup(new QFrame(editor)),
      m_list(new QTreeWidget),
      m_summary(new Caption("muted", 2)),
      m_tip(new QLabel(editor))
{
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_summary->setAlignment(Qt::AlignTop);
    auto* column = new QVBoxLayout(m_popup);
    column->setContentsMargins(4, 3, 2, 2);
    column->setSpacing(2);
    column->addWidget(m_list);
    column->addWidget(m_summary);
    m_tip->setTextFormat(Qt::RichText);
    m_tip->setWordWrap(true);
    m_tip->setMargin(4);
    for (QFrame* frame : {m_popup, static_cast<QFrame*>(m_tip)}) {
        frame->setProperty("role", "popup");
        frame->hide();
    }

    connect(m_list, &QTreeWidget::itemClicked, this, &Assistant::accept);
    connect(m_list, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        m_summary->setText(item ? item->data(0, Qt::UserRole).toString() : QString());
    });
    connect(editor, &TextEditor::cursorPositionChanged, this, &Assistant::refresh);
}

int Assistant::wordStart() const
{
    int at = m_editor->cursorOffset();
    while (at > 0 && isWordByte(static_cast<char>(m_editor->send(TextEditor::SCI_GETCHARAT, at - 1))))
        --at;
    return at;
}

void Assistant::complete()
{
    m_word = {wordStart(), true, true};
    refresh();
}

void Assistant::showSignature()
{
    m_isInCall = true;
    refresh();
}

void Assistant::dismiss()
{
    m_word.reset();
    m_isInCall = false;
    refresh();
}

bool Assistant::takeKey(const QKeyEvent& key)
{
    if (key.key() == Qt::Key_Escape && (m_word || m_isInCall)) {
        const bool wasShown = !m_popup->isHidden() || !m_tip->isHidden();
        dismiss();
        return wasShown;
    }
    if (m_popup->isHidden() || (key.modifiers() & ~Qt::KeypadModifier))
        return false;
    const QHash<int, int> moves{
        {Qt::Key_Up, -1}, {Qt::Key_Down, 1}, {Qt::Key_PageUp, -rowsOffered}, {Qt::Key_PageDown, rowsOffered}};
    if (moves.contains(key.key())) {
        m_word->isChosen = true;
        m_list->setCurrentItem(m_list->topLevelItem(
            std::clamp(m_list->currentIndex().row() + moves[key.key()], 0, m_list->topLevelItemCount() - 1)));
        return true;
    }
    // A list that came unasked must not turn `T.float` and Enter into `T.float16`.
    const bool isEnter = key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    const bool accepts =
        key.key() == Qt::Key_Tab || (isEnter && m_word->isChosen && m_list->currentItem()->text(0) != m_listedFor);
    if (accepts)
        accept();
    return accepts;
}

void Assistant::followKey(const QKeyEvent& key)
{
    const QByteArray text =
        key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier) ? "" : key.text().toUtf8();
    const char typed = text.size() == 1 ? text.front() : '\0';
    const int begin = wordStart();
    const auto first = static_cast<char>(m_editor->send(TextEditor::SCI_GETCHARAT, begin));
    if (typed == '.')
        m_word = {begin, true};
    else if (isWordByte(typed) && (!m_word || m_word->begin != begin) && (first < '0' || first > '9'))
        m_word = {begin, false};
    m_isInCall = m_isInCall || typed == '(' || typed == ',';
    refresh();
}

void Assistant::refresh()
{
    if (m_word && (m_word->begin != wordStart() || m_editor->send(TextEditor::SCI_GETSELECTIONS) > 1))
        m_word.reset();
    if (const SnapshotPtr snapshot = m_word && !m_word->items ? m_present() : nullptr) {
        m_word->items = completionsAt(*snapshot, m_word->begin).items;
        m_popup->hide();
    }
    showList();
    showTip();
}

void Assistant::showList()
{
    if (!m_word || !m_word->items)
        return m_popup->hide();
    const QString typed = m_editor->text(m_word->begin, m_editor->cursorOffset());
    if (!m_popup->isHidden() && typed == m_listedFor)
        return;
    m_listedFor = typed;

    // Unasked, only names that hold the letters together are worth covering the code for.
    const auto suits = [&](const Completion& item) {
        return m_word->isAsked || (typed.size() > 1 && item.text.contains(typed) && item.text != typed);
    };
    std::vector<std::pair<int, const Completion*>> ranked;
    for (const Completion& item : *m_word->items) {
        if (const int score = fuzzyScore(item.text, typed); score > 0 && suits(item))
            ranked.emplace_back(-score, &item);
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    m_list->clear();
    for (const auto& [score, item] : ranked) {
        auto* row = new QTreeWidgetItem(m_list, {item->text, item->detail.simplified()});
        row->setFont(0, codeFont());
        row->setForeground(1, theme().muted);
        row->setData(0, Qt::UserRole, item->summary);
    }
    m_popup->setVisible(!ranked.empty());
    if (ranked.empty())
        return;
    m_list->setCurrentItem(m_list->topLevelItem(0));
    m_list->resizeColumnToContents(0);
    m_list->setColumnWidth(0, m_list->columnWidth(0) + 12);
    m_list->setFixedHeight(std::min(rowsOffered, m_list->topLevelItemCount()) * m_list->sizeHintForRow(0));
    m_summary->setVisible(
        std::ranges::any_of(ranked, [](const auto& entry) { return !entry.second->summary.isEmpty(); }));
    m_popup->layout()->activate();
    m_popup->resize(std::min(popupWidth, m_editor->width()), m_popup->sizeHint().height());
    place(m_popup, m_word->begin, false);
}

void Assistant::showTip()
{
    if (!m_isInCall)
        return m_tip->hide();
    const SnapshotPtr snapshot = m_present();
    if (!snapshot)
        return;
    const std::optional<Signature> signature = signatureAt(*snapshot, m_editor->cursorOffset());
    m_isInCall = signature.has_value();
    m_tip->setVisible(m_isInCall);
    if (!signature)
        return;
    const QString& label = signature->label;
    const auto [name, begin, end] =
        signature->active < 0 ? Signature::Part() : signature->parameters[signature->active];
    m_tip->setText(QStringLiteral("<code>%1<b style='color:%2'>%3</b>%4</code>%5")
                       .arg(label.left(begin).toHtmlEscaped(), theme().accent.name(),
                            label.mid(begin, end - begin).toHtmlEscaped(), label.mid(end).toHtmlEscaped(),
                            signature->summary.isEmpty() ? QString() : "<br>" + signature->summary.toHtmlEscaped()));
    const int width = std::min(popupWidth, m_editor->width());
    m_tip->resize(width, m_tip->heightForWidth(width));
    place(m_tip, m_editor->send(TextEditor::SCI_GETLINEINDENTPOSITION, m_editor->cursorLine() - 1), true);
    if (!m_popup->isHidden() && m_popup->geometry().intersects(m_tip->geometry()))
        m_tip->hide();
}

void Assistant::accept()
{
    const TextEdit edit{{m_word->begin, m_editor->cursorOffset()}, m_list->currentItem()->text(0)};
    m_word.reset();
    m_editor->apply(edit);
    refresh();
}

void Assistant::place(QWidget* popup, int offset, bool prefersAbove) const
{
    const int x = m_editor->send(TextEditor::SCI_POINTXFROMPOSITION, 0, offset) - 8;
    const QRect line = m_editor->lineRect(m_editor->cursorLine());
    const bool fitsAbove = line.top() >= popup->height();
    const bool isAbove = fitsAbove && (prefersAbove || line.bottom() + popup->height() >= m_editor->height());
    popup->move(std::clamp(x, 0, m_editor->width() - popup->width()),
                isAbove ? line.top() - popup->height() : line.bottom() + 1);
    popup->raise();
}

QStringList Assistant::offered() const
{
    QStringList texts;
    for (int row = 0; !m_popup->isHidden() && row < m_list->topLevelItemCount(); ++row)
        texts.append(m_list->topLevelItem(row)->text(0));
    return texts;
}

QString Assistant::signatureShown() const
{
    return m_tip->isHidden() ? QString() : m_tip->text();
}

} // namespace tilescope
