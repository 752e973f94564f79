#include "widgets/layout/tile_view.h"

#include "analysis/base/arithmetic.h"
#include "widgets/style/theme.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>

#include <bit>
#include <cmath>

namespace tilescope {
namespace {

constexpr qreal smallestLabelled = 26;

} // namespace

TileView::TileView(QWidget* parent) : ZoomView(parent)
{
    setMouseTracking(true);
    setAccessibleName(tr("Elements of a tile"));
}

void TileView::setPanels(std::vector<Panel> panels, qint64 count, qint64 columns)
{
    const bool isSameShape = panels.size() == m_panels.size() && count == m_count && columns == m_columns;
    m_panels = std::move(panels);
    m_count = count;
    m_columns = columns;
    m_images.clear();
    for (const Panel& panel : m_panels) {
        QImage& image =
            m_images.emplace_back(static_cast<int>(columns), static_cast<int>(rows()), QImage::Format_RGB32);
        image.fill(theme().base);
        auto* pixels = reinterpret_cast<QRgb*>(image.bits());
        for (qint64 element = 0; element < count; ++element)
            pixels[element] = panel.colour(element).rgb();
    }
    if (!isSameShape)
        fit();
    update();
}

void TileView::setSelected(qint64 element)
{
    m_selected = element;
    if (element >= 0)
        reveal(cellRect(element).center());
    update();
}

qint64 TileView::rows() const
{
    return ceilDiv(m_count, m_columns);
}

qint64 TileView::bands() const
{
    return ceilDiv(m_columns, m_bandColumns);
}

qreal TileView::pitch() const
{
    return static_cast<qreal>(m_bandColumns + std::max<qint64>(m_bandColumns / 16, 1));
}

qreal TileView::bandPitch() const
{
    return static_cast<qreal>(rows() + std::max<qint64>(rows() / 8, 1));
}

QSizeF TileView::worldSize() const
{
    return {pitch() * qreal(std::max<qint64>(std::ssize(m_panels) - 1, 0)) + qreal(m_bandColumns),
            bandPitch() * qreal(bands() - 1) + qreal(rows())};
}

QFont TileView::bandFont() const
{
    QFont small = font();
    small.setPixelSize(10);
    return small;
}

qreal TileView::gutter() const
{
    return bands() > 1 ? QFontMetricsF(bandFont()).horizontalAdvance(QString::number(m_columns * m_columnsOfCell)) : 0;
}

void TileView::arrange()
{
    const auto cellWith = [this](qint64 columns) {
        m_bandColumns = columns;
        return std::min((width() - gutter()) / worldSize().width(), height() / worldSize().height());
    };
    qint64 best = m_columns;
    for (auto columns = static_cast<qint64>(std::bit_floor(quint64(m_columns))); columns >= 32; columns /= 2) {
        // A tile is easier to read whole, so a cut must gain much.
        const qreal cell = cellWith(best);
        best = cell < 2 * smallestCell && cellWith(columns) > cell * (best == m_columns ? 1.7 : 1) ? columns : best;
    }
    m_bandColumns = best;
}

QRectF TileView::cellRect(qint64 element, int panel) const
{
    const qint64 row = element / m_columns;
    const qint64 column = element % m_columns;
    const qint64 band = column / m_bandColumns;
    const QPointF cell(panel * pitch() + qreal(column % m_bandColumns), qreal(band) * bandPitch() + qreal(row));
    return {origin() + cell * scale(), QSizeF(scale(), scale())};
}

int TileView::panelAt(const QPointF& point) const
{
    return static_cast<int>(std::floor((point.x() - origin().x()) / scale() / pitch()));
}

qint64 TileView::elementAt(const QPointF& point) const
{
    const int panel = panelAt(point);
    const QPointF cell = (point - cellRect(0, panel).topLeft()) / scale();
    const qreal band = std::floor(cell.y() / bandPitch());
    const qint64 column = static_cast<qint64>(band) * m_bandColumns + static_cast<qint64>(cell.x());
    const qint64 element = static_cast<qint64>(cell.y() - band * bandPitch()) * m_columns + column;
    const bool isInside = panel >= 0 && panel < std::ssize(m_panels) && band >= 0 && cell.x() < qreal(m_bandColumns);
    return isInside && column < m_columns && element < m_count ? element : -1;
}

void TileView::paintBand(QPainter& painter, int panel, qint64 band) const
{
    const qint64 start = band * m_bandColumns;
    const QPointF corner = cellRect(start, panel).topLeft() - QPointF(qreal(start) * scale(), 0);
    auto [firstColumn, lastColumn] = inSight(corner.x(), scale(), std::min(start + m_bandColumns, m_columns), width());
    firstColumn = std::max(firstColumn, start);
    const auto [firstRow, lastRow] = inSight(corner.y(), scale(), rows(), height());
    const QRectF cells{qreal(firstColumn), qreal(firstRow), qreal(lastColumn - firstColumn), qreal(lastRow - firstRow)};
    const QRectF shown(corner + cells.topLeft() * scale(), cells.size() * scale());
    if (cells.isEmpty())
        return;
    painter.drawImage(shown, m_images[panel], cells);
    if (panel == 0 && bands() > 1 && bandPitch() * scale() >= 10) {
        painter.setFont(bandFont());
        painter.setPen(theme().muted);
        painter.drawText(QRectF(0, corner.y() - 1, cellRect(start).left() - 4, 14), Qt::AlignRight,
                         QString::number(start * m_columnsOfCell));
    }
    if (scale() >= 1.5 * smallestCell) {
        for (qint64 column = firstColumn + 1; column < lastColumn; ++column)
            painter.fillRect(QRectF(corner.x() + qreal(column) * scale() - 1, shown.top(), 1, shown.height()),
                             theme().base);
        for (qint64 row = firstRow + 1; row < lastRow; ++row)
            painter.fillRect(QRectF(shown.left(), corner.y() + qreal(row) * scale() - 1, shown.width(), 1),
                             theme().base);
    }
    if (scale() < smallestLabelled)
        return;

    QFont font = this->font();
    font.setPixelSize(static_cast<int>(std::min(scale() * 0.33, 14.0)));
    painter.setFont(font);
    for (qint64 row = firstRow; row < lastRow; ++row) {
        for (qint64 element = row * m_columns + firstColumn; element < std::min(row * m_columns + lastColumn, m_count);
             ++element) {
            const auto [upper, lower] = m_panels[panel].label(element);
            const QRectF cell = cellRect(element, panel);
            const bool isDark = qGray(m_images[panel].pixel(int(element % m_columns), int(row))) < 120;
            painter.setPen(isDark ? QColor(225, 228, 235) : QColor(25, 28, 36));
            const qreal half = lower.isEmpty() ? 0 : cell.height() / 2;
            painter.drawText(cell.adjusted(0, 0, 0, -half),
                             half > 0 ? int{Qt::AlignHCenter} | int{Qt::AlignBottom} : int{Qt::AlignCenter}, upper);
            painter.drawText(cell.adjusted(0, half, 0, 0), Qt::AlignHCenter | Qt::AlignTop, lower);
        }
    }
}

void TileView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    for (int panel = 0; panel < std::ssize(m_panels); ++panel) {
        const auto [first, last] = inSight(origin().y(), bandPitch() * scale(), bands(), height());
        for (qint64 band = first; band < last; ++band)
            paintBand(painter, panel, band);
        if (m_selected >= 0 && m_selected < m_count) {
            const qreal growth = std::max(2 * smallestCell - scale(), 0.0) / 2;
            painter.setPen(QPen(theme().text, 2));
            painter.drawRect(cellRect(m_selected, panel).adjusted(-growth, -growth, growth, growth));
        }
        if (!m_panels[panel].title.isEmpty()) {
            const QPointF corner = cellRect(0, panel).topLeft();
            const qreal end = panel + 1 < std::ssize(m_panels) ? cellRect(0, panel + 1).left() : width();
            const QString title =
                fontMetrics().elidedText(m_panels[panel].title, Qt::ElideRight, static_cast<int>(end - corner.x()) - 8);
            QRectF box(0, 0, fontMetrics().horizontalAdvance(title) + 8, fontMetrics().height() + 2);
            box.moveTopLeft({corner.x(), std::max(corner.y() - box.height(), 0.0)});
            painter.fillRect(box, withAlpha(theme().base, 0.85));
            painter.setFont(font());
            painter.setPen(theme().text);
            painter.drawText(box, Qt::AlignCenter, title);
        }
    }
}

void TileView::clicked(const QPointF& point)
{
    const qint64 element = elementAt(point);
    emit elementChosen(element == m_selected ? -1 : element, panelAt(point));
}

void TileView::mouseMoveEvent(QMouseEvent* event)
{
    ZoomView::mouseMoveEvent(event);
    emit elementHovered(elementAt(event->position()));
}

void TileView::leaveEvent(QEvent* /*event*/)
{
    emit elementHovered(-1);
}

void TileView::keyPressEvent(QKeyEvent* event)
{
    const QHash<int, qint64> moves{
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, -m_columns}, {Qt::Key_Down, m_columns}};
    if (zoomByKey(event->key(), m_selected < 0 ? QRectF(rect()).center() : cellRect(m_selected).center()))
        return;
    if (moves.contains(event->key()))
        emit elementChosen(m_selected < 0 ? 0 : std::clamp<qint64>(m_selected + moves[event->key()], 0, m_count - 1),
                           0);
    else if (event->key() == Qt::Key_Escape)
        emit elementChosen(-1, 0);
    else
        ZoomView::keyPressEvent(event);
}

} // namespace tilescope
