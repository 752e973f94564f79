#include "widgets/launch/block_view.h"

#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace tilescope {

BlockView::BlockView(QWidget* parent) : QWidget(parent)
{
    setMinimumSize(160, 60);
    setAccessibleName(tr("Warps and threads of a block"));
}

void BlockView::setLaunch(const LaunchSummary& launch)
{
    m_launch = launch;
    update();
}

void BlockView::setSelectedLine(int line)
{
    m_line = line;
    update();
}

void BlockView::setSelectedThread(int thread)
{
    m_thread = thread;
    update();
}

void BlockView::setLiveLines(std::vector<int> lines)
{
    m_liveLines = std::move(lines);
    update();
}

int BlockView::liveLineOf(int thread) const
{
    return thread < std::ssize(m_liveLines) ? m_liveLines[thread] : hasExited;
}

QString BlockView::roleName(WarpRole role)
{
    return role == WarpRole::Producer   ? tr("producers")
           : role == WarpRole::Consumer ? tr("consumers")
           : role == WarpRole::Other    ? tr("others")
                                        : tr("threads");
}

bool BlockView::runsSelectedLine(const Warp& warp) const
{
    return std::ranges::any_of(warp.ownSites, [this](int site) { return m_launch.compiled.involves(site, m_line); });
}

int BlockView::lanes() const
{
    return m_launch.warps.empty() ? 1 : m_launch.warps.front().threads;
}

QRectF BlockView::threadRect(int thread) const
{
    const int left = fontMetrics().horizontalAdvance("w00") + 12;
    const int labels = fontMetrics().horizontalAdvance(roleName(WarpRole::Consumer)) + 22;
    const qreal rows = std::max<qreal>(static_cast<qreal>(m_launch.warps.size()), 1);
    const qreal cellWidth = std::clamp(std::floor(qreal(width() - left - labels) / lanes()), 2.0, 14.0);
    const qreal cellHeight = std::clamp(std::floor((height() - 8) / rows), 2.0, 18.0);
    const int row = thread / lanes();
    return {left + (thread % lanes()) * cellWidth,
            std::max(std::floor((height() - rows * cellHeight) / 2), 0.0) + row * cellHeight, cellWidth, cellHeight};
}

int BlockView::threadAt(const QPointF& point) const
{
    const QRectF first = threadRect(0);
    const auto lane = static_cast<int>(std::floor((point.x() - first.left()) / first.width()));
    const auto row = static_cast<int>(std::floor((point.y() - first.top()) / first.height()));
    return row >= 0 && row < std::ssize(m_launch.warps) && lane >= 0 && lane < m_launch.warps[row].threads
               ? row * lanes() + lane
               : -1;
}

QString BlockView::describeThread(int thread) const
{
    const Warp& warp = m_launch.warps[thread / lanes()];
    const qint64 x = *m_launch.block[0].value;
    const qint64 y = *m_launch.block[1].value;
    QString text = tr("Thread (%1, %2, %3): lane %4 of warp %5")
                       .arg(thread % x)
                       .arg(thread / x % y)
                       .arg(thread / x / y)
                       .arg(thread % lanes())
                       .arg(thread / lanes());
    if (!m_liveLines.empty())
        return text + '\n'
               + (liveLineOf(thread) == hasExited ? tr("It has exited")
                                                  : tr("It stands on line %1").arg(liveLineOf(thread)));
    if (warp.role != WarpRole::Uniform)
        text += '\n' + tr("One of the %1").arg(roleName(warp.role));
    QStringList lines;
    for (const int site : warp.ownSites)
        lines.append(QString::number(m_launch.compiled.lineOf(site)));
    lines.removeDuplicates();
    if (!lines.isEmpty())
        text += '\n' + tr("Lines that not every warp runs: %1").arg(lines.join(", "));
    else if (warp.role == WarpRole::Producer)
        text += '\n' + tr("Idle: another warp of its group issues the loads");
    return text;
}

