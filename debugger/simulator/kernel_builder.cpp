// Names, control flow and calls. Every other instruction is its family's to decode.

#include "debugger/simulator/instructions/decoder.h"
#include "debugger/simulator/instructions/system_calls.h"
#include "debugger/simulator/module.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tilescope::simulator {
namespace {

constexpr size_t mostStatements = 1 << 21;
constexpr size_t deepestCall = 32;

uint64_t alignedUp(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

std::optional<std::pair<Special, int>> specialNamed(std::string_view name)
{
    using enum Special;
    static const std::unordered_map<std::string_view, Special> specials{{"%tid", Thread},
                                                                        {"%ntid", BlockSize},
                                                                        {"%ctaid", Block},
                                                                        {"%nctaid", GridSize},
                                                                        {"%cluster_ctaid", BlockInCluster},
                                                                        {"%cluster_nctaid", ClusterSize},
                                                                        {"%clusterid", Cluster},
                                                                        {"%nclusterid", Clusters},
                                                                        {"%laneid", Lane},
                                                                        {"%warpid", Warp},
                                                                        {"%cluster_ctarank", Rank},
                                                                        {"%cluster_nctarank", Ranks},
                                                                        {"%lanemask_eq", LaneEqual},
                                                                        {"%lanemask_lt", LanesBelow},
                                                                        {"%lanemask_le", LanesUpTo},
                                                                        {"%lanemask_gt", LanesAbove},
                                                                        {"%lanemask_ge", LanesFrom},
                                                                        {"%dynamic_smem_size", DynamicShared}};
    const bool hasAxis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
    const auto found = specials.find(name.substr(0, name.size() - (hasAxis ? 2 : 0)));
    if (found == specials.end() || hasAxis != (found->second < Lane))
        return std::nullopt;
    return std::pair{found->second, hasAxis ? name.back() - 'x' : 0};
}

void jump(Warp& warp, const Instruction& instruction, Mask lanes)
{
    warp.branch(static_cast<uint32_t>(instruction.offset), lanes);
}

/// Its table follows it, as jumps.
void jumpByIndex(Warp& warp, const Instruction& instruction, Mask lanes)
{
    forLanes(lanes, [&](int lane) {
        const uint64_t index = warp.get(instruction.operands[0], lane);
        if (index >= instruction.offset)
            trap(warp, instruction, Mask{1} << lane);
        warp.branch(warp.indexOf(instruction) + 1 + static_cast<uint32_t>(index), Mask{1} << lane);
    });
}

void leave(Warp& warp, const Instruction& /*instruction*/, Mask lanes)
{
    warp.exit(lanes);
}

class KernelBuilder : public Names {
public:
    explicit KernelBuilder(const Module& module) : m_module(module) {}

    Kernel build(const Function& entry)
    {
        Scope parameters;
        for (const Variable& parameter : entry.parameters) {
            const uint64_t offset = alignedUp(m_kernel.parameterBytes, parameter.alignment);
            parameters.symbols[parameter.name] = {Space::Parameter, {}, offset};
            m_kernel.parameters.push_back({offset, parameter.bytes()});
            m_kernel.parameterBytes = offset + parameter.bytes();
        }
        for (size_t axis = 0; axis < std::min<size_t>(entry.clusterSize.size(), 3); ++axis)
            m_kernel.clusterSize.at(axis) = static_cast<uint32_t>(entry.clusterSize[axis]);
        addBody(entry, std::move(parameters));
        m_kernel.code.push_back({.run = leave, .line = entry.body.back().line});

        m_kernel.dynamicSharedStart = alignedUp(m_sharedEnd, m_dynamicAlignment);
        if (m_dynamic)
            fillAddress(*m_dynamic, m_kernel.dynamicSharedStart);
        m_kernel.localBytes = alignedUp(m_kernel.localBytes, 16);
        return std::move(m_kernel);
    }

    Symbol find(std::string_view name) override
    {
        const size_t digits = name.find_last_not_of("0123456789") + 1;
        // NOLINTNEXTLINE(modernize-loop-convert): Clang 16 cannot compile the views of GCC 12
        for (auto scope = m_frame->scopes.rbegin(); scope != m_frame->scopes.rend(); ++scope) {
            if (const auto found = scope->symbols.find(name); found != scope->symbols.end())
                return found->second;
            if (const auto family = scope->families.find(name.substr(0, digits));
                family != scope->families.end() && digits < name.size())
                return scope->symbols[name] = place(*family->second);
        }
        if (const auto found = m_outside.find(name); found != m_outside.end())
            return found->second;
        if (const auto special = specialNamed(name)) {
            m_kernel.presets.push_back({m_kernel.slots, special->first, special->second});
            return m_outside[name] = {Space::Register, {m_kernel.slots++, false}};
        }
        if (name == "%envreg1" || name == "%envreg2")
            return {Space::Global, {}, m_module.addressOf(Module::gridBarrier) >> (name.back() == '1' ? 32 : 0)};
        if (const uint64_t address = m_module.addressOf(name))
            return {Space::Global, {}, address};
        const auto& variables = m_module.syntax().variables;
        const auto variable = std::ranges::find(variables, name, &Variable::name);
        if (variable == variables.end() || variable->space != Space::Shared)
            throw Unmodelled(std::string(name));
        return m_outside[name] = place(*variable);
    }

    Operand constant(uint64_t bits, bool isWide) override
    {
        const auto [entry, isNew] =
            m_constants.try_emplace({isWide ? bits : static_cast<uint32_t>(bits), isWide}, m_kernel.constants.size());
        if (isNew) {
            m_kernel.constants.resize(m_kernel.constants.size() + (isWide ? 2 : 1));
            fill(entry->second, bits, isWide);
        }
        return {entry->second, true, isWide};
    }

    Operand scratch() override { return {std::exchange(m_kernel.slots, m_kernel.slots + 2), false}; }
    void noteOrderSensitive() override { m_kernel.isOrderSensitive = true; }

    void noteWrite(Space space, size_t elementBytes, size_t elements) override
    {
        if (space <= Space::Global)
            m_kernel.globalGranuleShift =
                std::min(m_kernel.globalGranuleShift, std::countr_zero(elementBytes * elements));
        // Shared memory also keeps what each element rests on.
        if (space == Space::Generic || space == Space::Shared)
            m_kernel.sharedGranuleShift = std::min(m_kernel.sharedGranuleShift, std::countr_zero(elementBytes));
    }

private:
    struct Scope {
        std::unordered_map<std::string_view, Symbol> symbols;
        std::unordered_map<std::string_view, const Variable*> families;
        std::unordered_map<std::string_view, size_t> labels;
        std::unordered_map<std::string_view, const Statement*> tables;
        std::vector<std::pair<size_t, std::string_view>>
            jumps; ///< Whose labels may come later, or be in an outer scope.
    };
    struct Frame {
        std::vector<Scope> scopes;
        std::vector<size_t> returns{};
    };

    void fill(size_t slot, uint64_t bits, bool isWide)
    {
        for (size_t word = 0; word < (isWide ? 2 : 1) * size_t{warpSize}; ++word)
            m_kernel.constants[slot + word / warpSize].words.at(word % warpSize) =
                static_cast<uint32_t>(bits >> (isWide ? word % 2 * 32 : 0));
    }

    /// A shared variable's address is a narrow constant and then a wide one, since the dynamic one is known only last.
    void fillAddress(uint32_t slot, uint64_t address)
    {
        fill(slot, address, false);
        fill(slot + 1, address, true);
    }

    uint32_t addAddress(uint64_t address)
    {
        const auto slot = static_cast<uint32_t>(m_kernel.constants.size());
        m_kernel.constants.resize(slot + 3);
        fillAddress(slot, address);
        return slot;
    }

    Symbol place(const Variable& variable)
    {
        if (variable.space == Space::Register) {
            const bool isWide = variable.elementBytes == 8;
            return {Space::Register,
                    {std::exchange(m_kernel.slots, m_kernel.slots + (isWide ? 2 : 1)), false, isWide,
                     variable.type == "pred"}};
        }
        if (variable.space == Space::Shared && variable.elements == 0) {
            m_dynamicAlignment = std::max(m_dynamicAlignment, variable.alignment);
            m_dynamic = m_dynamic ? *m_dynamic : addAddress(0);
            return {Space::Shared, {*m_dynamic}};
        }
        uint64_t& end = variable.space == Space::Shared ? m_sharedEnd : m_kernel.localBytes;
        const uint64_t address = alignedUp(end, variable.alignment);
        end = address + variable.bytes();
        return variable.space == Space::Shared ? Symbol{Space::Shared, {addAddress(address)}, address}
                                               : Symbol{Space::Local, {}, address};
    }

    void declare(const Statement& statement)
    {
        Scope& scope = m_frame->scopes.back();
        for (const Variable& variable : statement.variables) {
            // Each call of a function has the same shared variables.
            const auto known = m_statics.find(&variable);
            const bool isOdd =
                variable.space == Space::Global
                || (variable.space == Space::Register && (variable.elements != 1 || variable.elementBytes > 8));
            if (isOdd) // whatever names it is not modelled
                continue;
            if (variable.familySize > 0)
                scope.families[variable.name] = &variable;
            else
                scope.symbols[variable.name] = known != m_statics.end() ? known->second : place(variable);
            if (variable.space == Space::Shared && variable.familySize == 0)
                m_statics[&variable] = scope.symbols[variable.name];
        }
    }

    void closeScope()
    {
        const Scope scope = std::move(m_frame->scopes.back());
        m_frame->scopes.pop_back();
        for (const auto& [name, symbol] : scope.symbols) {
            if (symbol.space == Space::Register && m_callers.size() == 1 && m_frame->scopes.size() == 1)
                m_kernel.registers.emplace_back(name, symbol.operand);
        }
        for (const auto& [index, label] : scope.jumps) {
            if (const auto found = scope.labels.find(label); found != scope.labels.end())
                m_kernel.code[index].offset = found->second;
            else if (m_frame->scopes.size() > 1)
                m_frame->scopes.back().jumps.emplace_back(index, label);
            else
                throw Unmodelled("the PTX has no label " + std::string(label));
        }
    }

    void addJump(Instruction instruction, std::string_view label)
    {
        m_frame->scopes.back().jumps.emplace_back(m_kernel.code.size(), label);
        m_kernel.code.push_back(std::move(instruction));
    }

    void addTable(Decoder& decoder)
    {
        const auto scope = std::find_if(m_frame->scopes.rbegin(), m_frame->scopes.rend(),
                                        [&](const Scope& each) { return each.tables.contains(decoder.term(1).name); });
        decoder.require(decoder.take("idx") && scope != m_frame->scopes.rend() && !decoder.instruction.isGuarded);
        const Statement& table = *scope->tables.at(decoder.term(1).name);
        decoder.source(decoder.term(0), b32);
        decoder.instruction.offset = table.operands.size();
        m_kernel.code.push_back(decoder.finish(jumpByIndex));
        m_statements += table.operands.size();
        for (const Term& label : table.operands)
            addJump({.run = jump, .line = table.line}, label.name);
    }

    void addCall(Decoder& decoder)
    {
        const size_t nameAt = decoder.term(0).form == Term::Form::List ? 1 : 0;
        const std::vector<Term> none;
        const std::vector<Term>& results = nameAt == 1 ? decoder.term(0).parts : none;
        const std::vector<Term>& arguments =
            decoder.operandCount() > nameAt + 1 ? decoder.term(nameAt + 1).parts : none;
        const std::string_view name = decoder.term(nameAt).name;
        const auto& functions = m_module.syntax().functions;
        const auto callee = std::ranges::find_if(
            functions, [name](const Function& each) { return each.name == name && each.hasBody && !each.isEntry; });
        if (callee == functions.end()) {
            for (size_t index = 0; index < std::min(arguments.size(), decoder.instruction.options.size()); ++index)
                decoder.instruction.options.at(index) = static_cast<int64_t>(find(arguments[index].name).address);
            return m_kernel.code.push_back(decoder.finish(systemCall(name)));
        }
        decoder.require(m_callers.size() < deepestCall && std::ranges::count(m_callers, &*callee) == 0
                        && results.size() == callee->results.size() && arguments.size() == callee->parameters.size());
        // The callee's parameters are the very variables that the caller fills for this call.
        Scope parameters;
        for (const auto& [formal, actual] :
             {std::pair{&callee->results, &results}, {&callee->parameters, &arguments}}) {
            for (size_t index = 0; index < actual->size(); ++index)
                decoder.require((parameters.symbols[(*formal)[index].name] = find((*actual)[index].name)).space
                                == Space::Local);
        }
        Instruction skip = decoder.finish(jump);
        skip.guard.isNegated = !skip.guard.isNegated;
        const size_t skipAt = m_kernel.code.size();
        if (skip.isGuarded)
            m_kernel.code.push_back(skip);
        addBody(*callee, std::move(parameters));
        if (skip.isGuarded)
            m_kernel.code[skipAt].offset = m_kernel.code.size();
    }

    /// Returns false if it is no instruction of control.
    bool addControl(const Statement& statement)
    {
        Decoder decoder(statement, *this);
        decoder.take("uni");
        if (decoder.opcode() == "bra") {
            const std::string_view label = decoder.term(0).name;
            addJump(decoder.finish(jump), label);
        } else if (decoder.opcode() == "ret" && m_callers.size() > 1) {
            m_kernel.code.push_back(decoder.finish(jump));
            m_frame->returns.push_back(m_kernel.code.size() - 1);
        } else if (decoder.opcode() == "ret" || decoder.opcode() == "exit" || decoder.opcode() == "trap") {
            m_kernel.code.push_back(decoder.finish(decoder.opcode() == "trap" ? trap : leave));
        } else if (decoder.opcode() == "brx") {
            addTable(decoder);
        } else if (decoder.opcode() == "call") {
            addCall(decoder);
        } else {
            return false;
        }
        return true;
    }

    void addInstruction(const Statement& statement)
    {
        const size_t before = m_kernel.code.size();
        try {
            if (!addControl(statement))
                m_kernel.code.push_back(decode(statement, *this));
        } catch (const Unmodelled&) {
            if (m_kernel.code.size() != before) // inside a function that it calls
                throw;
            m_kernel.code.push_back(unmodelled(statement));
        }
    }

    void addBody(const Function& function, Scope parameters)
    {
        Frame frame{{std::move(parameters)}};
        Frame* const caller = std::exchange(m_frame, &frame);
        m_callers.push_back(&function);
        // It tells `addInstruction` that a call has begun.
        m_kernel.code.push_back({.run = [](Warp&, const Instruction&, Mask) {}, .line = function.body.front().line});
        for (const Statement& statement : function.body) {
            if (++m_statements > mostStatements)
                throw Unmodelled("the kernel is too long once its calls are inlined");
            switch (statement.form) {
            case Statement::Form::Open:
                frame.scopes.emplace_back();
                break;
            case Statement::Form::Close:
                closeScope();
                break;
            case Statement::Form::Declaration:
                declare(statement);
                break;
            case Statement::Form::Instruction:
                addInstruction(statement);
                break;
            case Statement::Form::Label:
                frame.scopes.back().labels[statement.text] = m_kernel.code.size();
                if (!statement.operands.empty())
                    frame.scopes.back().tables[statement.text] = &statement;
            }
        }
        for (const size_t index : frame.returns)
            m_kernel.code[index].offset = m_kernel.code.size();
        m_callers.pop_back();
        m_frame = caller;
    }

    const Module& m_module;
    Kernel m_kernel;
    Frame* m_frame = nullptr;
    std::vector<const Function*> m_callers;
    size_t m_statements = 0;
    std::unordered_map<std::string_view, Symbol> m_outside; ///< Special registers, and the module's shared variables.
    std::map<const Variable*, Symbol> m_statics;
    std::map<std::pair<uint64_t, bool>, uint32_t> m_constants;
    uint64_t m_sharedEnd = sharedStart;
    uint64_t m_dynamicAlignment = 16;
    std::optional<uint32_t> m_dynamic;
};

} // namespace

Kernel buildKernel(const Module& module, const Function& entry)
{
    return KernelBuilder(module).build(entry);
}

} // namespace tilescope::simulator
