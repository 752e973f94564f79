#include "widgets/run/timeline_view.h"

#include "analysis/base/format.h"
#include "analysis/ide/timelines.h"
#include "widgets/style/theme.h"

#include <QFileInfo>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace tilescope {
namespace {

constexpr int gap = 8;

QColor colourOf(gpu::Stamps::Kind kind)
{
    return std::array{withAlpha(theme().accent, 0.55), withAlpha(theme().good, 0.7),   withAlpha(theme().warning, 0.8),
                      withAlpha(theme().keyword, 0.7), withAlpha(theme().muted, 0.15), withAlpha(theme().error, 0.55)}
        .at(static_cast<size_t>(kind));
}

} // namespace

TimelineView::TimelineView(QWidget* parent) : QWidget(parent)
{
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Timeline"));
}

void TimelineView::setStamps(gpu::Stamps stamps)
{
    m_stamps = std::move(stamps);
    m_roles = rolesOf(m_stamps);
    m_titleWidth = 0;
    for (const TimelineRole& role : m_roles)
        m_titleWidth = std::max(m_titleWidth, fontMetrics().horizontalAdvance(roleTitle(role)));
    updateGeometry();
    show(0, static_cast<double>(lengthOf(m_stamps)));
}

QRect TimelineView::rowRect(int role) const
{
    const int height = fontMetrics().height() + gap;
    const int left = m_titleWidth + 2 * gap;
    return {left, fontMetrics().height() + gap / 2 + role * (height + 3), std::max(width() - left - gap, 1), height};
}

QSize TimelineView::minimumSizeHint() const
{
    return {m_titleWidth + 20 * gap, rowRect(static_cast<int>(m_roles.size())).bottom()};
}

double TimelineView::cyclesAt(double x) const
{
    return m_from + (x - rowRect(0).left()) / rowRect(0).width() * m_length;
}

const gpu::Stamps::Stretch* TimelineView::stretchAt(const QPoint& point) const
{
    for (int role = 0; role < std::ssize(m_roles); ++role) {
        if (rowRect(role).contains(point))
            return stretchDuring(m_stamps, m_roles[role].warps.front(), cyclesAt(point.x()), cyclesAt(point.x() + 1));
    }
    return nullptr;
}

void TimelineView::show(double from, double length)
{
    constexpr double fewestCycles = 100;
    const auto whole = static_cast<double>(lengthOf(m_stamps));
    m_length = std::min(std::max(length, fewestCycles), whole);
    m_from = std::clamp(from, 0.0, whole - m_length);
    update();
}

void TimelineView::zoomAt(double x, double factor)
{
    show(cyclesAt(x) - (cyclesAt(x) - m_from) / factor, m_length / factor);
}

void TimelineView::paintRow(QPainter& painter, int role) const
{
    const QRect row = rowRect(role);
    painter.drawText(QRect(gap, row.top(), m_titleWidth + gap, row.height()), Qt::AlignVCenter,
                     roleTitle(m_roles[role]));
    for (int left = row.left(), right = left + 1; left <= row.right(); left = right++) {
        const gpu::Stamps::Stretch* stretch = stretchAt({left, row.top()});
        while (right <= row.right() && stretchAt({right, row.top()}) == stretch)
            ++right;
        if (!stretch)
            continue;
        const QRect box(left, row.top(), right - left - (right - left > 4 ? 1 : 0), row.height());
        painter.fillRect(box, colourOf(stretch->kind));
        const QString line = stretch->place.empty() ? QString() : QString::number(stretch->place.back().line);
        if (fontMetrics().horizontalAdvance(line) + 2 < box.width())
            painter.drawText(box, Qt::AlignCenter, line);
    }
}

void TimelineView::paintScaleAndLegend(QPainter& painter) const
{
    const QRect scale(rowRect(0).left(), 0, rowRect(0).width(), rowRect(0).top());
    painter.setPen(theme().muted);
    painter.drawText(scale, Qt::AlignVCenter, formatCount(qRound64(m_from)));
    painter.drawText(scale, Qt::AlignVCenter | Qt::AlignRight,
                     tr("%1 cycles").arg(formatCount(qRound64(m_from + m_length))));
    QRect legend = rowRect(static_cast<int>(m_roles.size()));
    legend.setLeft(gap);
    for (const gpu::Stamps::Kind kind :
         {gpu::Stamps::Kind::Math, gpu::Stamps::Kind::Load, gpu::Stamps::Kind::Store, gpu::Stamps::Kind::Other,
          gpu::Stamps::Kind::Wait, gpu::Stamps::Kind::Barrier}) {
        if (std::ranges::count(m_stamps.stretches, kind, &gpu::Stamps::Stretch::kind) == 0)
            continue;
        painter.fillRect(QRect(legend.left(), legend.center().y() - 4, 10, 10), colourOf(kind));
        painter.drawText(legend.adjusted(14, 0, 0, 0), Qt::AlignVCenter, kindTitle(kind));
        legend.setLeft(legend.left() + fontMetrics().horizontalAdvance(kindTitle(kind)) + 14 + 2 * gap);
    }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/)
{
    if (m_roles.empty())
        return;
    QPainter painter(this);
    painter.setPen(theme().text);
    for (int role = 0; role < std::ssize(m_roles); ++role)
        paintRow(painter, role);
    paintScaleAndLegend(painter);
}

bool TimelineView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QStringList parts;
    if (const gpu::Stamps::Stretch* stretch = stretchAt(help->pos())) {
        for (const Location& frame : stretch->place)
            parts.append(QFileInfo(frame.file).fileName() + ':' + QString::number(frame.line));
        parts.append(kindTitle(stretch->kind));
    }
    QToolTip::showText(help->globalPos(), parts.isEmpty() ? QString() : Qt::convertFromPlainText(parts.join('\n')),
                       this);
    return true;
}

void TimelineView::wheelEvent(QWheelEvent* event)
{
    zoomAt(event->position().x(), std::pow(1.3, event->angleDelta().y() / 120.0));
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoomAt(rowRect(0).center().x(), key == Qt::Key_Minus ? 0.5 : 2);
    else if (key == Qt::Key_Left || key == Qt::Key_Right)
        show(m_from + m_length / (key == Qt::Key_Left ? -4 : 4), m_length);
    else
        QWidget::keyPressEvent(event);
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    m_dragFrom = event->pos();
    m_hasDragged = false;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event)
{
    m_hasDragged = m_hasDragged || (event->pos() - m_dragFrom).manhattanLength() > 3;
    if (m_hasDragged)
        show(m_from + cyclesAt(std::exchange(m_dragFrom, event->pos()).x()) - cyclesAt(event->pos().x()), m_length);
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event)
{
    if (const gpu::Stamps::Stretch* stretch = stretchAt(event->pos());
        stretch && !stretch->place.empty() && !m_hasDragged)
        emit placeChosen(stretch->place.back());
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    m_hasDragged = true;
    show(0, static_cast<double>(lengthOf(m_stamps)));
}

} // namespace tilescope
