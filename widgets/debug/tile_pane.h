#pragma once

#include "debugger/session/comparison.h"
#include "widgets/debug/state_views.h"
#include "widgets/style/notices.h"

class QLabel;
class QMenu;
class QStackedWidget;

namespace tilescope {

class ReferenceBar;
class TileView;

/// The values of one tile of the focused block or of a tensor, as a heat map, and what can be asked of an element.
class TilePane : public StateView {
    Q_OBJECT

public:
    explicit TilePane(Session& session);

    const std::optional<LiveTile>& tile() const { return m_tile; }
    void compareWith(const QString& path);

private:
    QMenu* buildMenu();
    void refresh() override;
    void offer(std::vector<TileSource> sources);
    /// The one that is picked; of a tensor, the part with the chosen element.
    TileSource source() const;
    void read();
    void present(std::optional<LiveTile> tile, const QString& error);
    void compareAll();
    void choose(Element index);
    std::optional<qint64> chosenElement() const { return m_tile ? m_tile->elementOf(m_chosen) : std::nullopt; }
    void say(const QString& text, const std::vector<Choice>& choices = {});
    void describe(qint64 element);
    void save();

    std::vector<TileSource> m_sources;
    QString m_picked; ///< By the user. It is kept while it is not on offer.
    Element m_chosen;
    std::optional<LiveTile> m_tile;
    QHash<QString, LiveTile> m_earlier; ///< By their keys, as last read at an earlier stop, and at this one.
    QHash<QString, LiveTile> m_present;
    LiveTile m_before; ///< What `m_tile` is compared with, unless there is a reference.
    std::optional<Reference> m_reference;
    int m_stop = 0;
    int m_readings = 0;

    QComboBox* m_picker;
    QWidget* m_tools;
    QLineEdit* m_index;
    QList<QAction*> m_elementActions;
    ReferenceBar* m_referenceBar;
    QStackedWidget* m_pages;
    Notice* m_empty;
    Notice* m_warning;
    TileView* m_view;
    QLabel* m_caption;
};

} // namespace tilescope
