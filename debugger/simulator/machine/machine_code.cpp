#include "debugger/simulator/machine/machine_code.h"

#include <algorithm>
#include <map>
#include <utility>

namespace tilescope::simulator {
namespace {

using Role = Instruction::Role;

constexpr uint32_t widestMerge = 16;
constexpr int longestChain = 8;

std::string_view opcodeOf(const Instruction& instruction)
{
    return instruction.text.substr(0, instruction.text.find_first_of(". \t\r\n"));
}

bool isAmong(std::string_view opcode, std::initializer_list<std::string_view> opcodes)
{
    return std::ranges::count(opcodes, opcode) > 0;
}

/// What holds of the registers wherever the kernel stands.
class Registers {
public:
    explicit Registers(const Kernel& kernel)
        : m_kernel(kernel), m_makers(kernel.slots), m_isRead(kernel.slots), m_alignments(kernel.slots, 1)
    {
        for (const Instruction& instruction : kernel.code) {
            for (size_t index = 0; index < instruction.operands.size(); ++index) {
                const Operand operand = instruction.operands[index];
                if (index < instruction.results) {
                    m_makers[operand.slot].push_back(&instruction);
                    m_alignments[operand.slot] = widestMerge;
                } else if (!operand.isConstant) {
                    m_isRead[operand.slot] = true;
                }
            }
        }
        for (bool hasShrunk = true; std::exchange(hasShrunk, false);) {
            for (const Instruction& instruction : kernel.code) {
                for (size_t index = 0; index < instruction.results; ++index) {
                    uint32_t& known = m_alignments[instruction.operands[index].slot];
                    const uint32_t found = known == 1 ? 1 : std::min(known, alignmentFrom(instruction));
                    hasShrunk = std::exchange(known, found) != found || hasShrunk;
                }
            }
        }
    }

    bool isRead(Operand result) const { return m_isRead[result.slot]; }
    uint32_t valueOf(Operand constant) const { return m_kernel.constants[constant.slot].words[0]; }
    uint32_t alignmentOf(Operand operand) const
    {
        return operand.isConstant ? 1U << std::countr_zero(valueOf(operand) | widestMerge) : m_alignments[operand.slot];
    }

    /// As a register and what is added to it. With no register, it is constant.
    std::pair<const Operand*, uint32_t> split(const Operand& operand, int depth = 0) const
    {
        if (operand.isConstant)
            return {nullptr, valueOf(operand)};
        const Instruction* maker = depth < longestChain ? onlyMakerOf(operand) : nullptr;
        const bool adds = maker && maker->role == Role::Add && maker->operands.size() == 3;
        if (adds || (maker && opcodeOf(*maker) == "mov" && maker->operands.size() == 2)) {
            const auto [left, first] = split(maker->operands[1], depth + 1);
            const auto [right, second] = adds ? split(maker->operands[2], depth + 1) : decltype(split(operand))();
            const Operand* base = left ? left : right;
            if ((!left || !right) && (!base || m_makers[base->slot].size() <= 1))
                return {base, first + second};
        }
        return {&operand, 0};
    }

private:
    const Instruction* onlyMakerOf(Operand operand) const
    {
        const std::vector<const Instruction*>& makers = m_makers[operand.slot];
        return makers.size() == 1 && !makers.front()->isGuarded ? makers.front() : nullptr;
    }

    uint32_t alignmentFrom(const Instruction& instruction) const
    {
        const std::string_view opcode = opcodeOf(instruction);
        const auto& operands = instruction.operands;
        const auto of = [&](size_t index) { return index < operands.size() ? alignmentOf(operands[index]) : 1; };
        if (instruction.results != 1 || instruction.sourceType.isFloat()
            || (instruction.type.isFloat() && opcode != "mov")
            || instruction.text.find(".hi") != std::string_view::npos)
            return 1;
        if (isAmong(opcode, {"mov", "cvt", "cvta", "neg"}))
            return of(1);
        if (isAmong(opcode, {"add", "sub", "or", "xor", "selp", "min", "max"}))
            return std::min(of(1), of(2));
        if (opcode == "shl" && operands.size() == 3)
            return of(1) << (operands[2].isConstant ? std::min(valueOf(operands[2]), 4U) : 0);
        return opcode == "and"   ? std::max(of(1), of(2))
               : opcode == "mul" ? of(1) * of(2)
               : opcode == "mad" ? std::min(of(1) * of(2), of(3))
                                 : 1;
    }

    const Kernel& m_kernel;
    std::vector<std::vector<const Instruction*>> m_makers;
    std::vector<bool> m_isRead;
    std::vector<uint32_t> m_alignments; ///< A power of two that divides it, up to `widestMerge`.
};

/// Accesses to one aligned run of bytes, with nothing between them that keeps them apart.
class Neighbours {
public:
    struct Member {
        size_t instruction;
        uint32_t start; ///< In the run.
        uint32_t bytes;
        uint32_t elementBytes;
    };

    void add(const Member& member) { m_members.push_back(member); }

