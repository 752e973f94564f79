#include "debugger/engine/breakpoints.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>

namespace tilescope {

std::optional<BlockIndex> parseIndex(const QString& text)
{
    static const QRegularExpression pattern(
        R"(^\s*\(?\s*(\d{1,10})(?:\s*,\s*(\d{1,10}))?(?:\s*,\s*(\d{1,10}))?\s*\)?\s*$)");
    const auto match = pattern.match(text);
    if (!match.hasMatch())
        return std::nullopt;
    return BlockIndex{match.captured(1).toLongLong(), match.captured(2).toLongLong(), match.captured(3).toLongLong()};
}

QString formatIndex(const BlockIndex& index)
{
    return QStringLiteral("(%1,%2,%3)").arg(index[0]).arg(index[1]).arg(index[2]);
}

Breakpoint parseBreakpoint(int line, const QString& condition)
{
    static const QRegularExpression filter(R"(^\s*(block|thread)\s+(\([\d,\s]+\)|\d+(?:,\d+)*)\s*(?:if\b)?)");
    Breakpoint breakpoint{line, condition.trimmed()};
    for (auto match = filter.match(condition); match.hasMatch(); match = filter.match(breakpoint.condition)) {
        (match.captured(1) == "block" ? breakpoint.block : breakpoint.thread) = parseIndex(match.captured(2));
        breakpoint.condition = breakpoint.condition.mid(match.captured().trimmed().size()).trimmed();
    }
    return breakpoint;
}

QString describeCondition(const Breakpoint& breakpoint)
{
    const QString filters = (breakpoint.block ? "block " + formatIndex(*breakpoint.block) + ' ' : QString())
                            + (breakpoint.thread ? "thread " + formatIndex(*breakpoint.thread) + ' ' : QString());
    return (filters.isEmpty() || breakpoint.condition.isEmpty() ? filters + breakpoint.condition
                                                                : filters + "if " + breakpoint.condition)
        .trimmed();
}

QString conditionOf(const Breakpoint& breakpoint)
{
    QStringList parts;
    for (const auto& [name, index] : {std::pair{"blockIdx", breakpoint.block}, {"threadIdx", breakpoint.thread}}) {
        for (int axis = 0; index && axis < 3; ++axis)
            parts.append(
                QStringLiteral("%1.%2 == %3").arg(name, QStringLiteral("xyz").mid(axis, 1)).arg(index->at(axis)));
    }
    if (!breakpoint.condition.isEmpty())
        parts.append('(' + breakpoint.condition + ')');
    return parts.join(" && ");
}

std::vector<int> linesOf(const DeviceCode& code, const QString& file, const Breakpoint& breakpoint)
{
    if (file != code.file())
        return code.entriesOf(file, breakpoint.line);
    return code.hasCode(breakpoint.line) ? std::vector{breakpoint.line} : std::vector<int>();
}

QString whyUnplaced(const std::vector<DeviceCodePtr>& codes, const QString& file, const Breakpoint& breakpoint)
{
    const QString canonical = QFileInfo(file).canonicalFilePath();
    bool isInKernel = false;
    for (const DeviceCodePtr& code : codes) {
        if (!linesOf(*code, file, breakpoint).empty())
            return {};
        Interval span{std::numeric_limits<int>::max(), 0};
        for (const Site& site : code->compiled().sites) {
            for (const Location& frame : site) {
                if (frame.file == canonical)
                    span = {std::min<qint64>(span.low, frame.line), std::max<qint64>(span.high, frame.line)};
            }
        }
        isInKernel =
            isInKernel || code->file() == file || (breakpoint.line >= span.low && breakpoint.line <= span.high);
    }
    return isInKernel ? QCoreApplication::translate("Breakpoints", "This line has no code in the kernel")
                      : QCoreApplication::translate("Breakpoints", "No kernel with this line has been compiled yet");
}

} // namespace tilescope
