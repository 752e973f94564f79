#pragma once

#include "analysis/ide/references.h"

#include <QFrame>

class QLabel;
class QLineEdit;
class QToolButton;
class QTreeWidget;

namespace tilescope {

/// Asks for a text to find in the project's files, and lists its matches or a name's references.
class SearchPane : public QFrame {
    Q_OBJECT

public:
    explicit SearchPane(QWidget* parent = nullptr);

    /// Offers `text`, unless it is empty, without searching.
    void propose(const QString& text);
    void findWord(const QString& word);
    /// Empties the list.
    void showStatus(const QString& text);
    void showMatches(const QString& subject, const QString& root, std::vector<Match> matches);

signals:
    void searchRequested(const QRegularExpression& pattern, const QString& typed);
    void matchChosen(const tilescope::Match& match);

private:
    void request();

    std::vector<Match> m_matches;
    bool m_isListed = false; ///< The matches are those of the field.
    QLineEdit* m_field;
    QToolButton* m_matchesCase;
    QToolButton* m_isWord;
    QToolButton* m_isRegex;
    QLabel* m_status;
    QTreeWidget* m_list;
};

} // namespace tilescope
