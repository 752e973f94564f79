#include "widgets/project/search_pane.h"

#include "analysis/base/format.h"
#include "widgets/style/caption.h"
#include "widgets/style/table.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QToolButton>
#include <QTreeWidget>

namespace tilescope {
namespace {

QToolButton* searchSwitch(const QString& text, const QString& meaning)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(meaning);
    button->setAccessibleName(meaning);
    button->setCheckable(true);
    return button;
}

} // namespace

SearchPane::SearchPane(QWidget* parent)
    : QFrame(parent),
      m_field(new QLineEdit),
      m_matchesCase(searchSwitch("Aa", tr("Match case"))),
      m_isWord(searchSwitch("W", tr("Whole words"))),
      m_isRegex(searchSwitch(".*", tr("Regular expression"))),
      m_status(new Caption("muted")),
      m_list(new QTreeWidget)
{
    setProperty("role", "page");
    m_field->setPlaceholderText(tr("Text to find in the project, then Enter"));
    setFocusProxy(m_field);
    flatten(m_list);
    m_list->setHeaderHidden(true);
    m_list->setIndentation(14);
    steerFrom(m_field, m_list);
    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(6, 4, 6, 2);
    heading->setSpacing(2);
    heading->addWidget(m_field, 1);
    for (QToolButton* button : {m_matchesCase, m_isWord, m_isRegex}) {
        heading->addWidget(button);
        connect(button, &QToolButton::toggled, this, &SearchPane::request);
    }
    heading->addSpacing(8);
    heading->addWidget(m_status, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(m_list, 1);

    const auto choose = [this](const QModelIndex& index) {
        if (index.isValid())
            emit matchChosen(Match(m_matches[index.data(Qt::UserRole).toInt()]));
    };
    connect(m_list, &QTreeWidget::clicked, this, choose);
    connect(m_list, &QTreeWidget::activated, this, choose);
    connect(m_field, &QLineEdit::textChanged, this, [this] { m_isListed = false; });
    connect(m_field, &QLineEdit::returnPressed, this,
            [this, choose] { m_isListed && !m_matches.empty() ? choose(m_list->currentIndex()) : request(); });
}

void SearchPane::propose(const QString& text)
{
    if (!text.isEmpty())
        m_field->setText(text);
    m_field->selectAll();
    m_isListed = false;
}

void SearchPane::findWord(const QString& word)
{
    propose(word);
    emit searchRequested(QRegularExpression(R"(\b)" + QRegularExpression::escape(word) + R"(\b)"), word);
}

void SearchPane::request()
{
    const QString typed = m_field->text();
    const QString source = m_isRegex->isChecked() ? typed : QRegularExpression::escape(typed);
    const QRegularExpression pattern(m_isWord->isChecked() ? R"((?<!\w)(?:)" + source + R"()(?!\w))" : source,
                                     m_matchesCase->isChecked() ? QRegularExpression::NoPatternOption
                                                                : QRegularExpression::CaseInsensitiveOption);
    if (!pattern.isValid())
        showStatus(tr("This is no regular expression: %1").arg(pattern.errorString()));
    else if (!typed.isEmpty())
        emit searchRequested(pattern, typed);
}

void SearchPane::showStatus(const QString& text)
{
    m_list->clear();
    m_matches.clear();
    m_status->setText(text);
}

void SearchPane::showMatches(const QString& subject, const QString& root, std::vector<Match> matches)
{
    m_list->clear();
    m_matches = std::move(matches);
    m_isListed = true;
    QTreeWidgetItem* file = nullptr;
    for (int index = 0; index < std::ssize(m_matches); ++index) {
        const Match& match = m_matches[index];
        if (index == 0 || match.path != m_matches[index - 1].path) {
            file = new QTreeWidgetItem(m_list, {QDir(root).relativeFilePath(match.path)});
            file->setIcon(0, icon("file"));
            file->setData(0, Qt::UserRole, index);
        }
        const QString text = QStringLiteral("%1  %2").arg(match.line, 4).arg(match.text.left(300));
        auto* row = new QTreeWidgetItem(file, {match.isUnsure ? tr("%1   (by name only)").arg(text) : text});
        row->setFont(0, codeFont());
        row->setData(0, Qt::UserRole, index);
    }
    m_list->expandAll();
    if (file)
        m_list->setCurrentItem(m_list->topLevelItem(0)->child(0));
    const QString count = formatCount(std::ssize(m_matches));
    m_status->setText(m_matches.empty()                 ? tr("%1: no match").arg(subject)
                      : m_matches.size() >= mostMatches ? tr("%1: the first %2 matches").arg(subject, count)
                                                        : tr("%1: %2 found").arg(subject, count));
}

} // namespace tilescope
