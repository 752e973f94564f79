#include "widgets/launch/grid_view.h"

#include "analysis/base/arithmetic.h"
#include "debugger/session/session.h"
#include "widgets/style/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <bit>
#include <cmath>

namespace tilescope {
namespace {

constexpr qint64 longestUnwrappedRow = 16;

qreal real(qint64 value)
{
    return static_cast<qreal>(value);
}

} // namespace

GridView::GridView(QWidget* parent) : ZoomView(parent)
{
    setAccessibleName(tr("Launch grid"));
}

void GridView::setGrid(const BlockIndex& size)
{
    if (std::exchange(m_size, size) != size)
        fit();
}

void GridView::setResident(std::optional<std::vector<Interval>> resident)
{
    m_resident = std::move(resident);
    update();
}

void GridView::setSelected(const BlockIndex& block)
{
    m_selected = block;
    reveal(blockRect(block).center());
}

void GridView::arrange()
{
    const qreal aspect = qreal(width()) / std::max(height(), 1);
    const bool wraps = m_size[1] == 1 && m_size[0] > longestUnwrappedRow;
    m_columns = wraps ? std::min(m_size[0], static_cast<qint64>(std::bit_ceil(
                                                static_cast<quint64>(std::sqrt(real(m_size[0]) * aspect) * 0.75))))
                      : m_size[0];
    m_rows = wraps ? ceilDiv(m_size[0], m_columns) : m_size[1];
    const QSizeF pitch = panelPitch();
    m_panelColumns = std::clamp<qint64>(
        std::llround(std::sqrt(real(m_size[2]) * aspect * pitch.height() / pitch.width())), 1, m_size[2]);
}

QSizeF GridView::panelPitch() const
{
    const qreal gap = m_size[2] > 1 ? std::max(1.0, real(std::min(m_columns, m_rows)) / 8) : 0;
    return {real(m_columns) + gap, real(m_rows) + gap};
}

QSizeF GridView::worldSize() const
{
    const QSizeF pitch = panelPitch();
    return {pitch.width() * real(m_panelColumns - 1) + real(m_columns),
            pitch.height() * real(ceilDiv(m_size[2], m_panelColumns) - 1) + real(m_rows)};
}

QRectF GridView::blockRect(const BlockIndex& block) const
{
    const QSizeF pitch = panelPitch();
    const qint64 cell = block[1] * m_size[0] + block[0];
    const QPointF world(real(block[2] % m_panelColumns) * pitch.width() + real(cell % m_columns),
                        real(block[2] / m_panelColumns) * pitch.height() + real(cell / m_columns));
    return {origin() + world * scale(), QSizeF(scale(), scale())};
}

std::optional<BlockIndex> GridView::blockAt(const QPointF& point) const
{
    const QPointF world = (point - origin()) / scale();
    const QSizeF pitch = panelPitch();
    if (!QRectF({}, worldSize()).contains(world))
        return std::nullopt;
    const auto column = static_cast<qint64>(std::fmod(world.x(), pitch.width()));
    const auto row = static_cast<qint64>(std::fmod(world.y(), pitch.height()));
    const qint64 z = static_cast<qint64>(world.y() / pitch.height()) * m_panelColumns
                     + static_cast<qint64>(world.x() / pitch.width());
    const qint64 cell = row * m_columns + column;
    if (column >= m_columns || cell >= m_size[0] * m_size[1] || z >= m_size[2])
        return std::nullopt;
    return BlockIndex{cell % m_size[0], cell / m_size[0], z};
}

void GridView::paintPanel(QPainter& painter, qint64 z) const
{
    const QPointF corner = blockRect({0, 0, z}).topLeft();
    const QColor fill = withAlpha(theme().accent, z == m_selected[2] ? 0.3 : 0.16);
    const qint64 cells = m_size[0] * m_size[1];
    const QRectF full(corner, QSizeF(real(m_columns) * scale(), std::max(real(cells / m_columns) * scale(), 1.0)));
    painter.fillRect(full & rect(), fill);
    painter.fillRect(QRectF(full.bottomLeft(), QSizeF(real(cells % m_columns) * scale(), scale())) & rect(), fill);

    // When blocks are too small to tell apart, the lines stand a power of two of them apart.
    const auto step = static_cast<qint64>(
        std::bit_ceil(static_cast<quint64>(std::ceil(smallestCell / scale()) * (scale() < smallestCell ? 2 : 1))));
    const qreal pitch = real(step) * scale();
    const QRectF shown = QRectF(corner, QSizeF(real(m_columns), real(m_rows)) * scale()) & rect();
    const auto [firstColumn, lastColumn] = inSight(corner.x(), pitch, ceilDiv(m_columns, step), width());
    const auto [firstRow, lastRow] = inSight(corner.y(), pitch, ceilDiv(m_rows, step), height());
    const QColor line = withAlpha(theme().base, step == 1 ? 1 : 0.5);
    for (qint64 column = std::max<qint64>(firstColumn, 1); column < lastColumn; ++column)
        painter.fillRect(QRectF(corner.x() + real(column) * pitch - 1, shown.top(), 1, shown.height()), line);
    for (qint64 row = std::max<qint64>(firstRow, 1); row < lastRow; ++row)
        painter.fillRect(QRectF(shown.left(), corner.y() + real(row) * pitch - 1, shown.width(), 1), line);

    const QString widest =
        m_size[1] == 1 ? QString::number(m_size[0]) : QStringLiteral("%1,%2").arg(m_size[0]).arg(m_size[1]);
    if (scale() < fontMetrics().horizontalAdvance(widest) + 8 || scale() < fontMetrics().height() + 4)
        return;
    painter.setPen(theme().muted);
    for (qint64 row = firstRow; row < lastRow; ++row) {
        for (qint64 cell = row * m_columns + firstColumn; cell < std::min(row * m_columns + lastColumn, cells);
             ++cell) {
            const BlockIndex block{cell % m_size[0], cell / m_size[0], z};
            painter.drawText(blockRect(block), Qt::AlignCenter,
                             m_size[1] == 1 ? QString::number(cell)
                                            : QStringLiteral("%1,%2").arg(block[0]).arg(block[1]));
        }
    }
}

void GridView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const QSizeF pitch = panelPitch() * scale();
    if (m_size[2] > 1 && pitch.width() * pitch.height() < 16 * smallestCell * smallestCell) {
        painter.fillRect(QRectF(origin(), worldSize() * scale()) & rect(), withAlpha(theme().accent, 0.22));
    } else {
        const auto [firstColumn, lastColumn] = inSight(origin().x(), pitch.width(), m_panelColumns, width());
        const auto [firstRow, lastRow] =
            inSight(origin().y(), pitch.height(), ceilDiv(m_size[2], m_panelColumns), height());
        for (qint64 row = firstRow; row < lastRow; ++row) {
            for (qint64 z = row * m_panelColumns + firstColumn;
                 z < std::min(row * m_panelColumns + lastColumn, m_size[2]); ++z)
                paintPanel(painter, z);
        }
    }

