#pragma once

#include "analysis/layout/footprint.h"

#include <QWidget>

namespace tilescope {

/// A launch's blocks: x across, y down, and one panel for each z. A long 1-D grid wraps into rows.
/// Only what is in sight is drawn, and no finer than a few pixels, so the size of the grid costs nothing.
class GridView : public QWidget {
    Q_OBJECT

public:
    explicit GridView(QWidget* parent = nullptr);

    void setGrid(const BlockIndex& size);
    void setSelected(const BlockIndex& block);
    void zoomAt(const QPointF& point, qreal factor);
    void fit();

    std::optional<BlockIndex> blockAt(const QPointF& point) const;
    QRectF blockRect(const BlockIndex& block) const;

signals:
    void blockChosen(const tilescope::BlockIndex& block);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void arrange();
    QSizeF worldSize() const;
    QSizeF panelPitch() const;
    qreal fittingScale() const;
    void keepInSight();
    void paintPanel(QPainter& painter, qint64 z) const;

    BlockIndex m_size{1, 1, 1};
    BlockIndex m_selected{};
    qint64 m_columns = 1; ///< Of cells in a panel.
    qint64 m_rows = 1;
    qint64 m_panelColumns = 1;
    qreal m_scale = 1; ///< Pixels to a block.
    QPointF m_origin;
    QPointF m_dragFrom;
    bool m_isFitted = true;
    bool m_hasDragged = false;
};

} // namespace tilescope
