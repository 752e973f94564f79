#pragma once

#include "app/desktop/desk.h"
#include "widgets/selection.h"

namespace tilescope {

/// Keeps the editor's cursor, the line that the panes show and the selected kernel together.
class CursorLink : public DeskPart {
    Q_OBJECT

public:
    CursorLink(const Desk& desk, Selection& selection);

    void followCursor();
    /// Once the page has been analysed.
    void goToKernel(DocumentPage& page);

private:
    void adopt(DocumentPage* page);
    void showSelectedLine(const QObject* source);

    Selection& m_selection;
    QLabel* m_position;
};

} // namespace tilescope
