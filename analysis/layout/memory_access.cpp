#include "analysis/layout/memory_access.h"

#include "analysis/base/dtype.h"
#include "analysis/layout/instances.h"
#include "analysis/layout/tile.h"
#include "analysis/requests/requests.h"

#include <QRegularExpression>

#include <set>

namespace tilescope {
namespace {

constexpr int lanes = std::tuple_size_v<LaneAddresses>;
constexpr int widestAccess = 16;
constexpr qint64 iterationsTried = 8;
constexpr qint64 threadsTried = 1024;

requests::Request requestOf(const LaneAddresses& addresses, int bytes)
{
    requests::Request request{{}, 0, static_cast<uint32_t>(bytes)};
    for (size_t lane = 0; lane < addresses.size(); ++lane) {
        request.addresses.at(lane) = static_cast<uint64_t>(addresses.at(lane).value_or(0));
        request.lanes |= addresses.at(lane) ? 1U << lane : 0;
    }
    return request;
}

/// Follows one access through a few iterations of its loops, and through each warp that takes part.
class Measurement {
public:
    Measurement(const Program& program, const Program::Operation& operation, const Program::Access& access,
                PointerUse use)
        : m_use(use), m_block(knownSizes(program.block)), m_instances(loopsAround(program, operation.control))
    {
        for (const int control : program.around(operation.control)) {
            if (!program.controls[control].isLoop())
                m_guards.push_back(m_instances.use(program.controls[control].condition));
        }
        for (const Formula& guard : access.guards)
            m_guards.push_back(m_instances.use(guard));
        const auto addSide = [&](const Program::Access& side) {
            m_sides.emplace_back(m_instances.use(side.start.front()),
                                 dtypeBits(program.bufferOf(side).dtype).value_or(0));
        };
        addSide(access);
        for (const Program::Access& other : operation.accesses) {
            if (use.form == PointerUse::Form::Copy && &other != &access && other.via == access.via
                && other.start.size() == 1)
                addSide(other);
        }
        for (const QString& name : m_instances.variables().filter("Idx."))
            m_instances.pin(name);
    }

    /// Returns whether any warp could be followed.
    bool run(MemoryAccess& result) const
    {
        if (m_sides.size() != (m_use.form == PointerUse::Form::Copy ? 2 : 1))
            return false;
        const qint64 threads = m_block.size() == 3 ? m_block[0] * m_block[1] * m_block[2] : 0;
        bool isKnown = false;
        const auto visit = [&](Point at) {
            std::vector<qint64> point(at.begin(), at.end());
            for (qint64 first = 0; first < std::min(threads, threadsTried); first += lanes) {
                std::array<LaneAddresses, 2> addresses;
                for (int lane = 0; lane < std::min<qint64>(m_use.lanes, threads - first); ++lane) {
                    if (!place(first + lane, point))
                        continue;
                    for (size_t side = 0; side < m_sides.size(); ++side) {
                        const auto index = m_sides[side].first.at(point);
                        if (!index)
                            return true;
                        if (*index >= 0)
                            addresses.at(side).at(lane) = *index * m_sides[side].second / 8;
                    }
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

    bool add(const std::array<LaneAddresses, 2>& sides, MemoryAccess& result) const
    {
        const LaneAddresses& addresses = sides[0];
        if (std::ranges::none_of(addresses, [](const auto& address) { return address.has_value(); }))
            return false;
        const bool isShared = result.scope == MemoryScope::Shared;
        const bool isLoad = !result.isStore && m_use.form == PointerUse::Form::Plain;
        if (m_use.form == PointerUse::Form::Copy) {
            const auto costOf =
                result.bytes == widestAccess ? requests::costOfUncachedCopy : requests::costOfCachedCopy;
            const auto [sectors, wavefronts] = costOf(requestOf(sides[isShared ? 1 : 0], result.bytes),
                                                      requestOf(sides[isShared ? 0 : 1], result.bytes));
            if (isShared)
                result.conflictDegree = std::max(result.conflictDegree, static_cast<int>(wavefronts.degree()));
            else
                addSectors({static_cast<int>(sectors.needed), static_cast<int>(sectors.ideal)}, result);
        } else if (isShared) {
            result.conflictDegree =
                std::max(result.conflictDegree, bankConflictDegree(addresses, result.bytes, isLoad));
            for (int width = 2 * result.bytes; result.conflictDegree > 1 && width <= widestAccess; width *= 2) {
                LaneAddresses merged = addresses;
                for (std::optional<qint64>& address : merged)
                    address = address ? std::optional(*address / width * width) : std::nullopt;
                result.mergedDegrees[width] =
                    std::max(result.mergedDegrees[width], bankConflictDegree(merged, width, isLoad));
            }
        } else {
            addSectors(sectorsOf(addresses, result.bytes), result);
        }
        return true;
    }

    static void addSectors(Sectors sectors, MemoryAccess& result)
    {
        if (result.sectors == 0 || sectors.touched * result.fewestSectors > result.sectors * sectors.fewest) {
            result.sectors = sectors.touched;
            result.fewestSectors = sectors.fewest;
        }
    }

    PointerUse m_use;
    std::vector<qint64> m_block;
    Instances m_instances;
    std::vector<CompiledFormula> m_guards;
    /// The index and the bits of an element: of the access, and for a copy then of its other end.
    std::vector<std::pair<CompiledFormula, int>> m_sides;
};

} // namespace

int bankConflictDegree(const LaneAddresses& addresses, int bytes, bool isLoad)
{
    const requests::Request request = requestOf(addresses, bytes);
    return static_cast<int>(
        (isLoad ? requests::wavefrontsOfLoad(request) : requests::wavefrontsOfStore(request)).degree());
}

Sectors sectorsOf(const LaneAddresses& addresses, int bytes)
{
    const auto [needed, ideal] = requests::sectorsOf(requestOf(addresses, bytes));
    return {static_cast<int>(needed), static_cast<int>(ideal)};
}

std::vector<MemoryAccess> measureAccesses(const Program& lowered, const PointerReader& readPointer)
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
            const PointerUse use = isPointer ? readPointer(access, elementBits) : PointerUse{(access.bits + 7) / 8};
            const int bytes = use.bytes;
            const bool isDense = isPointer
                                 || (access.extent.size() == 1 && elementBits > 0
                                     && access.extent[0].constant() == access.bits / elementBits);
            if (!std::has_single_bit(static_cast<unsigned>(bytes)) || !isDense || access.start.size() != 1
                || elementBits == 0 || (buffer.scope != MemoryScope::Shared && buffer.scope != MemoryScope::Global))
                continue;

            const std::tuple key{operation.site, buffer.storage, access.writes, bytes};
            const auto earlier = seen.find(key);
            if (earlier != seen.end() && ++earlier->second.second > copiesTried)
                continue;
            MemoryAccess result = earlier != seen.end()
                                      ? results[earlier->second.first]
                                      : MemoryAccess{operation.site, buffer.name, buffer.scope, access.writes, bytes};
            if (!Measurement(lowered, operation, access, use).run(result))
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
