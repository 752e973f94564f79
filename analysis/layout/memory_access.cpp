#include "analysis/layout/memory_access.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"
#include "analysis/layout/instances.h"
#include "analysis/layout/tile.h"

#include <QRegularExpression>

#include <set>

namespace tilescope {
namespace {

constexpr int lanes = std::tuple_size_v<LaneAddresses>;
constexpr int sectorBytes = 32;
constexpr int widestAccess = 16;
constexpr qint64 iterationsTried = 8;
constexpr qint64 threadsTried = 1024;

/// The distinct units of `unit` bytes that some lanes touch.
std::vector<qint64> unitsOf(std::span<const std::optional<qint64>> addresses, int bytes, int unit)
{
    std::vector<qint64> units;
    for (const std::optional<qint64>& address : addresses) {
        for (qint64 each = address.value_or(0) / unit; address && each <= (*address + bytes - 1) / unit; ++each)
            units.push_back(each);
    }
    std::ranges::sort(units);
    units.erase(std::unique(units.begin(), units.end()), units.end());
    return units;
}

/// Follows one access through a few iterations of its loops, and through each warp that takes part.
class Measurement {
public:
    Measurement(const Program& program, const Program::Operation& operation, const Program::Access& access)
        : m_block(knownSizes(program.block)), m_instances(loopsAround(program, operation.control))
    {
        for (const int control : program.around(operation.control)) {
            if (!program.controls[control].isLoop())
                m_guards.push_back(m_instances.use(program.controls[control].condition));
        }
        for (const Formula& guard : access.guards)
            m_guards.push_back(m_instances.use(guard));
        m_index = m_instances.use(access.start);
        for (const QString& name : m_instances.variables().filter("Idx."))
            m_instances.pin(name);
    }

    /// Returns whether any warp could be followed.
    bool run(int elementBits, int lanesUsed, MemoryAccess& result) const
    {
        const qint64 threads = m_block.size() == 3 ? m_block[0] * m_block[1] * m_block[2] : 0;
        bool isKnown = false;
        const auto visit = [&](Point at) {
            std::vector<qint64> point(at.begin(), at.end());
            for (qint64 first = 0; first < std::min(threads, threadsTried); first += lanes) {
                LaneAddresses addresses;
                for (int lane = 0; lane < std::min<qint64>(lanesUsed, threads - first); ++lane) {
                    if (!place(first + lane, point))
                        continue;
                    const auto index = m_index.front().at(point);
                    if (!index)
                        return true;
                    if (*index >= 0)
                        addresses.at(lane) = *index * elementBits / 8;
                }
                isKnown = add(addresses, result) || isKnown;
            }
            return false;
        };
        return !m_instances.any(visit, iterationsTried) && isKnown;
    }

private:
    /// Conditions are judged lane by lane, so the search leaves them out.
    static Instances loopsAround(const Program& program, int control)
    {
        Program loops{0, program.grid, program.block};
        for (const int index : program.around(control)) {
            Program::Control loop = program.controls[index];
            loop.parent = static_cast<int>(loops.controls.size()) - 1;
            if (loop.isLoop())
                loops.controls.push_back(std::move(loop));
        }
        return {loops, static_cast<int>(loops.controls.size()) - 1, {}, Instances::Unknown::Holds};
    }

    /// Puts a thread into the point, and says whether it takes part.
    bool place(qint64 thread, std::vector<qint64>& point) const
    {
        const auto x = static_cast<size_t>(m_instances.variables().indexOf("threadIdx.x"));
        point[x] = thread % m_block[0];
        point[x + 1] = thread / m_block[0] % m_block[1];
        point[x + 2] = thread / m_block[0] / m_block[1];
        return std::ranges::none_of(m_guards, [&](const CompiledFormula& guard) { return guard.at(point) == 0; });
    }

    static bool add(const LaneAddresses& addresses, MemoryAccess& result)
    {
        if (std::ranges::none_of(addresses, [](const auto& address) { return address.has_value(); }))
            return false;
        if (result.scope == MemoryScope::Shared) {
            result.conflictDegree = std::max(result.conflictDegree, bankConflictDegree(addresses, result.bytes));
            for (int width = 2 * result.bytes; result.conflictDegree > 1 && width <= widestAccess; width *= 2) {
                LaneAddresses merged = addresses;
                for (std::optional<qint64>& address : merged)
                    address = address ? std::optional(*address / width * width) : std::nullopt;
                result.mergedDegrees[width] = std::max(result.mergedDegrees[width], bankConflictDegree(merged, width));
            }
        } else if (const auto [touched, fewest] = sectorsOf(addresses, result.bytes);
                   result.sectors == 0 || touched * result.fewestSectors > result.sectors * fewest) {
            result.sectors = touched;
            result.fewestSectors = fewest;
        }
        return true;
    }

