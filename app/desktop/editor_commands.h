#pragma once

#include "analysis/runtime/jobs/formatter.h"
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
    void addLineCommands(QMenu* menu);
    void addListingCommands(QMenu* menu);
    FindBar* focusedFindBar(DocumentPage& page) const;
    void rename(DocumentPage& page);
    void format(DocumentPage& page);

    Formatter m_formatter;
};

} // namespace tilescope
