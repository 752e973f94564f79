#pragma once

#include <QWidget>

namespace tilescope {

/// A picture made of cells, which the wheel zooms, a drag pans and a double click fits to the view.
class ZoomView : public QWidget {
    Q_OBJECT

public:
    explicit ZoomView(QWidget* parent = nullptr);

    void zoomAt(const QPointF& point, qreal factor);
    void fit();
    /// Pixels to a cell.
    qreal scale() const { return m_scale; }

protected:
    /// Below this many pixels, cells cannot be told apart.
    static constexpr qreal smallestCell = 4;

    /// In cells.
    virtual QSizeF worldSize() const = 0;
    /// Pixels that are kept free left of the picture.
    virtual qreal gutter() const { return 0; }
    /// Called before the picture is fitted to a new size.
    virtual void arrange() {}
    virtual void clicked(const QPointF& point) = 0;

    /// Where the picture's corner is in the view.
    QPointF origin() const { return m_origin; }
    void reveal(const QPointF& point);
    /// Returns whether it is a key that zooms.
    bool zoomByKey(int key, const QPointF& centre);
    /// The indices of `count` items, `pitch` apart from `start`, that overlap 0..length.
    static std::pair<qint64, qint64> inSight(qreal start, qreal pitch, qint64 count, qreal length);

    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    qreal fittingScale() const;
    void keepInSight();

    qreal m_scale = 1;
    QPointF m_origin;
    QPointF m_dragFrom;
    bool m_isFitted = true;
    bool m_hasDragged = false;
};

} // namespace tilescope
