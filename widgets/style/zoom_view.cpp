#include "widgets/style/zoom_view.h"

#include <QApplication>
#include <QMouseEvent>

#include <cmath>

namespace tilescope {
namespace {

constexpr qreal largestFittedCell = 36;
constexpr qreal largestCell = 96;
constexpr qreal margin = 8;

} // namespace

ZoomView::ZoomView(QWidget* parent) : QWidget(parent)
{
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(120, 60);
}

std::pair<qint64, qint64> ZoomView::inSight(qreal start, qreal pitch, qint64 count, qreal length)
{
    const auto clamped = [count](qreal index) { return static_cast<qint64>(std::clamp(index, 0.0, qreal(count))); };
    return {clamped(std::floor(-start / pitch)), clamped(std::ceil((length - start) / pitch))};
}

qreal ZoomView::fittingScale() const
{
    const QSizeF world = worldSize();
    const qreal scale = std::min({(width() - gutter() - 2 * margin) / world.width(),
                                  (height() - 2 * margin) / world.height(), largestFittedCell});
    return scale >= smallestCell ? std::floor(scale) : scale;
}

void ZoomView::fit()
{
    arrange();
    m_isFitted = true;
    m_scale = fittingScale();
    keepInSight();
}

void ZoomView::keepInSight()
{
    const QSizeF size = worldSize() * m_scale;
    const auto placed = [](qreal origin, qreal length, qreal room) {
        return std::round(length <= room - 2 * margin ? (room - length) / 2
                                                      : std::clamp(origin, room - margin - length, margin));
    };
    m_origin = {gutter() + placed(m_origin.x() - gutter(), size.width(), width() - gutter()),
                placed(m_origin.y(), size.height(), height())};
    update();
}

void ZoomView::zoomAt(const QPointF& point, qreal factor)
{
    const qreal scale = std::clamp(m_scale * factor, fittingScale(), largestCell);
    m_origin = point - (point - m_origin) * (scale / m_scale);
    m_scale = scale;
    m_isFitted = scale <= fittingScale();
    keepInSight();
}

void ZoomView::resizeEvent(QResizeEvent* /*event*/)
{
    if (m_isFitted)
        fit();
    else
        keepInSight();
}

void ZoomView::wheelEvent(QWheelEvent* event)
{
    zoomAt(event->position(), std::pow(1.4, event->angleDelta().y() / 120.0));
}

void ZoomView::mousePressEvent(QMouseEvent* event)
{
    m_dragFrom = event->position();
    m_hasDragged = false;
}

void ZoomView::mouseMoveEvent(QMouseEvent* event)
{
    if (!(event->buttons() & Qt::LeftButton))
        return;
    m_hasDragged =
        m_hasDragged || (event->position() - m_dragFrom).manhattanLength() >= QApplication::startDragDistance();
    if (m_hasDragged) {
        m_origin += event->position() - std::exchange(m_dragFrom, event->position());
        keepInSight();
    }
}

void ZoomView::mouseReleaseEvent(QMouseEvent* event)
{
    if (!m_hasDragged)
        clicked(event->position());
}

void ZoomView::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    m_hasDragged = true;
    fit();
}

void ZoomView::reveal(const QPointF& point)
{
    if (!m_isFitted && !QRectF(rect()).contains(point))
        m_origin += QRectF(rect()).center() - point;
    keepInSight();
}

bool ZoomView::zoomByKey(int key, const QPointF& centre)
{
    const bool isZoom = key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus;
    if (isZoom)
        zoomAt(centre, key == Qt::Key_Minus ? 0.5 : 2);
    return isZoom;
}

} // namespace tilescope
