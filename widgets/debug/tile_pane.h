#pragma once

#include "debugger/session/live_tile.h"
#include "widgets/debug/state_views.h"

class QLabel;
class QStackedWidget;
class QToolButton;

namespace tilescope {

class Notice;
class TileView;

/// The values of one fragment or shared buffer of the focused block, as a heat map.
class TilePane : public StateView {
    Q_OBJECT

public:
    explicit TilePane(Session& session);

    const std::optional<LiveTile>& tile() const { return m_tile; }

private:
    void refresh() override;
    void read();
    void present(std::optional<LiveTile> tile, const QString& error);
    void describe(qint64 element);
    void save();

    std::vector<std::pair<const CompiledBuffer*, int>> m_choices; ///< With the stage.
    std::optional<LiveTile> m_tile;
    QHash<QString, LiveTile> m_earlier; ///< By block and title, as last read at an earlier stop, and at this one.
    QHash<QString, LiveTile> m_present;
    LiveTile m_before; ///< What `m_tile` is compared with.
    int m_stop = 0;

    QComboBox* m_picker;
    QToolButton* m_export;
    QStackedWidget* m_pages;
    Notice* m_empty;
    Notice* m_warning;
    TileView* m_view;
    QLabel* m_caption;
};

} // namespace tilescope
