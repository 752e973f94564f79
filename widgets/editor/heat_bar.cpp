#include "widgets/editor/heat_bar.h"

#include "widgets/editor/code_view.h"
#include "widgets/style/theme.h"

#include <QPainter>

namespace tilescope {
namespace {

constexpr int heatMargin = 2;

} // namespace

HeatBar::HeatBar(CodeView* view, std::function<int(int)> sourceLineOf)
    : QObject(view), m_view(view), m_sourceLineOf(std::move(sourceLineOf))
{
    connect(view, &QsciScintillaBase::SCN_ZOOM, this, &HeatBar::fit);
}

void HeatBar::setHeat(Heat heat)
{
    if (m_heat.counted || heat.counted) {
        m_heat = std::move(heat);
        fit();
    }
}

void HeatBar::fit()
{
    m_view->setMarginWidth(heatMargin, m_heat.counted && m_heat.counted->shown ? "000000" : "");
    m_view->viewport()->update();
}

int HeatBar::left() const
{
    return m_view->marginWidth(0) + m_view->marginWidth(1);
}

const Heat::Line* HeatBar::heatOn(int line) const
{
    const auto found = m_heat.lines.find(keyOf(line));
    return found == m_heat.lines.end() || found->second.share == 0 ? nullptr : &found->second;
}

QString HeatBar::labelOn(int line) const
{
    const Heat::Line* heat = heatOn(line);
    if (!heat)
        return {};
    return heat->share < 0.01
               ? "<1%"
               : (heat->launch->counts->isSample() ? "~" : "") + QString::number(qRound(100 * heat->share)) + '%';
}

QString HeatBar::toolTipAt(int x, int line) const
{
    return x >= left() && x < left() + m_view->marginWidth(heatMargin) ? m_heat.describe(keyOf(line)) : QString();
}

void HeatBar::paint(QPainter& painter, int firstLine, int lastLine) const
{
    constexpr int besideText = 6; // the line's tint is there
    if (m_heat.lines.empty())
        return;
    painter.save();
    QFont font = codeFont();
    font.setPointSizeF(std::max(font.pointSizeF() + CodeView::zoom() - 2, 2.0));
    painter.setFont(font);
    painter.setPen(theme().text);
    painter.setOpacity(m_heat.isStale ? 0.45 : 1);
    for (int line = firstLine; line <= lastLine; ++line) {
        const Heat::Line* heat = heatOn(line);
        if (!heat)
            continue;
        const QRect row = m_view->lineRect(line);
        const QRect room(left(), row.top() + 1, m_view->marginWidth(heatMargin) - besideText, row.height() - 2);
        QRect bar = room;
        bar.setLeft(room.right() - qRound(heat->length * (room.width() - 2)) - 1);
        painter.fillRect(bar, withAlpha(heat->length > 0.5 ? theme().error : theme().warning, 0.4));
        if (line == firstLine || heatOn(line - 1) != heat)
            painter.drawText(room.adjusted(0, 0, -3, 0), Qt::AlignRight | Qt::AlignVCenter, labelOn(line));
    }
    painter.restore();
}

} // namespace tilescope
