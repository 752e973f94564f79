#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"
#include "analysis/base/format.h"
#include "analysis/checks/spills.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/target/occupancy.h"

#include <QCoreApplication>
#include <QSet>

#include <numeric>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;

class BudgetCheck {
    Q_DECLARE_TR_FUNCTIONS(BudgetCheck)

public:
    BudgetCheck(const Program& program, const Architecture& architecture, const CompiledLaunch* launch,
                const std::vector<CompiledBuffer>& buffers, Findings& findings)
        : m_program(program), m_architecture(architecture), m_launch(launch), m_compiled(buffers), m_findings(findings)
    {
        findStagingLoops();
    }

    void checkShared()
    {
        const bool isExact = m_launch && m_launch->dynamicSharedBytes;
        const std::vector<Item> items = isExact ? compiledItems() : liveTogether();
        qint64 total = sum(items);
        if (isExact)
            total = *m_launch->dynamicSharedBytes + (m_launch->resources ? m_launch->resources->staticSharedBytes : 0);
        if (total <= m_architecture.sharedPerBlock || items.empty())
            return;

        const Item& largest =
            *std::ranges::max_element(items, {}, [](const Item& item) { return item.bytes * item.stages; });
        const int loop = largest.stages > 1 ? stagingLoop(largest.name) : Program::top;
        QString message =
            (isExact ? tr("Needs %1 bytes of shared memory") : tr("Needs at least %1 bytes of shared memory"))
                .arg(formatCount(total));
        message += (total == sum(items) ? " = " : tr(", for ")) + itemise(items);
        message += tr("; %1 allows %2").arg(m_architecture.name, formatCount(m_architecture.sharedPerBlock));
        const auto sameMaker = [this](const Architecture& other) {
            return other.isNvidia() == m_architecture.isNvidia() ? other.sharedPerBlock : 0;
        };
        const Architecture& roomiest = *std::ranges::max_element(architectures(), {}, sameMaker);
        if (roomiest.sharedPerBlock > m_architecture.sharedPerBlock)
            message += tr(", and %1 %2").arg(roomiest.name, formatCount(roomiest.sharedPerBlock));

        QHash<QString, int> sites;
        for (const Program::Buffer& buffer : m_program.buffers) {
            if (!sites.contains(buffer.name))
                sites.insert(buffer.name, buffer.site == 0 ? m_program.site : buffer.site);
        }
        const auto siteOf = [&](const QString& name) { return sites.value(name, m_program.site); };
        Finding finding{loop != Program::top ? m_program.controls[loop].site : siteOf(largest.name), Severity::Error,
                        codes::sharedLimit, message + '.'};
        for (const Item& item : items)
            finding.related.push_back(
                {siteOf(item.name), tr("%1 takes %2 bytes").arg(item.name, formatCount(item.bytes * item.stages))});
        if (loop != Program::top)
            finding.remedies = smallerStages(loop, items, total);
        m_findings.push_back(std::move(finding));
    }

    void checkRegisters()
    {
        const qint64 threads = elementCount(m_program.block).value_or(0);
        if (!m_architecture.isNvidia() || threads <= 0 || threads > m_architecture.threadsPerBlock)
            return;
        const Resources* resources = m_launch && m_launch->resources ? &*m_launch->resources : nullptr;
        const int limit = mostRegistersPerThread(threads, m_architecture);
        const auto products = firstProducts();
        const Program::Buffer* largest = nullptr;
        qint64 most = 0;
        for (const Program::Buffer& buffer : m_program.buffers) {
            // Until ptxas has spoken, only an accumulator is sure to be in registers all at once.
            if (const qint64 needed = registersOf(buffer, threads);
                needed > most && (resources || products.contains(&buffer))) {
                most = needed;
                largest = &buffer;
            }
        }
        auto finding =
            findSpill(m_launch, RegisterDemand{m_program.site, threads, limit, largest ? largest->name : QString(),
                                               largest ? largest->site : 0, most});
        if (!finding)
            return;
        if (const Operation* product = most > limit ? products.value(largest) : nullptr)
            finding->remedies = smallerTile(*Gemm::of(*product), most, limit);
        m_findings.push_back(std::move(*finding));
    }

private:
    struct Item {
        QString name;
        qint64 bytes = 0; ///< Of one stage.
        qint64 stages = 1;
    };

    static qint64 sum(const std::vector<Item>& items)
    {
        return std::accumulate(items.begin(), items.end(), qint64{0},
                               [](qint64 total, const Item& item) { return total + item.bytes * item.stages; });
    }

