#include "widgets/sweep/sweep_plot.h"

#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace tilescope {

SweepPlot::SweepPlot(QWidget* parent) : QWidget(parent)
{
    setAccessibleName(tr("Plot of the variants"));
}

void SweepPlot::clear()
{
    m_dots.clear();
    m_best.clear();
    update();
}

void SweepPlot::plot(const SweepTable& table, const QList<int>& rows, const SweepColumn& x, const SweepColumn& y)
{
    clear();
    for (const int index : rows) {
        const SweepRow& row = table.rows[index];
        if (const Dot dot{x.cell(row), y.cell(row), describePoint(table, row), row.isViable()};
            dot.x.number && dot.y.number)
            m_dots.insert(index, dot);
    }
    for (const auto& [span, axis] : {std::pair{&m_across, &Dot::x}, {&m_up, &Dot::y}}) {
        const auto [low, high] = std::ranges::minmax_element(
            std::as_const(m_dots), {}, [axis = axis](const Dot& dot) { return (dot.*axis).number; });
        *span = m_dots.isEmpty() ? Span() : Span((*low).*axis, (*high).*axis);
    }
    m_best = bestTradeOffs(table, rows, x, y);
}

void SweepPlot::setSelected(const QList<int>& rows)
{
    m_selected = rows;
    update();
}

QRectF SweepPlot::frame() const
{
    const QFontMetrics metrics = fontMetrics();
    const int left = std::max(metrics.horizontalAdvance(m_up.first.text), metrics.horizontalAdvance(m_up.second.text));
    return QRectF(rect()).adjusted(left + 22, 12, -18, -metrics.height() - 14);
}

std::optional<QPointF> SweepPlot::placeOf(int row) const
{
    const auto dot = m_dots.find(row);
    if (dot == m_dots.end())
        return std::nullopt;
    const auto share = [](const SweepCell& cell, const Span& span) {
        const double length = *span.second.number - *span.first.number;
        return length > 0 ? (*cell.number - *span.first.number) / length : 0.5;
    };
    const QRectF room = frame();
    return room.bottomLeft() + QPointF(share(dot->x, m_across) * room.width(), -share(dot->y, m_up) * room.height());
}

QList<int> SweepPlot::rowsAt(const QPointF& point) const
{
    const auto distance = [&](int row) { return QLineF(point, *placeOf(row)).length(); };
    QList<int> rows = m_dots.keys();
    rows.removeIf([&](int row) { return distance(row) > 8; });
    std::ranges::stable_sort(rows, {}, distance);
    return rows;
}

bool SweepPlot::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QStringList lines;
    for (const int row : rowsAt(help->pos()).mid(0, 8))
        lines.append(QStringLiteral("%1: %2, %3").arg(m_dots[row].name, m_dots[row].x.text, m_dots[row].y.text));
    QToolTip::showText(help->globalPos(), toolTipText(lines.join('\n')), this);
    return true;
}

void SweepPlot::mousePressEvent(QMouseEvent* event)
{
    // Another click takes the next of the dots that lie on each other.
    if (const QList<int> rows = rowsAt(event->position()); !rows.isEmpty())
        emit rowChosen(rows[(rows.indexOf(m_selected.value(0, -1)) + 1) % rows.size()]);
}

void SweepPlot::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (m_dots.isEmpty())
        return;
    const QRectF room = frame();
    const QRectF axes = room.adjusted(-9, -6, 9, 9);
    const int line = fontMetrics().height();
    painter.setPen(theme().border);
    painter.drawPolyline(QPolygonF({axes.topLeft(), axes.bottomLeft(), axes.bottomRight()}));
    painter.setPen(theme().muted);
    const QRectF below(axes.left(), axes.bottom() + 2, axes.width(), line);
    const QRectF beside(0, room.top() - line / 2.0, axes.left() - 5, room.height() + line);
    if (m_across.first.number == m_across.second.number) {
        painter.drawText(below, Qt::AlignHCenter, m_across.first.text);
    } else {
        painter.drawText(below, Qt::AlignLeft, m_across.first.text);
        painter.drawText(below, Qt::AlignRight, m_across.second.text);
    }
    if (m_up.first.number == m_up.second.number) {
        painter.drawText(beside, Qt::AlignRight | Qt::AlignVCenter, m_up.first.text);
    } else {
        painter.drawText(beside, Qt::AlignRight | Qt::AlignBottom, m_up.first.text);
        painter.drawText(beside, Qt::AlignRight | Qt::AlignTop, m_up.second.text);
    }

    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [row, dot] : std::as_const(m_dots).asKeyValueRange()) {
        painter.setPen(dot.isViable ? QPen(Qt::NoPen) : QPen(theme().error));
        painter.setBrush(dot.isViable ? withAlpha(theme().muted, 0.6) : QBrush());
        painter.drawEllipse(*placeOf(row), 3.5, 3.5);
    }
    QPolygonF front;
    std::ranges::transform(m_best, std::back_inserter(front), [this](int row) { return *placeOf(row); });
    painter.setPen(QPen(withAlpha(theme().good, 0.5), 1.5));
    painter.drawPolyline(front);
    painter.setBrush(theme().good);
    for (const QPointF& point : std::as_const(front))
        painter.drawEllipse(point, 4.5, 4.5);
    painter.setBrush({});
    painter.setPen(QPen(theme().accent, 2));
    for (const int row : std::as_const(m_selected)) {
        if (const auto place = placeOf(row))
            painter.drawEllipse(*place, 8, 8);
    }
}

} // namespace tilescope
