#include "widgets/editor/find_bar.h"

#include "widgets/editor/code_view.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace tilescope {
namespace {

using Sci = QsciScintillaBase;

constexpr int matchIndicator = 12;
constexpr int mostMatchesMarked = 10'000;

} // namespace

FindBar::FindBar(CodeView* view, QWidget* parent)
    : QWidget(parent),
      m_view(view),
      m_pattern(new QLineEdit),
      m_replacement(new QLineEdit),
      m_count(plainLabel({}, "muted"))
{
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 4, 6, 4);
    row->setSpacing(4);
    m_pattern->setObjectName("pattern");
    m_pattern->setPlaceholderText(tr("Find"));
    m_replacement->setObjectName("replacement");
    m_replacement->setPlaceholderText(tr("Replace with"));

    row->addWidget(m_pattern, 1);
    row->addWidget(m_count);
    m_matchesCase = addButton("Aa", {}, tr("Match case"));
    m_isRegex = addButton(".*", {}, tr("Regular expression"));
    connect(addButton({}, "up", tr("Previous match")), &QToolButton::clicked, this, [this] { findNext(false); });
    connect(addButton({}, "down", tr("Next match")), &QToolButton::clicked, this, [this] { findNext(true); });
    row->addWidget(m_replacement, 1);
    QToolButton* one = addButton(tr("Replace"), {}, {});
    QToolButton* all = addButton(tr("All"), {}, tr("Replace all"));
    m_replaceWidgets = {m_replacement, one, all};
    connect(one, &QToolButton::clicked, this, &FindBar::replaceOne);
    connect(all, &QToolButton::clicked, this, &FindBar::replaceAll);
    connect(addButton({}, "close", tr("Close")), &QToolButton::clicked, this, &FindBar::dismiss);

    const auto searchAgain = [this] {
        markMatches();
        select(m_view->send(Sci::SCI_GETSELECTIONSTART), true);
    };
    connect(m_pattern, &QLineEdit::textEdited, this, searchAgain);
    for (QToolButton* option : {m_matchesCase, m_isRegex}) {
        option->setCheckable(true);
        connect(option, &QToolButton::toggled, this, searchAgain);
    }
    connect(
        view, &QsciScintilla::textChanged, this,
        [this] {
            if (isVisible())
                markMatches();
        },
        Qt::QueuedConnection);
    view->indicatorDefine(QsciScintilla::StraightBoxIndicator, matchIndicator);
    hide();
}

QToolButton* FindBar::addButton(const QString& text, const QString& iconName, const QString& toolTip)
{
    auto* button = new QToolButton;
    button->setText(text.isEmpty() ? toolTip : text);
    button->setToolTip(toolTip);
    if (!iconName.isEmpty())
        button->setIcon(icon(iconName));
    layout()->addWidget(button);
    return button;
}

void FindBar::open(bool replaces)
{
    for (QWidget* widget : m_replaceWidgets)
        widget->setVisible(replaces && !m_view->isReadOnly());
    if (const QString selected = m_view->selectedText(); !selected.isEmpty() && !selected.contains('\n'))
        m_pattern->setText(selected);
    show();
    m_pattern->setFocus();
    m_pattern->selectAll();
    markMatches();
}

void FindBar::dismiss()
{
    hide();
    markMatches();
    m_view->setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event)
{
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (event->key() == Qt::Key_Escape)
        dismiss();
    else if (isEnter && m_replacement->hasFocus())
        replaceOne();
    else if (isEnter)
        findNext(!event->modifiers().testFlag(Qt::ShiftModifier));
    else
        QWidget::keyPressEvent(event);
}

std::optional<FindBar::Match> FindBar::search(int from, int to) const
{
    const QByteArray pattern = m_pattern->text().toUtf8();
    m_view->send(Sci::SCI_SETSEARCHFLAGS, (m_matchesCase->isChecked() ? Sci::SCFIND_MATCHCASE : 0)
                                              | (m_isRegex->isChecked() ? Sci::SCFIND_REGEXP | Sci::SCFIND_POSIX : 0));
    m_view->send(Sci::SCI_SETTARGETRANGE, from, to);
    if (pattern.isEmpty()
        || m_view->SendScintilla(Sci::SCI_SEARCHINTARGET, static_cast<uintptr_t>(pattern.size()), pattern.constData())
               < 0)
        return std::nullopt;
    return Match{m_view->send(Sci::SCI_GETTARGETSTART), m_view->send(Sci::SCI_GETTARGETEND)};
}

void FindBar::markMatches()
{
    const int end = m_view->length();
    m_view->setIndicatorForegroundColor(withAlpha(theme().warning, 0.35), matchIndicator);
    m_view->send(Sci::SCI_SETINDICATORCURRENT, matchIndicator);
    m_view->send(Sci::SCI_INDICATORCLEARRANGE, 0, end);
    int count = 0;
    for (auto match = isHidden() ? std::nullopt : search(0, end); match && count < mostMatchesMarked; ++count) {
        m_view->send(Sci::SCI_INDICATORFILLRANGE, match->begin, match->end - match->begin);
        const int next = std::max(match->end, match->begin + 1);
        match = next < end ? search(next, end) : std::nullopt;
    }
    m_count->setText(m_pattern->text().isEmpty()
                         ? QString()
                         : tr("%1 found").arg(QString::number(count) + (count == mostMatchesMarked ? "+" : "")));
    setStyleState(m_pattern, count == 0 && !m_pattern->text().isEmpty() ? "wrong" : "");
}

void FindBar::select(int from, bool forward)
{
    const int end = m_view->length();
    auto match = search(from, forward ? end : 0);
    if (!match)
        match = search(forward ? 0 : end, forward ? end : 0);
    if (match) {
        m_view->reveal(m_view->send(Sci::SCI_LINEFROMPOSITION, match->begin) + 1);
        m_view->send(Sci::SCI_SETSEL, match->begin, match->end);
    }
}

void FindBar::findNext(bool forward)
{
    select(m_view->send(forward ? Sci::SCI_GETSELECTIONEND : Sci::SCI_GETSELECTIONSTART), forward);
}

int FindBar::replaceTarget()
{
    const QByteArray text = m_replacement->text().toUtf8();
    m_view->SendScintilla(m_isRegex->isChecked() ? Sci::SCI_REPLACETARGETRE : Sci::SCI_REPLACETARGET,
                          static_cast<uintptr_t>(text.size()), text.constData());
    return m_view->send(Sci::SCI_GETTARGETEND);
}

void FindBar::replaceOne()
{
    const Match selected{m_view->send(Sci::SCI_GETSELECTIONSTART), m_view->send(Sci::SCI_GETSELECTIONEND)};
    const auto match = search(selected.begin, m_view->length());
    select(match && match->begin == selected.begin && match->end == selected.end ? replaceTarget() : selected.begin,
           true);
}

void FindBar::replaceAll()
{
    m_view->beginUndoAction();
    for (auto match = search(0, m_view->length()); match;) {
        const int end = replaceTarget();
        const int next = match->begin == match->end ? m_view->send(Sci::SCI_POSITIONAFTER, end) : end;
        match = next < m_view->length() ? search(next, m_view->length()) : std::nullopt;
    }
    m_view->endUndoAction();
}

} // namespace tilescope