    static QString itemise(const std::vector<Item>& items)
    {
        std::map<qint64, QStringList, std::greater<>> byStages;
        for (const Item& item : items)
            byStages[item.stages].append(item.name + ' ' + formatCount(item.bytes));
        QStringList parts;
        for (const auto& [stages, names] : byStages)
            parts.append(stages > 1 ? tr("%1 stages x (%2)").arg(stages).arg(names.join(" + ")) : names.join(" + "));
        return parts.join(" + ");
    }

    /// The first pipelined loop that both loads and reads the buffer.
    int stagingLoop(const QString& name) const { return m_stagingLoops.value(name, Program::top); }

    void findStagingLoops()
    {
        QSet<std::pair<int, int>> readLater; // A buffer, and a control around a read of it.
        for (auto operation = m_program.operations.rbegin(); operation != m_program.operations.rend(); ++operation) {
            if (operation->name == "copy" && isLoad(m_program, *operation)
                && readLater.contains({operation->tile(1)->buffer, operation->control})
                && m_program.controls[operation->control].stages >= 2)
                m_stagingLoops.insert(m_program.bufferOf(*operation->tile(1)).name, operation->control);
            for (const Access& access : operation->accesses) {
                if (!access.reads || m_program.bufferOf(access).scope != MemoryScope::Shared)
                    continue;
                for (int control = operation->control; control != Program::top;
                     control = m_program.controls[control].parent)
                    readLater.insert({access.buffer, control});
            }
        }
    }

    std::vector<Item> compiledItems() const
    {
        std::vector<Item> items;
        for (const SharedAllocation& allocation : m_launch->shared) {
            const qint64 stages = stagesOf(allocation, m_compiled);
            if (allocation.offset || !allocation.isStatic)
                items.push_back({allocation.name, allocation.bytes / stages, stages});
        }
        return items;
    }

    struct Life {
        Interval operations;
        Item item;
    };

    /// A staged buffer lives through the whole of its loop.
    std::vector<Life> sharedLives() const
    {
        constexpr qint64 absurd = qint64{1} << 40;
        QHash<int, Interval> ofStorage;
        QHash<int, Interval> ofControl;
        for (qint64 i = 0; i < std::ssize(m_program.operations); ++i) {
            const Operation& operation = m_program.operations[i];
            if (m_program.isDoubtful(operation))
                continue;
            const auto extend = [i](QHash<int, Interval>& spans, int key) {
                spans.insert(key, {spans.value(key, {i, i}).low, i});
            };
            for (const Access& access : operation.accesses)
                extend(ofStorage, m_program.storageOf(access));
            for (int control = operation.control; control != Program::top; control = m_program.controls[control].parent)
                extend(ofControl, control);
        }

        std::vector<Life> lives;
        for (const Program::Buffer& buffer : m_program.buffers) {
            const auto bytes = byteCount(buffer.shape, buffer.dtype);
            if (buffer.scope != MemoryScope::Shared || &buffer != &m_program.buffers[buffer.storage] || !bytes)
                continue;
            const int loop = m_architecture.isNvidia() ? stagingLoop(buffer.name) : Program::top;
            if (!ofStorage.contains(buffer.storage) && !ofControl.contains(loop))
                continue;
            const Interval used = ofStorage.value(buffer.storage, ofControl.value(loop));
            const Interval staged = ofControl.value(loop, used);
            const Program::Control* control = loop == Program::top ? nullptr : &m_program.controls[loop];
            const qint64 stages = control && !control->isIrregular
                                      ? std::clamp<qint64>(control->extent.constant().value_or(control->stages), 1,
                                                           std::min(control->stages, 1024))
                                      : 1;
            lives.push_back({{std::min(used.low, staged.low), std::max(used.high, staged.high)},
                             {buffer.name, std::min(*bytes, absurd), stages}});
        }
        return lives;
    }

    /// TileLang lets buffers share memory if their lives do not overlap, so only those alive at once are a bound.
    std::vector<Item> liveTogether() const
    {
        const std::vector<Life> lives = sharedLives();
        std::vector<qint64> bytesAt(m_program.operations.size() + 1);
        for (const auto& [operations, item] : lives) {
            bytesAt[operations.low] += item.bytes * item.stages;
            bytesAt[operations.high + 1] -= item.bytes * item.stages;
        }
        std::partial_sum(bytesAt.begin(), bytesAt.end(), bytesAt.begin());
        const qint64 peak = std::ranges::max_element(bytesAt) - bytesAt.begin();
        std::vector<Item> alive;
        for (const auto& [operations, item] : lives) {
            if (operations.low <= peak && peak <= operations.high)
                alive.push_back(item);
        }
        return alive;
    }

