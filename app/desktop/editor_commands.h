#pragma once

#include "app/desktop/desk.h"

namespace tilescope {

/// The Edit and View menus.
class EditorCommands : public DeskPart {
    Q_OBJECT

public:
    explicit EditorCommands(const Desk& desk) : DeskPart(desk) {}

    void buildEditMenu(QMenu* menu);
    /// After the last pane has been added.
    void buildViewMenu(QMenu* menu);

private:
    FindBar* focusedFindBar(DocumentPage& page) const;
};

} // namespace tilescope
