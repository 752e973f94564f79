#include "debugger/simulator/instructions/system_calls.h"

#include "debugger/simulator/machine/accessor.h"

#include <cstdio>

namespace tilescope::simulator {
namespace system_calls {

constexpr size_t longestText = 4096;

class Reader {
public:
    Reader(Warp& warp, const Instruction& in, int lane) : m_accessor(warp, in), m_in(in), m_lane(lane) {}

    uint64_t number(Space space, uint64_t address, uint32_t bytes)
    {
        uint64_t value = 0;
        if (const Spot spot = m_accessor.locate(space, address, bytes, 1, m_lane, false))
            std::memcpy(&value, spot.bytes, bytes);
        return value;
    }

    uint64_t argument(size_t index, uint32_t bytes = 8)
    {
        return number(Space::Local, static_cast<uint64_t>(m_in.options.at(index)), bytes);
    }

    std::string text(uint64_t address)
    {
        std::string result;
        for (char next = 0;
             result.size() < longestText && (next = static_cast<char>(number(Space::Generic, address++, 1))) != 0;)
            result += next;
        return result;
    }

private:
    Accessor m_accessor;
    const Instruction& m_in;
    int m_lane;
};

/// `directive` is one of printf's, from its `%` to its letter.
std::string formatted(std::string directive, Reader& reader, uint64_t& next)
{
    const char letter = directive.back();
    const bool isFloat = std::string_view("aAeEfFgG").find(letter) != std::string_view::npos;
    const uint32_t bytes =
        isFloat || letter == 's' || letter == 'p' || directive.find_first_of("lz") != std::string::npos ? 8 : 4;
    next = (next + bytes - 1) / bytes * bytes + bytes;
    const uint64_t value = reader.number(Space::Generic, next - bytes, bytes);
    // The kernel's text must not choose what the host's printf takes.
    std::erase_if(directive,
                  [](char c) { return std::string_view("%-+ #0123456789.").find(c) == std::string_view::npos; });
    std::array<char, longestText> text{};
    if (directive.size() > 8)
        return {};
    if (isFloat)
        std::snprintf(text.data(), text.size(), (directive + letter).c_str(), std::bit_cast<double>(value));
    else if (letter == 's' || letter == 'c')
        std::snprintf(text.data(), text.size(), (directive + 's').c_str(),
                      (letter == 's' ? reader.text(value) : std::string(1, static_cast<char>(value))).c_str());
    else if (letter == 'd' || letter == 'i')
        std::snprintf(text.data(), text.size(), (directive + "lld").c_str(),
                      static_cast<long long>(Type{Type::Class::Signed, 8 * static_cast<int>(bytes)}.extend(value)));
    else
        std::snprintf(text.data(), text.size(), (letter == 'p' ? "0x%llx" : directive + "ll" + letter).c_str(),
                      static_cast<unsigned long long>(value));
    return text.data();
}

void print(Warp& warp, const Instruction& in, Mask lanes)
{
    forLanes(lanes, [&](int lane) {
        Reader reader(warp, in, lane);
        const std::string format = reader.text(reader.argument(0));
        uint64_t next = reader.argument(1);
        std::string text;
        for (size_t at = 0; at < format.size(); ++at) {
            const size_t end =
                format[at] == '%' ? format.find_first_of("%aAcdeEfFgGiopsuxX", at + 1) : std::string::npos;
            text += end == std::string::npos || format[end] == '%'
                        ? format.substr(at, 1)
                        : formatted(format.substr(at, end + 1 - at), reader, next);
            at = end == std::string::npos ? at : end;
        }
        warp.device.print(warp.block.index, text);
    });
}

void failAssertion(Warp& warp, const Instruction& in, Mask lanes)
{
    Reader reader(warp, in, std::countr_zero(lanes));
    warp.device.end(Outcome::Status::Faulted, reader.text(reader.argument(0)), in.line);
    trap(warp, in, lanes);
}

} // namespace system_calls

void trap(Warp& warp, const Instruction& instruction, Mask lanes)
{
    warp.device.report(warp.finding(Finding::Kind::Trap, instruction, std::countr_zero(lanes)));
    throw Abort();
}

Handler systemCall(std::string_view name)
{
    return name == "vprintf" ? system_calls::print : name == "__assertfail" ? system_calls::failAssertion : nullptr;
}

} // namespace tilescope::simulator