void BlockView::paintLive(QPainter& painter) const
{
    QString above;
    qreal labelledTo = -height();
    for (const Warp& warp : m_launch.warps) {
        int line = hasExited;
        for (int thread = warp.firstThread; thread < warp.firstThread + warp.threads; ++thread) {
            const int own = liveLineOf(thread);
            line = line == hasExited ? own : line;
            painter.fillRect(threadRect(thread).adjusted(0, 0, -1, -1), thread == m_thread ? theme().text
                                                                        : own == hasExited
                                                                            ? theme().raised
                                                                            : withAlpha(theme().tint(own), 0.8));
        }
        const QString label = line == hasExited ? tr("exited") : line == 0 ? tr("no line") : tr("line %1").arg(line);
        const QRectF last = threadRect(warp.firstThread + lanes() - 1);
        painter.setPen(line == hasExited ? theme().muted : theme().text);
        if (std::exchange(above, label) != label && last.top() >= labelledTo) {
            labelledTo = last.top() + fontMetrics().ascent();
            painter.drawText(QPointF(last.right() + 6, labelledTo - 2), label);
        }
    }
}

void BlockView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    if (!m_liveLines.empty())
        return paintLive(painter);
    const std::vector<Warp>& warps = m_launch.warps;
    const bool isLineSpecial = std::ranges::any_of(warps, [this](const Warp& warp) { return runsSelectedLine(warp); });
    const int textHeight = fontMetrics().height();
    const auto everyNth = static_cast<size_t>(std::ceil((textHeight - 2) / threadRect(0).height()));
    size_t groupStart = 0;
    for (size_t i = 0; i < warps.size(); ++i) {
        const Warp& warp = warps[i];
        const QColor colour = warp.role == WarpRole::Producer   ? theme().number
                              : warp.role == WarpRole::Consumer ? theme().good
                              : warp.role == WarpRole::Other    ? theme().muted
                                                                : theme().accent;
        const bool isIdle = warp.role == WarpRole::Producer && warp.ownSites.empty();
        const qreal strength = isIdle ? 0.2 : isLineSpecial && !runsSelectedLine(warp) ? 0.4 : 0.75;
        for (int thread = warp.firstThread; thread < warp.firstThread + warp.threads; ++thread)
            painter.fillRect(threadRect(thread).adjusted(0, 0, -1, -1),
                             thread == m_thread ? theme().text : withAlpha(colour, strength));

        const QRectF first = threadRect(warp.firstThread);
        painter.setPen(theme().muted);
        if (i % everyNth == 0)
            painter.drawText(QRectF(0, first.center().y() - textHeight / 2.0, first.left() - 5, textHeight),
                             Qt::AlignRight | Qt::AlignVCenter, tr("w%1").arg(i));
        if (i + 1 < warps.size() && warps[i + 1].role == warp.role)
            continue;

        const int from = warps[std::exchange(groupStart, i + 1)].firstThread;
        const QRectF group(QPointF(first.left() + lanes() * first.width() + 4, threadRect(from).top()),
                           QPointF(width(), first.bottom() - 1));
        painter.fillRect(QRectF(group.topLeft(), QSizeF(2, group.height())), colour);
        const QString range = QStringLiteral("\n%1–%2").arg(from).arg(warp.firstThread + warp.threads - 1);
        painter.setPen(theme().text);
        painter.drawText(group.adjusted(8, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                         roleName(warp.role) + (group.height() >= 2 * textHeight ? range : QString()));
    }
}

bool BlockView::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int thread = threadAt(help->pos());
    QToolTip::showText(help->globalPos(), toolTipText(thread < 0 ? QString() : describeThread(thread)), this);
    return true;
}

void BlockView::mousePressEvent(QMouseEvent* event)
{
    const int thread = threadAt(event->position());
    emit threadChosen(thread == m_thread ? -1 : thread);
}

} // namespace tilescope
