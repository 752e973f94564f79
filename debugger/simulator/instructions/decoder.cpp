#include "debugger/simulator/instructions/decoder.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tilescope::simulator {
namespace {

const std::unordered_map<std::string_view, Type>& typesByName()
{
    using enum Type::Class;
    static const std::unordered_map<std::string_view, Type> types{{"b8", {Bits, 8}},
                                                                  {"b16", {Bits, 16}},
                                                                  {"b32", b32},
                                                                  {"b64", b64},
                                                                  {"u8", {Unsigned, 8}},
                                                                  {"u16", {Unsigned, 16}},
                                                                  {"u32", {Unsigned, 32}},
                                                                  {"u64", {Unsigned, 64}},
                                                                  {"s8", {Signed, 8}},
                                                                  {"s16", {Signed, 16}},
                                                                  {"s32", {Signed, 32}},
                                                                  {"s64", {Signed, 64}},
                                                                  {"u4", {Unsigned, 4}},
                                                                  {"s4", {Signed, 4}},
                                                                  {"f16", {Float, 16, f16}},
                                                                  {"f16x2", {Float, 32, f16}},
                                                                  {"bf16", {Float, 16, bf16}},
                                                                  {"bf16x2", {Float, 32, bf16}},
                                                                  {"tf32", {Float, 32, tf32}},
                                                                  {"f32", singleType},
                                                                  {"f64", {Float, 64, f64}},
                                                                  {"e4m3", {Float, 8, e4m3}},
                                                                  {"e4m3x2", {Float, 16, e4m3}},
                                                                  {"e5m2", {Float, 8, e5m2}},
                                                                  {"e5m2x2", {Float, 16, e5m2}},
                                                                  {"e2m1x2", {Float, 8, e2m1}},
                                                                  {"f32x2", {Float, 64, f32}},
                                                                  {"pred", predicateType}};
    return types;
}

const std::unordered_multimap<std::string_view, Family>& families()
{
    static const auto all = [] {
        std::unordered_multimap<std::string_view, Family> byOpcode;
        for (const auto family :
             {integerInstructions, floatInstructions, conversionInstructions, moveInstructions, memoryInstructions,
              warpInstructions, barrierInstructions, copyInstructions, matrixInstructions}) {
            for (const Family& each : family())
                byOpcode.emplace(each.opcode, each);
        }
        return byOpcode;
    }();
    return all;
}

uint64_t bitsOf(const Term& literal, Type type)
{
    const double value = literal.form == Term::Form::Single   ? f32.decode(literal.bits)
                         : literal.form == Term::Form::Double ? f64.decode(literal.bits)
                                                              : static_cast<double>(static_cast<int64_t>(literal.bits));
    const bool isConverted =
        type.isFloat() && (type.format == f64 || (type.format == f32 && literal.form != Term::Form::Single));
    return type == predicateType ? (literal.bits != 0 ? allLanes : 0)
           : isConverted         ? type.format.encode(value)
                                 : literal.bits;
}

} // namespace

Decoder::Decoder(const Statement& statement, Names& names) : names(names), m_statement(statement)
{
    instruction.line = statement.line;
    instruction.text = statement.text;
    for (size_t start = 0, end = 0; start <= statement.text.size(); start = end + 1) {
        end = std::min(statement.text.find('.', start), statement.text.size());
        const std::string_view word = statement.text.substr(start, end - start);
        (start == 0 ? m_opcode : m_modifiers.emplace_back()) = word.substr(0, word.find_first_of(" \t\r\n"));
    }
    if (statement.guard.form != Term::Form::Name || !statement.guard.name.empty()) {
        source(statement.guard, predicateType);
        instruction.guard = instruction.operands.back();
        instruction.isGuarded = true;
        instruction.operands.clear();
    }
}

bool Decoder::take(std::string_view modifier)
{
    const auto found = std::ranges::find(m_modifiers, modifier);
    return found != m_modifiers.end() && (m_modifiers.erase(found), true);
}

int Decoder::takeOne(Modifiers modifiers)
{
    const auto found = std::ranges::find_first_of(m_modifiers, modifiers);
    if (found == m_modifiers.end())
        return -1;
    const auto index = static_cast<int>(std::ranges::find(modifiers, *found) - modifiers.begin());
    m_modifiers.erase(found);
    return index;
}

std::optional<std::string_view> Decoder::takeStarting(std::string_view start)
{
    const auto found =
        std::ranges::find_if(m_modifiers, [start](std::string_view each) { return each.starts_with(start); });
    if (found == m_modifiers.end())
        return std::nullopt;
    const std::string_view rest = found->substr(start.size());
    m_modifiers.erase(found);
    return rest;
}

void Decoder::ignore(Modifiers modifiers)
{
    while (takeOne(modifiers) >= 0) {
    }
}

void Decoder::ignoreCacheHints()
{
    ignore({"ca", "cg", "cs", "cv", "lu", "nc", "wb", "wt"});
    while (takeStarting("L1::") || takeStarting("L2::")) {
    }
}

Type Decoder::takeType()
{
    const auto found =
        std::ranges::find_if(m_modifiers, [](std::string_view each) { return typesByName().contains(each); });
    require(found != m_modifiers.end());
    const Type type = typesByName().at(*found);
    m_modifiers.erase(found);
    return type;
}

