#pragma once

#include "analysis/layout/footprint.h"
#include "widgets/style/zoom_view.h"

namespace tilescope {

/// A launch's blocks: x across, y down, and one panel for each z. A long 1-D grid wraps into rows.
/// Only what is in sight is drawn, and no finer than a few pixels, so the size of the grid costs nothing.
class GridView : public ZoomView {
    Q_OBJECT

public:
    explicit GridView(QWidget* parent = nullptr);

    void setGrid(const BlockIndex& size);
    /// Runs of blocks, counted with x fastest, that are on the GPU now; nothing outside a debug session.
    void setResident(std::optional<std::vector<Interval>> resident);
    void setSelected(const BlockIndex& block);

    std::optional<BlockIndex> blockAt(const QPointF& point) const;
    QRectF blockRect(const BlockIndex& block) const;

signals:
    void blockChosen(const tilescope::BlockIndex& block);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void arrange() override;
    QSizeF worldSize() const override;
    void clicked(const QPointF& point) override;

private:
    QSizeF panelPitch() const;
    void paintPanel(QPainter& painter, qint64 z) const;

    BlockIndex m_size{1, 1, 1};
    BlockIndex m_selected{};
    std::optional<std::vector<Interval>> m_resident;
    qint64 m_columns = 1; ///< Of cells in a panel.
    qint64 m_rows = 1;
    qint64 m_panelColumns = 1;
};

} // namespace tilescope
