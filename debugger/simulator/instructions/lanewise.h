#pragma once

// Makes the handler of an instruction from a function of one lane's values.

#include "debugger/simulator/instructions/decoder.h"

#include <utility>

// The processor's own vector instructions are chosen when the library is loaded.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define TILESCOPE_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define TILESCOPE_VECTORISED
#endif

namespace tilescope::simulator {

/// What a value of that type is kept in. A narrower one has anything above it.
template<typename T>
using WordOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template<typename T>
T fromWord(WordOf<T> word)
{
    if constexpr (std::is_floating_point_v<T>)
        return std::bit_cast<T>(word);
    else
        return static_cast<T>(word);
}

template<typename T>
WordOf<T> toWord(T value)
{
    if constexpr (std::is_floating_point_v<T>)
        return std::bit_cast<WordOf<T>>(value);
    else
        return static_cast<WordOf<T>>(value);
}

template<typename T>
constexpr Type typeOf()
{
    return std::is_same_v<T, float>    ? singleType
           : std::is_same_v<T, double> ? Type{Type::Class::Float, 64, f64}
           : sizeof(T) == 8            ? b64
                                       : b32;
}

template<auto function>
struct Lanewise;

template<typename Result, typename... Sources, Result (*function)(Sources...)>
struct Lanewise<function> {
    template<size_t... indices>
    static void apply(Warp& warp, const Instruction& instruction, Mask lanes,
                      std::index_sequence<indices...> /*sequence*/)
    {
        const std::tuple sources{warp.all<WordOf<Sources>>(instruction.operands[indices + 1])...};
        std::array<WordOf<Result>, warpSize> results; // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (size_t lane = 0; lane < warpSize; ++lane)
            results[lane] = toWord(function(fromWord<Sources>(std::get<indices>(sources)[lane])...));
        if (const auto [low, high] = instruction.notFinite; sizeof(Result) <= 4 && low != 0) {
            uint32_t isOdd = 0;
            for (size_t lane = 0; lane < warpSize; ++lane)
                isOdd |= uint32_t{(results[lane] & low) == low} | uint32_t{(results[lane] & high) == high};
            forLanes(isOdd * lanes, [&](int lane) {
                if (const auto result = results[static_cast<size_t>(lane)];
                    (result & low) == low || (result & high) == high)
                    warp.noteNotFinite(instruction, lane, result);
            });
        }
        warp.setAll(instruction.operands[0], results, lanes);
    }

    static void decode(Decoder& decoder) { decoder.operands({typeOf<Result>(), typeOf<Sources>()...}); }
    using Indices = std::index_sequence_for<Sources...>;
};

template<auto function>
TILESCOPE_VECTORISED void runLanewise(Warp& warp, const Instruction& instruction, Mask lanes)
{
    Lanewise<function>::apply(warp, instruction, lanes, typename Lanewise<function>::Indices());
}

/// For the common forms. The function must be safe for any values, since lanes that are off get it too.
template<auto function>
Handler lanewise(Decoder& decoder)
{
    Lanewise<function>::decode(decoder);
    return runLanewise<function>;
}

using Values = std::array<uint64_t, 4>;

/// For the rare ones: it goes lane by lane, and reads its modifiers from the instruction each time.
template<uint64_t (*function)(const Instruction&, const Values&)>
void runScalar(Warp& warp, const Instruction& instruction, Mask lanes)
{
    const Operand result = instruction.operands[0];
    forLanes(lanes, [&](int lane) {
        Values values{};
        for (size_t index = 1; index < instruction.operands.size(); ++index)
            values.at(index - 1) = warp.get(instruction.operands[index], lane);
        const uint64_t value = function(instruction, values);
        if (instruction.notFinite[0] != 0 && instruction.type.format != tf32
            && instruction.type.format.hasNan(value, instruction.type.bits, true))
            warp.noteNotFinite(instruction, lane, value);
        if (result.isPredicate)
            warp.setPredicate(result, value != 0 ? allLanes : 0, Mask{1} << lane);
        else
            warp.set(result, lane, value);
    });
}

} // namespace tilescope::simulator