Space Decoder::takeSpace()
{
    using enum Space;
    const int index = takeOne({"global", "const", "shared", "shared::cta", "shared::cluster", "local", "param",
                               "param::entry", "param::func"});
    return index < 0 ? Generic : index < 2 ? Global : index < 5 ? Shared : index == 5 ? Local : Parameter;
}

const Term& Decoder::term(size_t index) const
{
    require(index < operandCount());
    return m_statement.operands[index];
}

std::span<const Term> Decoder::elements(size_t index) const
{
    const Term& whole = term(index);
    const bool isGroup = whole.form == Term::Form::Vector || whole.form == Term::Form::List;
    require(!isGroup || !whole.parts.empty());
    return isGroup ? std::span(whole.parts) : std::span(&whole, 1);
}

int64_t Decoder::literal(size_t index) const
{
    require(term(index).form == Term::Form::Integer);
    return static_cast<int64_t>(term(index).bits);
}

void Decoder::result(const Term& term, Type type, bool mayDiffer)
{
    require(term.form == Term::Form::Name && instruction.results == instruction.operands.size()
            && instruction.results < UINT8_MAX);
    if (term.name == "_") {
        Operand& sink = instruction.operands.emplace_back(names.scratch());
        sink.isWide = type.bits == 64;
        sink.isPredicate = type == predicateType;
    } else {
        source(term, type, mayDiffer);
    }
    require(!instruction.operands.back().isConstant);
    ++instruction.results;
}

void Decoder::source(const Term& term, Type type, bool mayDiffer)
{
    if (term.form == Term::Form::Vector && term.parts.size() == 1)
        return source(term.parts.front(), type, mayDiffer);
    require(term.form <= Term::Form::Double);
    const bool isLiteral = term.form != Term::Form::Name || term.name == "WARP_SZ";
    Operand operand =
        !isLiteral ? names.find(term.name).operand
                   : names.constant(term.form == Term::Form::Name ? warpSize : bitsOf(term, type), type.bits == 64);
    if (!isLiteral && operand.isConstant) { // the address of a variable
        const Symbol symbol = names.find(term.name);
        operand = symbol.space == Space::Shared && term.bits == 0
                      ? Operand{operand.slot + (type.bits == 64 ? 1 : 0), true, type.bits == 64}
                      : names.constant(symbol.address + term.bits, type.bits == 64);
        require(symbol.space != Space::Shared || term.bits == 0 || symbol.address != 0);
    } else {
        require(isLiteral || term.bits == 0);
    }
    operand.isPredicate = operand.isPredicate || (isLiteral && type == predicateType);
    operand.isNegated = term.isNegated;
    require(operand.isPredicate == (type == predicateType) && (mayDiffer || operand.isWide == (type.bits == 64)));
    instruction.operands.push_back(operand);
}

void Decoder::address(const Term& term, Space& space)
{
    require(term.form == Term::Form::Address && !term.parts.empty() && instruction.operands.size() < UINT8_MAX);
    Term base = term.parts.front();
    instruction.address = static_cast<uint8_t>(instruction.operands.size());
    instruction.offset = std::exchange(base.bits, 0);
    const Symbol symbol = base.form == Term::Form::Name ? names.find(base.name) : Symbol();
    if (symbol.space == Space::Register || symbol.space == Space::Shared) {
        source(base, b64, true);
    } else {
        instruction.offset += symbol.address;
        instruction.operands.push_back(names.constant(0, false));
    }
    // What a call passes is kept in local memory.
    if (symbol.space != Space::Register)
        space = symbol.space;
}

void Decoder::addressWithOffset(const Term& term, Space space)
{
    const Space named = space;
    address(term, space);
    require(space == named);
    instruction.operands.push_back(names.constant(std::exchange(instruction.offset, 0), true));
}

void Decoder::operands(std::initializer_list<Type> types)
{
    require(types.size() == operandCount());
    for (size_t index = 0; const Type type : types) {
        if (index == 0)
            result(term(index++), type);
        else
            source(term(index++), type);
    }
}

void Decoder::require(bool isModelled) const
{
    if (!isModelled)
        throw Unmodelled(std::string(m_statement.text));
}

Instruction Decoder::finish(Handler handler)
{
    require(handler && m_modifiers.empty() && !m_statement.isUnreadable);
    instruction.run = handler;
    return std::move(instruction);
}

Instruction unmodelled(const Statement& statement)
{
    const Handler refuse = [](Warp&, const Instruction&, Mask) {
        throw Unmodelled("this instruction is not modelled");
    };
    return {.run = refuse, .line = statement.line, .text = statement.text};
}

Instruction decode(const Statement& statement, Names& names)
{
    Instruction refusal = unmodelled(statement);
    const auto [first, last] =
        families().equal_range(statement.text.substr(0, statement.text.find_first_of(". \t\r\n")));
    for (auto family = first; family != last; ++family) {
        try {
            Decoder decoder(statement, names);
            refusal.guard = decoder.instruction.guard;
            refusal.isGuarded = decoder.instruction.isGuarded;
            // Integers and floats share opcodes, and each family passes over the other's.
            if (const Handler handler = family->second.decode(decoder))
                return decoder.finish(handler);
        } catch (const Unmodelled&) {
            break;
        }
    }
    return refusal;
}

} // namespace tilescope::simulator