    std::vector<qint64> m_block;
    Instances m_instances;
    std::vector<CompiledFormula> m_guards;
    std::vector<CompiledFormula> m_index;
};

} // namespace

int bankConflictDegree(const LaneAddresses& addresses, int bytes)
{
    const auto together = static_cast<size_t>(lanes / std::clamp(bytes / bankBytes, 1, 4));
    int degree = 1;
    for (size_t first = 0; first < addresses.size(); first += together) {
        std::array<int, sharedBanks> words{};
        for (const qint64 word : unitsOf(std::span(addresses).subspan(first, together), bytes, bankBytes))
            degree = std::max(degree, ++words.at(word % sharedBanks));
    }
    return degree;
}

Sectors sectorsOf(const LaneAddresses& addresses, int bytes)
{
    const std::vector<qint64> used = unitsOf(addresses, bytes, bytes);
    const auto touched = static_cast<int>(unitsOf(addresses, bytes, sectorBytes).size());
    const bool isOneRun = used.empty() || used.back() - used.front() < std::ssize(used);
    return {touched,
            isOneRun ? touched : std::min(touched, static_cast<int>(ceilDiv(std::ssize(used) * bytes, sectorBytes)))};
}

std::vector<MemoryAccess> measureAccesses(const Program& lowered, const PointerWidth& pointerWidth)
{
    // A pipelined loop and its prologue and epilogue repeat one statement many times over.
    constexpr int copiesTried = 3;
    std::vector<MemoryAccess> results;
    std::map<std::tuple<int, int, bool, int>, std::pair<size_t, int>> seen;
    for (const Program::Operation& operation : lowered.operations) {
        for (const Program::Access& access : operation.accesses) {
            const Program::Buffer& buffer = lowered.bufferOf(access);
            const int elementBits = dtypeBits(buffer.dtype).value_or(0);
            const bool isPointer = access.form == Program::Access::Form::Pointer;
            const auto [bytes, lanesUsed] =
                isPointer ? pointerWidth(access, elementBits) : std::pair{(access.bits + 7) / 8, lanes};
            const bool isDense = isPointer
                                 || (access.extent.size() == 1 && elementBits > 0
                                     && access.extent[0].constant() == access.bits / elementBits);
            if (bytes == 0 || !isDense || access.start.size() != 1 || elementBits == 0
                || (buffer.scope != MemoryScope::Shared && buffer.scope != MemoryScope::Global))
                continue;

            const std::tuple key{operation.site, buffer.storage, access.writes, bytes};
            const auto earlier = seen.find(key);
            if (earlier != seen.end() && ++earlier->second.second > copiesTried)
                continue;
            MemoryAccess result = earlier != seen.end()
                                      ? results[earlier->second.first]
                                      : MemoryAccess{operation.site, buffer.name, buffer.scope, access.writes, bytes};
            if (!Measurement(lowered, operation, access).run(elementBits, lanesUsed, result))
                continue;
            const size_t index = seen.try_emplace(key, results.size(), 1).first->second.first;
            results.resize(std::max(results.size(), index + 1));
            results[index] = result;
        }
    }
    return results;
}

void adoptWidths(std::vector<MemoryAccess>& accesses, const Listing& sass)
{
    static const QRegularExpression modifier(R"(\.[US]?(8|16|64|128)\b)");
    std::map<std::pair<int, bool>, std::set<int>> widths;
    const QByteArrayList lines = sass.text.split('\n');
    for (size_t i = 0; i < sass.opcodes.size(); ++i) {
        if (sass.opcodes[i] != "LDS" && sass.opcodes[i] != "STS")
            continue;
        const int bits = modifier.match(QString::fromLatin1(lines[static_cast<qsizetype>(i)])).captured(1).toInt();
        widths[{sass.sites[i], sass.opcodes[i] == "STS"}].insert(bits > 0 ? bits / 8 : bankBytes);
    }
    const std::vector<MemoryAccess> before = std::exchange(accesses, {});
    for (MemoryAccess access : before) {
        const std::set<int>& found = widths[{access.site, access.isStore}];
        const auto isNeighbour = [&access](const MemoryAccess& other) {
            return other.scope == MemoryScope::Shared && other.site == access.site && other.isStore == access.isStore;
        };
        const auto wider = found.upper_bound(access.bytes);
        if (access.scope == MemoryScope::Shared && wider != found.end()) {
            const int degree = access.mergedDegrees.value(*wider, access.conflictDegree);
            const auto explainsWider = [&](const MemoryAccess& other) {
                return isNeighbour(other) && other.bytes == *wider;
            };
            if (!found.contains(access.bytes)) {
                access.bytes = *wider;
                access.conflictDegree = degree;
            } else if (degree != access.conflictDegree && std::ranges::count_if(before, isNeighbour) > 1
                       && std::ranges::none_of(before, explainsWider)) {
                continue; // some buffer's on this line are merged, and nothing says whose
            }
        }
        accesses.push_back(std::move(access));
    }
}

} // namespace tilescope