    /// Three words of four are loaded as four. A merged access has four elements at most.
    void merge(uint32_t start, uint32_t bytes, bool isStore, std::vector<MachineAccess>& accesses) const
    {
        std::vector<size_t> inside;
        uint32_t covered = 0;
        bool fits = true;
        for (const Member& member : m_members) {
            if (member.start >= start && member.start + member.bytes <= start + bytes) {
                inside.push_back(member.instruction);
                covered |= ((1U << member.bytes) - 1) << member.start;
                fits = fits && bytes <= 4 * member.elementBytes;
            }
        }
        if (inside.size() < 2)
            return;
        if (fits && std::cmp_greater_equal(std::popcount(covered), !isStore && bytes == widestMerge ? 12 : bytes)) {
            for (const size_t index : inside)
                accesses[index] = {static_cast<uint8_t>(bytes), index != inside.front()};
        } else if (bytes > 4) {
            merge(start, bytes / 2, isStore, accesses);
            merge(start + bytes / 2, bytes / 2, isStore, accesses);
        }
    }

private:
    std::vector<Member> m_members;
};

class Merger {
public:
    Merger(const Registers& registers, std::vector<MachineAccess>& accesses)
        : m_registers(registers), m_accesses(accesses)
    {
    }

    void take(size_t index, const Instruction& instruction)
    {
        const std::string_view opcode = opcodeOf(instruction);
        const bool isAccess = isAmong(opcode, {"ld", "st"});
        const bool isPlain = isAccess && instruction.space == Space::Shared && !instruction.isGuarded
                             && (instruction.text.starts_with(std::string(opcode) + ".shared"));
        const bool mayBeShared = instruction.space == Space::Shared || instruction.space == Space::Generic;
        if (isPlain)
            add(index, instruction, opcode == "st");
        else if ((mayBeShared && (isAmong(opcode, {"st", "atom", "red", "stmatrix"})))
                 || (mayBeShared && m_areStores && isAmong(opcode, {"ld", "ldmatrix"}))
                 || isAmong(opcode,
                            {"bra", "brx", "call", "ret", "bar", "barrier", "mbarrier", "fence", "membar", "cp"}))
            close();
        for (size_t result = 0; result < instruction.results; ++result) {
            const uint32_t slot = instruction.operands[result].slot;
            if (const auto open = m_open.lower_bound({slot, 0, 0}); open != m_open.end() && open->first[0] == slot)
                close();
        }
    }

    void close()
    {
        for (const auto& [run, neighbours] : std::exchange(m_open, {}))
            neighbours.merge(0, run[2], m_areStores, m_accesses);
    }

private:
    void add(size_t index, const Instruction& instruction, bool isStore)
    {
        const auto [base, added] = m_registers.split(instruction.operands[instruction.address]);
        const uint32_t offset = added + static_cast<uint32_t>(instruction.offset);
        const uint32_t runBytes = base ? m_registers.alignmentOf(*base) : widestMerge;
        const auto elementBytes = static_cast<uint32_t>(instruction.type.bits / 8);
        const auto bytes = elementBytes * static_cast<uint32_t>(instruction.operands.size() - 1);
        const std::array run{base ? base->slot : UINT32_MAX, offset / runBytes, runBytes};
        // Stores are merged only if they follow each other.
        if (isStore != m_areStores || (isStore && !m_open.contains(run)))
            close();
        m_areStores = isStore;
        if (elementBytes >= (isStore ? 2 : 4) && offset % runBytes + bytes <= runBytes)
            m_open[run].add({index, offset % runBytes, bytes, elementBytes});
    }

    const Registers& m_registers;
    std::vector<MachineAccess>& m_accesses;
    /// By the base's slot, the run's number and its bytes.
    std::map<std::array<uint32_t, 3>, Neighbours> m_open;
    bool m_areStores = false;
};

} // namespace

std::vector<MachineAccess> machineAccessesOf(const Kernel& kernel)
{
    std::vector<MachineAccess> accesses(kernel.code.size());
    std::vector<bool> isTarget(kernel.code.size() + 1);
    bool hasShared = false;
    for (size_t index = 0; const Instruction& instruction : kernel.code) {
        const bool isAccess = instruction.role == Role::Load || instruction.role == Role::Write;
        hasShared = hasShared || (isAccess && instruction.space == Space::Shared);
        accesses[index++].isGone = instruction.text.starts_with("ld.const");
        if (instruction.text.starts_with("bra"))
            isTarget.at(instruction.offset) = true;
    }
    if (!hasShared)
        return accesses;

    const Registers registers(kernel);
    Merger merger(registers, accesses);
    for (size_t index = 0; index < kernel.code.size(); ++index) {
        const Instruction& instruction = kernel.code[index];
        if (isTarget[index])
            merger.close();
        if (instruction.operands.empty() && isAmong(opcodeOf(instruction), {"ld", "st", "atom", "red"}))
            continue; // it is not modelled
        merger.take(index, instruction);
        if (isAmong(opcodeOf(instruction), {"atom", "red"}) && instruction.text.find(".add") != std::string_view::npos)
            accesses[index].countsLanes =
                !instruction.type.isFloat() && instruction.type.bits == 32
                && registers.split(instruction.operands.back()) == std::pair<const Operand*, uint32_t>(nullptr, 1)
                && (instruction.results == 0 || !registers.isRead(instruction.operands.front()));
    }
    merger.close();
    return accesses;
}

} // namespace tilescope::simulator
