#pragma once

#include "analysis/ide/places.h"

#include <QFrame>
#include <QPointer>

class QLabel;
class QLineEdit;
class QTreeWidget;

namespace tilescope {

/// The box over the top of the window that finds a place or a command by a few letters of its name.
class Locator : public QFrame {
    Q_OBJECT

public:
    /// The first character of the text chooses it: none, `@`, `:` or `>`.
    enum class Scope { Project, File, Line, Commands };
    struct Offer {
        std::vector<Destination> places{};
        bool isComplete = true;
    };

    Locator(QWidget* window, std::function<Offer(Scope)> source);

    void open(Scope scope, const QString& text = {});
    /// Asks the source again, if it is open and has not had all.
    void refreshIncomplete();

signals:
    /// For `Scope::Line`, only the line is set.
    void chosen(const tilescope::Destination& place, int column);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    Scope scope() const;
    void filter();
    void choose();
    void dismiss();

    std::function<Offer(Scope)> m_source;
    std::optional<Scope> m_offeredFor;
    Offer m_offer;
    std::vector<size_t> m_shown;
    int m_line = 0; ///< What follows a colon at the end of the text.
    int m_column = 0;
    bool m_isChosen = false; ///< Enter has come before the places.
    QPointer<QWidget> m_returnsTo;

    QLineEdit* m_field;
    QTreeWidget* m_list;
    QLabel* m_status;
};

} // namespace tilescope
