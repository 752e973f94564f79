#pragma once

#include "widgets/style/zoom_view.h"

#include <QImage>

#include <functional>

namespace tilescope {

/// Tiles of one shape side by side, one cell an element. Each is an image with a pixel for a cell, so that a frame
/// costs the same for any size of tile; labels are drawn only for the cells in sight. A tile that is much wider than
/// the view is cut into *bands* of columns, one under another.
class TileView : public ZoomView {
    Q_OBJECT

public:
    struct Panel {
        QString title;
        std::function<QColor(qint64 element)> colour;
        std::function<std::pair<QString, QString>(qint64 element)> label;
    };

    explicit TileView(QWidget* parent = nullptr);

    /// The zoom is kept if the shape is the same.
    void setPanels(std::vector<Panel> panels, qint64 count, qint64 columns);
    /// For the numbers of the bands, if a cell stands for several columns.
    void setColumnsOfCell(qint64 columns) { m_columnsOfCell = columns; }
    /// -1 for none.
    void setSelected(qint64 element);

    /// -1 if there is none.
    qint64 elementAt(const QPointF& point) const;
    QRectF cellRect(qint64 element, int panel = 0) const;

signals:
    void elementChosen(qint64 element, int panel);
    /// -1 when the pointer leaves the cells.
    void elementHovered(qint64 element);

protected:
    QSizeF worldSize() const override;
    qreal gutter() const override;
    void arrange() override;
    void clicked(const QPointF& point) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    qint64 rows() const;
    qint64 bands() const;
    /// In cells, from one panel's corner to the next, and from one band's.
    qreal pitch() const;
    qreal bandPitch() const;
    QFont bandFont() const;
    int panelAt(const QPointF& point) const;
    void paintBand(QPainter& painter, int panel, qint64 band) const;

    std::vector<Panel> m_panels;
    std::vector<QImage> m_images;
    qint64 m_count = 1;
    qint64 m_columns = 1;
    qint64 m_bandColumns = 1;
    qint64 m_columnsOfCell = 1;
    qint64 m_selected = -1;
};

} // namespace tilescope
