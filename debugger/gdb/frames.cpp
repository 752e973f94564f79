#include "debugger/gdb/frames.h"

#include "analysis/listing/device_listings.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope {

std::optional<Focus> focusIn(const QJsonObject& fields)
{
    const auto block = parseIndex(fields["CudaFocus"]["blockIdx"].toString());
    const auto thread = parseIndex(fields["CudaFocus"]["threadIdx"].toString());
    return block && thread ? std::optional(Focus{*block, *thread}) : std::nullopt;
}

QString switchTo(const Focus& focus)
{
    return QStringLiteral("-cuda-focus-switch block %1 thread %2")
        .arg(formatIndex(focus.block), formatIndex(focus.thread));
}

Place placeOf(const QJsonArray& stack, const std::vector<DeviceCodePtr>& codes)
{
    const auto lineOf = [](const QJsonValue& frame) { return frame["line"].toString().toInt(); };
    Place place{nullptr,
                0,
                0,
                stack[0]["addr"].toString(),
                stack[0]["func"].toString(),
                stack[0]["fullname"].toString(),
                lineOf(stack[0])};
    for (qsizetype level = 0; level < stack.size(); ++level) {
        const QFileInfo file(stack[level]["fullname"].toString());
        for (const DeviceCodePtr& code : codes) {
            // A function that the source defines for its kernel leads out to the kernel, as a header's does.
            if (file.fileName() == QFileInfo(code->file()).fileName() && lineOf(stack[level]) > 0
                && lineOf(stack[level]) <= std::ssize(code->listing().sites)
                && (!place.code || code->launchAt(lineOf(stack[level])))) {
                place.code = code;
                place.line = lineOf(stack[level]);
                place.frame = static_cast<int>(level);
            }
        }
    }
    for (qsizetype level = stack.size(); !place.code && level-- > 0;) {
        const Location frame{stack[level]["fullname"].toString(), lineOf(stack[level])};
        if (frame.line > 0 && !isInstalled(frame.file) && QFileInfo(frame.file).isFile()) {
            place.own.push_back(frame);
            place.frame = static_cast<int>(level);
        }
    }
    return place;
}

std::vector<StackFrame> readTraceback(const QString& text)
{
    static const QRegularExpression line(R"re(^  File "(.*)", line (\d+) in (.*)$)re",
                                         QRegularExpression::MultilineOption);
    static const QRegularExpression escape(R"(\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8})))");
    const auto plain = [](QString name) {
        for (auto match = escape.match(name); match.hasMatch(); match = escape.match(name, match.capturedStart() + 1)) {
            const char32_t code = match.captured(match.lastCapturedIndex()).toUInt(nullptr, 16);
            name.replace(match.capturedStart(), match.capturedLength(), QString::fromUcs4(&code, 1));
        }
        return name;
    };
    std::vector<StackFrame> frames;
    for (const QRegularExpressionMatch& match : line.globalMatch(text))
        frames.push_back({plain(match.captured(3)), plain(match.captured(1)), match.captured(2).toInt(), true});
    dropLauncher(frames);
    return frames;
}

} // namespace tilescope
