#include "widgets/launch/footprint_view.h"

#include "analysis/base/format.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <numeric>

namespace tilescope {
namespace {

constexpr int narrowestCard = 88;
constexpr int widestCard = 220;
constexpr qreal flattestPicture = 6;
constexpr qsizetype mostBoxesListed = 12;

/// The length to draw an axis with. One whose size is a name reaches a little past what is touched.
qreal axisLength(const Footprint& footprint, size_t axis)
{
    if (footprint.shape[axis].value)
        return std::max<qreal>(static_cast<qreal>(*footprint.shape[axis].value), 1);
    qint64 furthest = 0;
    for (const std::vector<Box>* boxes : {&footprint.reads, &footprint.writes}) {
        for (const Box& box : *boxes)
            furthest = std::max(furthest,
                                box[axis].high == std::numeric_limits<qint64>::max() ? box[axis].low : box[axis].high);
    }
    return 2 * static_cast<qreal>(furthest + 1);
}

} // namespace

FootprintView::FootprintView(QWidget* parent) : QWidget(parent)
{
    setAccessibleName(tr("What the block reads and writes"));
}

void FootprintView::setFootprints(std::vector<Footprint> footprints, const QString& placeholder)
{
    m_footprints = std::move(footprints);
    m_placeholder = placeholder;
    setMinimumWidth(narrowestCard * std::max(static_cast<int>(count()), 1));
    update();
}

QStringList FootprintView::describe(size_t index) const
{
    const Footprint& footprint = m_footprints[index];
    QStringList lines;
    for (const Box& box : footprint.writes)
        lines.append(tr("writes %1").arg(describeBox(footprint, box)));
    for (const Box& box : footprint.reads)
        lines.append(tr("reads %1").arg(describeBox(footprint, box)));
    return lines;
}

QRect FootprintView::cardRect(size_t index) const
{
    const int cardWidth = std::min(width() / static_cast<int>(count()), widestCard);
    return QRect(static_cast<int>(index) * cardWidth, 0, cardWidth, height()).adjusted(2, 4, -2, -6);
}

std::optional<size_t> FootprintView::cardAt(const QPoint& point) const
{
    for (size_t index = 0; index < count(); ++index) {
        if (cardRect(index).contains(point))
            return index;
    }
    return std::nullopt;
}

void FootprintView::paintCard(QPainter& painter, size_t index) const
{
    const Footprint& footprint = m_footprints[index];
    const QRect card = cardRect(index);
    const int textHeight = fontMetrics().height();
    const auto write = [&](int top, const QColor& colour, const QString& text) {
        painter.setPen(colour);
        painter.drawText(QRect(card.left(), top, card.width(), textHeight), Qt::AlignCenter,
                         fontMetrics().elidedText(text, Qt::ElideRight, card.width()));
    };
    const bool writes = !footprint.writes.empty();
    const std::vector<Box>& boxes = writes ? footprint.writes : footprint.reads;
    const QString verb = boxes.empty()             ? tr("untouched")
                         : !writes                 ? tr("reads")
                         : footprint.reads.empty() ? tr("writes")
                                                   : tr("reads and writes");
    write(card.top(), theme().text, footprint.tensor + ' ' + formatExtents(footprint.shape));
    write(card.bottom() - 2 * textHeight,
          boxes.empty() ? theme().muted
          : writes      ? theme().number
                        : theme().accent,
          footprint.isUpperBound && !boxes.empty() ? tr("%1 at most").arg(verb) : verb);
    if (!boxes.empty())
        write(card.bottom() - textHeight, theme().muted,
              boxes.size() > 1 ? tr("%1 regions").arg(boxes.size())
                               : describeBox(footprint, boxes.front()).mid(footprint.tensor.size()));

    std::vector<size_t> axes(footprint.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::sort(axes, std::greater(), [&](size_t axis) { return std::pair{axisLength(footprint, axis), axis}; });
    axes.resize(std::min<size_t>(axes.size(), 2));
    std::ranges::sort(axes);
    const QRectF room = card.adjusted(4, textHeight + 4, -4, -2 * textHeight - 5);
    if (axes.empty() || room.height() < 8)
        return;
    const qreal columns = axisLength(footprint, axes.back());
    const qreal rows = axes.size() == 2 ? axisLength(footprint, axes.front()) : 1;
    QRectF picture({}, QSizeF(std::clamp(columns / rows, 1 / flattestPicture, flattestPicture), 1)
                           .scaled(room.size(), Qt::KeepAspectRatio));
    picture.moveCenter(room.center());
    picture = picture.toRect();
    painter.fillRect(picture, theme().raised);

    const auto span = [](Interval interval, qreal length, qreal start, qreal pixels) {
        const qreal size =
            std::max((std::min(static_cast<qreal>(interval.high) + 1, length) - static_cast<qreal>(interval.low))
                         / length * pixels,
                     2.0);
        return std::pair{start + std::min(static_cast<qreal>(interval.low) / length * pixels, pixels - size), size};
    };
    for (const auto& [drawn, colour] :
         {std::pair{&footprint.reads, theme().accent}, {&footprint.writes, theme().number}}) {
        for (const Box& box : *drawn) {
            const auto [x, boxWidth] = span(box[axes.back()], columns, picture.left(), picture.width());
            const auto [y, boxHeight] =
                span(axes.size() == 2 ? box[axes.front()] : Interval(), rows, picture.top(), picture.height());
            painter.fillRect(QRectF(x, y, boxWidth, boxHeight),
                             QBrush(colour, footprint.isUpperBound ? Qt::Dense4Pattern : Qt::SolidPattern));
        }
    }
}

void FootprintView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setPen(theme().muted);
    if (m_footprints.empty())
        painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, m_placeholder);
    for (size_t index = 0; index < count(); ++index)
        paintCard(painter, index);
}

bool FootprintView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto index = cardAt(help->pos());
    QStringList lines = index ? describe(*index) : QStringList();
    if (const qsizetype hidden = lines.size() - mostBoxesListed; hidden > 0)
        lines = lines.first(mostBoxesListed) << tr("and %1 more").arg(hidden);
    if (index && m_footprints[*index].isUpperBound)
        lines.append(m_footprints[*index].sites.empty()
                         ? tr("This is an upper bound: the elements are too scattered to keep")
                         : tr("This is an upper bound: an index or a condition is known only when the kernel runs"));
    QToolTip::showText(help->globalPos(), toolTipText(lines.join('\n')), this);
    return true;
}

void FootprintView::mousePressEvent(QMouseEvent* event)
{
    if (const auto index = cardAt(event->pos()); index && !m_footprints[*index].sites.empty())
        emit siteChosen(m_footprints[*index].sites.front());
}

} // namespace tilescope
