#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QToolButton;

namespace tilescope {

class CodeView;

/// Find, and for an editable view replace, under a CodeView. It is hidden until it is opened.
class FindBar : public QWidget {
    Q_OBJECT

public:
    explicit FindBar(CodeView* view, QWidget* parent = nullptr);

    void open(bool replaces);
    void findNext(bool forward);
    void replaceAll();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Match {
        int begin = 0;
        int end = 0;
    };

    QToolButton* addButton(const QString& text, const QString& iconName, const QString& toolTip);
    std::optional<Match> search(int from, int to) const;
    void markMatches();
    void select(int from, bool forward);
    int replaceTarget();
    void replaceOne();
    void dismiss();

    CodeView* m_view;
    QLineEdit* m_pattern;
    QLineEdit* m_replacement;
    QLabel* m_count;
    QToolButton* m_matchesCase = nullptr;
    QToolButton* m_isRegex = nullptr;
    QList<QWidget*> m_replaceWidgets;
};

} // namespace tilescope