    for (const Interval& run : m_resident.value_or(std::vector<Interval>())) {
        for (qint64 block = run.low; block <= run.high; ++block) {
            const QRectF cell = blockRect(indexAt(block, m_size));
            painter.fillRect(QRectF(cell.topLeft(), QSizeF(1, 1) * std::max(scale() - 1, 1.0)),
                             withAlpha(theme().good, 0.55));
        }
    }

    QRectF selected = blockRect(m_selected);
    const qreal growth = std::max(smallestCell + 1 - scale(), 0.0) / 2;
    selected.adjust(-growth, -growth, growth - (growth > 0 ? 0 : 1), growth - (growth > 0 ? 0 : 1));
    if (selected.intersects(rect())) {
        painter.fillRect(selected, withAlpha(theme().accent, scale() > 2 * fontMetrics().height() ? 0.4 : 1));
        painter.setPen(theme().accent);
        painter.drawRect(selected.adjusted(0, 0, -1, -1));
    }
}

bool GridView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto block = blockAt(help->pos());
    const QString name =
        block ? tr("Block (%1, %2, %3)").arg((*block)[0]).arg((*block)[1]).arg((*block)[2]) + '\n' : QString();
    QToolTip::showText(help->globalPos(), name + tr("Scroll to zoom, drag to pan, double-click to fit"), this);
    return true;
}

void GridView::clicked(const QPointF& point)
{
    if (const auto block = blockAt(point))
        emit blockChosen(*block);
}

void GridView::keyPressEvent(QKeyEvent* event)
{
    const QHash<int, std::pair<size_t, qint64>> moves{{Qt::Key_Left, {0, -1}},   {Qt::Key_Right, {0, 1}},
                                                      {Qt::Key_Up, {1, -1}},     {Qt::Key_Down, {1, 1}},
                                                      {Qt::Key_PageUp, {2, -1}}, {Qt::Key_PageDown, {2, 1}}};
    if (zoomByKey(event->key(), blockRect(m_selected).center()))
        return;
    if (moves.contains(event->key())) {
        auto [axis, distance] = moves[event->key()];
        if (axis == 1 && m_size[1] == 1) {
            axis = 0;
            distance *= m_columns;
        }
        BlockIndex block = m_selected;
        block.at(axis) = std::clamp<qint64>(block.at(axis) + distance, 0, m_size.at(axis) - 1);
        emit blockChosen(block);
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace tilescope
