#include "debugger/simulator/machine/addresses.h"

#include "debugger/simulator/machine/warp.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace tilescope::simulator {
namespace {

using Role = Instruction::Role;
/// Later parameters share the last bit.
using Sources = std::bitset<128>;

constexpr int deepestWrap = 10;

const Instruction* definitionOf(const Kernel& kernel, const Instruction& use, Operand operand)
{
    for (const Instruction* earlier = &use; !operand.isConstant && earlier-- != kernel.code.data();) {
        if (earlier->results > 0 && earlier->operands[0].slot == operand.slot)
            return earlier;
    }
    return nullptr;
}

std::optional<uint32_t> wrapOf(const Warp& warp, const Instruction& use, Operand operand, int lane, int depth)
{
    const Instruction* made = depth < deepestWrap ? definitionOf(warp.kernel, use, operand) : nullptr;
    const bool isComparison = made && operand.isPredicate;
    if (!made || (!isComparison && (made->role < Role::Move || made->role > Role::Extend)))
        return std::nullopt;
    for (size_t index = made->results; index < made->operands.size(); ++index) {
        if (const auto line = wrapOf(warp, *made, made->operands[index], lane, depth + 1))
            return line;
    }
    if (isComparison || operand.isWide || made->type.bits != 32 || made->role == Role::Move
        || made->role == Role::Extend)
        return std::nullopt;
    const auto value = [&](size_t index) {
        return int64_t{static_cast<int32_t>(warp.get(made->operands[index], lane))};
    };
    const int64_t exact = made->role == Role::Add        ? value(1) + value(2)
                          : made->role == Role::Subtract ? value(1) - value(2)
                          : made->role == Role::Shift
                              ? value(1) * (int64_t{1} << std::clamp<int64_t>(value(2), 0, 31))
                              : value(1) * value(2) + (made->role == Role::MultiplyAdd ? value(3) : 0);
    // If the low bits differ, an operand has been overwritten since.
    return exact != value(0) && static_cast<int32_t>(exact) == value(0) ? std::optional(made->line) : std::nullopt;
}

} // namespace

std::vector<bool> parametersWrittenThrough(const Kernel& kernel, const std::vector<bool>& isPointer)
{
    const auto bitOf = [](size_t parameter) { return std::min(parameter, Sources().size() - 1); };
    std::vector<Sources> sources(kernel.slots);
    const auto sourcesOf = [&sources](Operand operand) {
        return operand.isConstant ? Sources() : sources[operand.slot];
    };
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
        for (const Instruction& instruction : kernel.code) {
            Sources found;
            if (instruction.role == Role::Load && instruction.space == Space::Parameter) {
                const auto after =
                    std::ranges::upper_bound(kernel.parameters, instruction.offset, {}, &Kernel::Parameter::offset);
                const auto parameter = static_cast<size_t>(after - kernel.parameters.begin()) - 1;
                if (parameter < isPointer.size() && isPointer[parameter])
                    found.set(bitOf(parameter));
            }
            for (size_t index = instruction.results;
                 instruction.role != Role::Load && index < instruction.operands.size(); ++index)
                found |= instruction.operands[index].isPredicate ? Sources() : sourcesOf(instruction.operands[index]);
            for (size_t index = 0; index < instruction.results && found.any(); ++index) {
                Sources& known = sources[instruction.operands[index].slot];
                hasGrown = hasGrown || (known | found) != known;
                known |= found;
            }
        }
    }
    Sources written;
    for (const Instruction& instruction : kernel.code) {
        if (instruction.role != Role::Write || instruction.space > Space::Global)
            continue;
        const Sources found = sourcesOf(instruction.operands[instruction.address]);
        written |= found.any() ? found : ~Sources(); // the pointer was found in memory
    }
    std::vector<bool> result;
    for (size_t parameter = 0; parameter < isPointer.size(); ++parameter)
        result.push_back(written[bitOf(parameter)]);
    return result;
}

std::optional<uint32_t> wrapBehind(const Warp& warp, const Instruction& access, int lane)
{
    const auto line = wrapOf(warp, access, access.operands[access.address], lane, 0);
    return line || !access.isGuarded ? line : wrapOf(warp, access, access.guard, lane, 0);
}

} // namespace tilescope::simulator