    std::vector<Remedy> smallerStages(int loop, const std::vector<Item>& items, qint64 total) const
    {
        constexpr qint64 shallowest = 16;
        std::vector<Item> staged = items;
        std::erase_if(staged, [&](const Item& item) { return item.stages == 1 || stagingLoop(item.name) != loop; });
        const qint64 fixed = total - sum(staged);
        std::vector<Remedy> remedies;
        const auto offer = [&](std::vector<Change> changes, qint64 bytes) {
            if (fixed + bytes <= m_architecture.sharedPerBlock)
                remedies.push_back(
                    {std::move(changes), Stage::Source, tr("would need %1").arg(formatCount(fixed + bytes))});
            return fixed + bytes <= m_architecture.sharedPerBlock;
        };
        const auto isStaged = [&](const Access* operand) {
            return std::ranges::count(staged, m_program.bufferOf(*operand).name, &Item::name) > 0;
        };
        for (const Operation& operation : m_program.operations) {
            const auto gemm = operation.control == loop ? Gemm::of(operation) : std::nullopt;
            if (!gemm || staged.size() != 2 || !isStaged(gemm->a) || !isStaged(gemm->b))
                continue;
            const qint64 depth = gemm->a->extent[gemm->kOfA].constant().value_or(0);
            for (qint64 divisor = 2; depth / divisor >= shallowest && depth % divisor == 0; divisor *= 2) {
                if (offer({resized(m_program, *gemm->a, gemm->kOfA, depth / divisor),
                           resized(m_program, *gemm->b, gemm->kOfB, depth / divisor)},
                          sum(staged) / divisor))
                    break;
            }
        }
        const Program::Control& control = m_program.controls[loop];
        for (int stages = std::min(control.stages - 1, 16); stages >= 1; --stages) {
            if (offer({{Change::Form::Keyword, control.site, "num_stages", 2, QString::number(stages)}},
                      sum(staged) / control.stages * stages))
                break;
        }
        return remedies;
    }

    qint64 registersOf(const Program::Buffer& buffer, qint64 threads) const
    {
        constexpr int registerBytes = 4;
        const auto compiled = std::ranges::find_if(m_compiled, [&](const CompiledBuffer& other) {
            return other.site == buffer.site && other.name == buffer.name;
        });
        if (buffer.scope == MemoryScope::Local)
            threads = 1;
        else if (buffer.scope != MemoryScope::Fragment)
            return 0;
        const bool hasLayout = compiled != m_compiled.end() && compiled->layout;
        const qint64 bytes =
            byteCount(hasLayout ? compiled->layout->indexShape : buffer.shape, buffer.dtype).value_or(0);
        return ceilDiv(bytes, registerBytes * (hasLayout ? 1 : threads));
    }

    /// By accumulator.
    QHash<const Program::Buffer*, const Operation*> firstProducts() const
    {
        QHash<const Program::Buffer*, const Operation*> products;
        for (const Operation& operation : m_program.operations) {
            const auto gemm = m_program.isDoubtful(operation) ? std::nullopt : Gemm::of(operation);
            if (gemm && !products.contains(&m_program.bufferOf(*gemm->c)))
                products.insert(&m_program.bufferOf(*gemm->c), &operation);
        }
        return products;
    }

    /// Halves the longer side until the accumulator leaves about half of the registers for the rest.
    std::vector<Remedy> smallerTile(const Gemm& gemm, qint64 registers, int limit) const
    {
        const qint64 rows = gemm.c->extent[gemm.mOfC].constant().value_or(0);
        const qint64 columns = gemm.c->extent[gemm.nOfC].constant().value_or(0);
        qint64 m = rows;
        qint64 n = columns;
        for (; registers > (limit + 1) / 2 && std::max(m, n) > 1; registers /= 2)
            (n >= m ? n : m) /= 2;
        Remedy remedy{{}, Stage::Resources, tr("would need %1 for it").arg(registers)};
        if (m != rows)
            remedy.changes = {resized(m_program, *gemm.c, gemm.mOfC, m), resized(m_program, *gemm.a, gemm.mOfA, m)};
        if (n != columns)
            remedy.changes.insert(remedy.changes.end(), {resized(m_program, *gemm.c, gemm.nOfC, n),
                                                         resized(m_program, *gemm.b, gemm.nOfB, n)});
        return {remedy};
    }

    const Program& m_program;
    const Architecture& m_architecture;
    const CompiledLaunch* m_launch;
    const std::vector<CompiledBuffer>& m_compiled;
    Findings& m_findings;
    QHash<QString, int> m_stagingLoops; ///< By the name of the buffer.
};

} // namespace

void checkBudget(const Program& program, const Target& target, const CompiledLaunch* launch,
                 const std::vector<CompiledBuffer>& buffers, Findings& findings)
{
    if (!target.hardware())
        return;
    BudgetCheck check(program, *target.hardware(), launch, buffers, findings);
    check.checkShared();
    check.checkRegisters();
}

} // namespace tilescope::tilelang
