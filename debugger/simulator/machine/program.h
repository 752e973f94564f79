#pragma once

#include "debugger/simulator/machine/formats.h"
#include "debugger/simulator/ptx/syntax.h"

#include <array>
#include <bit>

namespace tilescope::simulator {

inline constexpr int warpSize = 32;
/// A bit for each lane.
using Mask = uint32_t;
inline constexpr Mask allLanes = ~Mask{0};

template<typename Act>
void forLanes(Mask lanes, Act act)
{
    for (; lanes != 0; lanes &= lanes - 1)
        act(std::countr_zero(lanes));
}

struct Type {
    enum class Class : uint8_t { Bits, Unsigned, Signed, Float, Predicate };

    Class kind = Class::Bits;
    int bits = 32; ///< Of all that is packed in it.
    Format format{};

    bool isFloat() const { return kind == Class::Float; }
    bool isSigned() const { return kind == Class::Signed; }
    bool operator==(const Type&) const = default;
    /// The low `bits` of a register, extended as its sign says.
    uint64_t extend(uint64_t value) const
    {
        const int unused = 64 - bits;
        return isSigned() ? static_cast<uint64_t>(static_cast<int64_t>(value << unused) >> unused)
                          : value << unused >> unused;
    }
};

/// Room for 32 bits of each lane. A 64-bit register takes two in a row; a predicate uses the first word of one.
struct alignas(64) Slot {
    std::array<uint32_t, warpSize> words;
};

struct Operand {
    uint32_t slot = 0;
    bool isConstant = true; ///< Its slot is one of the kernel's, and not of a warp's.
    bool isWide = false;
    bool isPredicate = false;
    bool isNegated = false;
};

/// The kinds of arithmetic that have a peak rate of their own.
enum class Pipe : uint8_t { Half, Single, Double, TensorByte, TensorHalf, TensorTf32, TensorDouble };
inline constexpr size_t pipes = 7;

class Warp;
struct Instruction;
/// `lanes` are never none.
using Handler = void (*)(Warp& warp, const Instruction& instruction, Mask lanes);

struct Instruction {
    /// What the analyses of addresses need to know of it.
    enum class Role : uint8_t { Other, Move, Add, Subtract, Multiply, MultiplyAdd, Shift, Extend, Choose, Load, Write };

    Handler run = nullptr;
    std::vector<Operand> operands{}; ///< The results come first, and a vector's elements stand one by one.
    Operand guard{};
    bool isGuarded = false;
    uint8_t results = 0;
    uint8_t address = 0;        ///< The operand that a load reads at, or a write writes at.
    bool tracksOrigins = false; ///< Its handler says which results rest on unwritten memory.
    Role role = Role::Other;
    Space space = Space::Generic;
    Pipe pipe = Pipe::Single;
    uint16_t flops = 0; ///< Of each lane.
    Type type{};
    Type sourceType{};
    uint64_t offset = 0;              ///< Added to the address. For a branch, where it goes.
    std::array<int64_t, 6> options{}; ///< Its family says what they are.
    uint32_t line = 0;
    std::string_view text{};
    /// If it may make a NaN or an infinity: the bits that are then all set in the low and the high value of its result.
    std::array<uint32_t, 2> notFinite{};

    void watchResults()
    {
        const Format& format = type.format;
        if (!type.isFloat() || format.bits() < 8)
            return;
        const auto low =
            static_cast<uint32_t>(format.signBit() - (format.hasInfinity ? uint64_t{1} << format.mantissaBits : 1));
        // Only the scalar handlers take 64 bits or TF32, and they need no more than a flag.
        notFinite = type.bits == 64 || format == tf32 ? std::array{1U, 1U}
                                                      : std::array{low, low << (type.bits - format.bits())};
    }
};

enum class Special : uint8_t {
    Thread,
    BlockSize,
    Block,
    GridSize,
    BlockInCluster,
    ClusterSize,
    Cluster,
    Clusters, // with an axis
    Lane,
    Warp,
    Rank,
    Ranks,
    LaneEqual,
    LanesBelow,
    LanesUpTo,
    LanesAbove,
    LanesFrom,
    DynamicShared,
};

/// Below it, a block's shared memory is the system's, as on Hopper.
inline constexpr uint32_t sharedStart = 1024;

/// An entry, with its calls inlined, ready to run.
struct Kernel {
    struct Preset {
        uint32_t slot;
        Special special;
        int axis;
    };
    struct Parameter {
        uint64_t offset;
        uint64_t bytes;
    };

    std::vector<Instruction> code;
    std::vector<Slot> constants;
    std::vector<Preset> presets;
    std::vector<Parameter> parameters;
    std::vector<std::pair<std::string_view, Operand>> registers; ///< Those that the entry's whole body has, and uses.
    uint32_t slots = 0;
    uint64_t parameterBytes = 0;
    uint64_t localBytes = 0;
    uint64_t dynamicSharedStart = sharedStart;
    std::array<uint32_t, 3> clusterSize{1, 1, 1};
    /// No write covers less than 1 << this many bytes, so races need no finer record.
    int globalGranuleShift = 4;
    int sharedGranuleShift = 2;
    /// Its blocks may affect each other on purpose, through atomics or volatile memory.
    bool isOrderSensitive = false;
};

} // namespace tilescope::simulator
