// Which array of a generated source holds which of the kernel's buffers.

#include "debugger/engine/device_code.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

/// How many calls of macros two sites have in common.
size_t sharedCalls(const Site& first, const Site& second)
{
    size_t count = 0;
    while (count + 1 < std::min(first.size(), second.size()) && first[count] == second[count])
        ++count;
    return count;
}

} // namespace

std::vector<DeviceCode::Declaration> DeviceCode::arraysNamed(const QString& name, int kernel) const
{
    // Of arrays with one name, the later ones get a number.
    const QString spelt = QRegularExpression::escape(name) + R"((?:_\d+)?)";
    const QRegularExpression declaration(R"(^(?:void\* ()" + spelt + R"() = |[\w:<>() ]+ ()" + spelt + R"()\[.*\];$))");
    std::vector<Declaration> declared;
    for (int line = kernel; line < std::ssize(m_lines) && at(line + 1).kernel == kernel; ++line) {
        const auto match = declaration.match(QString::fromUtf8(at(line + 1).code));
        const QString found = match.captured(1) + match.captured(2);
        if (match.hasMatch() && (found == name || std::ranges::count(m_storage, found, &Storage::name) == 0))
            declared.push_back({nullptr, found, match.hasCaptured(1), line + 1});
    }
    return declared;
}

DeviceCode::Declaration DeviceCode::meantAt(int line, const std::vector<const CompiledBuffer*>& buffers,
                                            const std::vector<Declaration>& arrays) const
{
    // The array is the one that is used nearest to the line: in the same call of a macro, and best in its statement.
    std::optional<std::tuple<size_t, bool, bool, int>> best;
    size_t chosen = 0;
    int use = line;
    for (size_t index = 0; index < arrays.size(); ++index) {
        const QRegularExpression word("\\b" + QRegularExpression::escape(arrays[index].name) + "\\b");
        for (int number = arrays[index].line + 1; number <= std::ssize(m_lines) && at(number).kernel > 0; ++number) {
            const std::tuple nearness{sharedCalls(pythonAt(number), pythonAt(line)), siteAt(number) == siteAt(line),
                                      siteAt(number) == siteAt(line) ? number >= line : number < line,
                                      -std::abs(number - line)};
            if (nearness > best && QString::fromUtf8(at(number).code).contains(word)) {
                best = nearness;
                chosen = index;
                use = number;
            }
        }
    }
    // Its buffer was made in the same call as that use. Failing that, they are declared in order.
    const auto calls = [&](const CompiledBuffer* buffer) {
        return sharedCalls(m_compiled.sites[buffer->site], pythonAt(use));
    };
    const CompiledBuffer* nearest = std::ranges::max(buffers, {}, calls);
    Declaration found = arrays[chosen];
    found.buffer = std::ranges::count(buffers, calls(nearest), calls) == 1 ? nearest
                   : buffers.size() == arrays.size()                       ? buffers[chosen]
                                                                           : nullptr;
    return found;
}

std::vector<DeviceCode::Declaration> DeviceCode::buffersAt(int line) const
{
    const CompiledLaunch* launch = launchAt(line);
    std::vector<std::pair<QString, std::vector<const CompiledBuffer*>>> groups;
    for (size_t index = 0; launch && index < m_storage.size(); ++index) {
        const auto& [name, owner] = m_storage[index];
        if (m_compiled.buffers[index].isParameter || (owner && *owner != launch - m_compiled.launches.data()))
            continue;
        const auto group = std::ranges::find(groups, name, &decltype(groups)::value_type::first);
        (group == groups.end() ? groups.emplace_back(name, std::vector<const CompiledBuffer*>()) : *group)
            .second.push_back(&m_compiled.buffers[index]);
    }
    std::vector<Declaration> found;
    for (const auto& [name, buffers] : groups) {
        const std::vector<Declaration> arrays = arraysNamed(name, at(line).kernel);
        if (Declaration meant = arrays.empty() ? Declaration() : meantAt(line, buffers, arrays); meant.buffer)
            found.push_back(std::move(meant));
    }
    return found;
}

} // namespace tilescope
