#pragma once

#include "debugger/simulator/machine/accessor.h"

#include <initializer_list>
#include <span>

namespace tilescope::simulator {

/// What a name stands for in an instruction.
struct Symbol {
    Space space = Space::Register;
    Operand operand{};    ///< A register, or the constant that holds a variable's address in its space.
    uint64_t address = 0; ///< Of a parameter, or of what a call passes.
};

/// The names of the function that is being decoded.
class Names {
public:
    virtual ~Names() = default;
    virtual Symbol find(std::string_view name) = 0;
    virtual Operand constant(uint64_t bits, bool isWide) = 0;
    /// For a result that is thrown away.
    virtual Operand scratch() = 0;
    virtual void noteOrderSensitive() = 0;
    /// Of one lane, which writes that many elements together.
    virtual void noteWrite(Space space, size_t elementBytes, size_t elements) = 0;
};

/// Turns one statement into an instruction. A family takes the modifiers and the operands that it knows, and if any is
/// left over or does not fit, the instruction is not modelled.
class Decoder {
public:
    using Modifiers = std::initializer_list<std::string_view>;

    Decoder(const Statement& statement, Names& names);

    std::string_view opcode() const { return m_opcode; }
    bool take(std::string_view modifier);
    /// The index of the one that it has, or -1.
    int takeOne(Modifiers modifiers);
    /// The rest of the first modifier that begins so.
    std::optional<std::string_view> takeStarting(std::string_view start);
    void ignore(Modifiers modifiers);
    void ignoreCacheHints();
    Type takeType();
    /// -1 if it names none.
    int takeRounding() { return takeOne({"rn", "rz", "rm", "rp", "rna"}); }
    Space takeSpace();

    size_t operandCount() const { return m_statement.operands.size(); }
    const Term& term(size_t index) const;
    /// Its elements; for a scalar, itself.
    std::span<const Term> elements(size_t index) const;
    int64_t literal(size_t index) const;

    /// These add operands. One that `mayDiffer` is read and written by `get` and `set`, and can be of any width.
    void result(const Term& term, Type type, bool mayDiffer = false);
    void source(const Term& term, Type type, bool mayDiffer = false);
    /// Its base, and its offset as the instruction's.
    void address(const Term& term, Space& space);
    /// The same with a constant for the offset, for an instruction that has several.
    void addressWithOffset(const Term& term, Space space);
    /// A result and then sources, which are all that the statement has.
    void operands(std::initializer_list<Type> types);

    void require(bool isModelled) const;
    Instruction finish(Handler handler);

    Instruction instruction;
    Names& names;

private:
    const Statement& m_statement;
    std::string_view m_opcode;
    std::vector<std::string_view> m_modifiers;
};

inline constexpr Type b32{Type::Class::Bits, 32};
inline constexpr Type b64{Type::Class::Bits, 64};
inline constexpr Type predicateType{Type::Class::Predicate, 1};
inline constexpr Type singleType{Type::Class::Float, 32, f32};

struct Family {
    std::string_view opcode;
    Handler (*decode)(Decoder&);
};

std::span<const Family> integerInstructions();
std::span<const Family> floatInstructions();
std::span<const Family> conversionInstructions();
std::span<const Family> moveInstructions();
std::span<const Family> memoryInstructions();
std::span<const Family> warpInstructions();
std::span<const Family> barrierInstructions();
std::span<const Family> copyInstructions();
std::span<const Family> matrixInstructions();

/// It never fails: what is not modelled becomes an instruction that says so when it is run.
Instruction decode(const Statement& statement, Names& names);
Instruction unmodelled(const Statement& statement);

/// Of the operand at `index`, which `Decoder::address` made.
inline uint64_t addressOf(const Warp& warp, const Instruction& instruction, size_t index, int lane)
{
    return warp.get(instruction.operands[index], lane) + instruction.offset;
}

/// For one that `addressWithOffset` made.
inline uint64_t addressAt(const Warp& warp, const Instruction& instruction, size_t index, int lane)
{
    return warp.get(instruction.operands[index], lane) + warp.get(instruction.operands[index + 1], lane);
}

/// Null, after a finding, if there is none at that address.
Mbarrier* mbarrierAt(Warp& warp, const Instruction& instruction, const Spot& spot);
/// What `atom` and `red` make of the value in memory.
enum class Reduction : uint8_t { Add, Min, Max, And, Or, Xor, Inc, Dec, Exchange, Swap };
Reduction takeReduction(Decoder& decoder);
uint64_t reduce(Reduction reduction, Type type, uint64_t old, uint64_t value, bool flushes);

} // namespace tilescope::simulator
