#include "widgets/listing/mix_bar.h"

#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QPainter>

namespace tilescope {
namespace {

constexpr int inset = 10;

QColor classColour(InstructionClass type)
{
    const std::array colours{theme().keyword, theme().function, theme().good, theme().number, theme().muted};
    return colours.at(static_cast<size_t>(type));
}

} // namespace

MixBar::MixBar(QWidget* parent) : QWidget(parent)
{
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void MixBar::setMix(const QString& title, const InstructionMix& mix)
{
    m_title = title;
    m_mix = mix;
    std::ranges::stable_sort(m_mix, {}, [](const OpcodeCount& entry) { return classify(entry.opcode); });
    setToolTip(toolTipText(mix.empty() ? QString()
                                       : describeMix(mix, static_cast<int>(mix.size())) + "\n\n"
                                             + tr("Each is counted once, however often it runs.")));
    update();
}

QSize MixBar::sizeHint() const
{
    return {200, 2 * fontMetrics().height() + 18};
}

void MixBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(QRect(0, 0, width(), 1), theme().border);
    const int rowHeight = fontMetrics().height();
    const QRect upper(inset, 7, width() - 2 * inset, rowHeight);
    painter.setPen(m_mix.empty() ? theme().muted : theme().text);
    painter.drawText(upper, Qt::AlignVCenter, fontMetrics().elidedText(m_title, Qt::ElideRight, upper.width()));

    qreal left = upper.left() + fontMetrics().horizontalAdvance(m_title) + inset;
    const qreal perInstruction = std::max(upper.right() - left, 0.0) / std::max(totalOf(m_mix), 1);
    for (const OpcodeCount& entry : m_mix) {
        painter.fillRect(QRectF(left, upper.center().y() - 2, std::max(entry.count * perInstruction - 1, 0.5), 6),
                         classColour(classify(entry.opcode)));
        left += entry.count * perInstruction;
    }

    QRect lower = upper.translated(0, rowHeight + 4);
    for (const OpcodeCount& entry : m_mix) {
        const QString text = QString::number(entry.count) + ' ' + QString::fromLatin1(entry.opcode);
        const bool fits = fontMetrics().horizontalAdvance(text) + inset <= lower.width();
        painter.setPen(fits ? classColour(classify(entry.opcode)) : theme().muted);
        painter.drawText(lower, Qt::AlignVCenter, fits ? text : QStringLiteral("…"));
        if (!fits)
            break;
        lower.setLeft(lower.left() + fontMetrics().horizontalAdvance(text) + inset + 2);
    }
}

} // namespace tilescope
