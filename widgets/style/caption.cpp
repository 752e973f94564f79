#include "widgets/style/caption.h"

#include "widgets/style/notices.h"

#include <QHelpEvent>
#include <QPainter>
#include <QTextLayout>
#include <QToolTip>

namespace tilescope {

Caption::Caption(const char* role, int lines) : m_lines(lines)
{
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QSize Caption::sizeHint() const
{
    // Two more pixels a line, for the taller glyphs of a fallback font.
    const QSize size(fontMetrics().horizontalAdvance(text()), m_lines * (fontMetrics().height() + 2));
    return size.grownBy(contentsMargins());
}

QStringList Caption::shownLines() const
{
    const int room = contentsRect().width();
    QStringList lines = text().split('\n');
    const auto fits = [&](const QString& line) { return fontMetrics().horizontalAdvance(line) <= room; };
    if (lines.size() <= m_lines && std::ranges::all_of(lines, fits))
        return lines;

    QTextLayout flow(lines.join("  "), font());
    lines.clear();
    int used = 0;
    flow.beginLayout();
    for (QTextLine line = flow.createLine(); line.isValid() && lines.size() < m_lines - 1; line = flow.createLine()) {
        line.setLineWidth(room);
        lines.append(flow.text().mid(used, line.textLength()));
        used += line.textLength();
    }
    flow.endLayout();
    return lines << fontMetrics().elidedText(flow.text().mid(used), Qt::ElideRight, room);
}

bool Caption::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || !toolTip().isEmpty())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), toolTipText(text()), this);
    return true;
}

void Caption::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    QRect row = contentsRect();
    row.setHeight(row.height() / m_lines);
    const QStringList lines = shownLines();
    if (alignment().testFlag(Qt::AlignVCenter))
        row.translate(0, row.height() * (m_lines - static_cast<int>(lines.size())) / 2);
    for (const QString& line : lines) {
        painter.drawText(row, static_cast<int>((alignment() & Qt::AlignHorizontal_Mask) | Qt::AlignVCenter), line);
        row.translate(0, row.height());
    }
}

} // namespace tilescope
