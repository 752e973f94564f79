#include "analysis/ide/hints.h"

#include "analysis/base/format.h"
#include "analysis/ide/heat.h"
#include "analysis/ide/kernel_summary.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

/// The hints of one kernel. A place that is traced several times shows up to two of its readings.
class HintWriter {
    Q_DECLARE_TR_FUNCTIONS(Hints)

public:
    explicit HintWriter(const SourceFile& file) : m_file(file) {}

    void addKernel(const KernelState& kernel)
    {
        for (const BufferSummary& summary : summariseBuffers(m_file, kernel, Staleness::Allowed)) {
            if (summary.buffer.range.end > 0)
                add({summary.buffer.range.end, describeBuffer(summary), Hint::Topic::Buffer, summary.isStale});
        }
        for (const LaunchSummary& launch : summariseLaunches(m_file, kernel, Staleness::Allowed)) {
            addLaunch(launch, kernel.plan->facts);
            if (const QString resources = describeResources(launch);
                launch.compiled && !resources.isEmpty() && kernel.plan->definition.nameRange.end > 0) {
                const QString target =
                    launch.compiled.isStale() ? QString() : kernel.plan->target.target.shortName() + ": ";
                add({endOf(m_file.text().lineAt(kernel.plan->definition.nameRange.begin)), target + resources,
                     Hint::Topic::Resources, launch.compiled.isStale()});
            }
        }
        addStatements(kernel.plan->facts, kernel.reaching(Stage::Layouts), kernel.reaching(Stage::Source));
    }

    void addHelper(const KernelFacts& facts)
    {
        for (const Buffer& buffer : facts.buffers)
            add({buffer.range.end, describeBuffer({buffer}), Hint::Topic::Buffer});
        for (const Launch& launch : facts.launches)
            addLaunch({m_file.statementLine(launch.range.begin), launch.grid, launch.block}, facts);
        addStatements(facts, {}, {});
    }

    /// Adds the verdicts of a run to the lines that the compile has none for.
    void addCounted(const Heat& heat, const QSet<int>& judged, std::map<int, Hint>& all) const
    {
        for (const auto& [line, counted] : heat.lines) {
            const std::vector<MemoryAccess> accesses = heat.accessesOn(line);
            if (accesses.empty() || judged.contains(line) || line > m_file.text().lineCount())
                continue;
            Hint& hint = all.try_emplace(endOf(line), Hint{endOf(line), {}, Hint::Topic::Instruction}).first->second;
            hint.label += (hint.label.isEmpty() ? "" : "; ") + tr("as run: %1").arg(summariseAccesses(accesses));
            hint.topic = std::ranges::any_of(accesses, &MemoryAccess::isWasteful) ? Hint::Topic::Wasteful : hint.topic;
            hint.isStale = hint.isStale || heat.isStale;
        }
    }

    void moveInto(std::map<int, Hint>& all) { all.merge(m_hints); }

private:
    void add(const Hint& hint)
    {
        const auto [existing, isNew] = m_hints.try_emplace(hint.offset, hint);
        const QStringList readings = isNew ? QStringList() : existing->second.label.split(" | ");
        if (!isNew && !readings.contains(hint.label) && readings.size() <= 2)
            existing->second.label += " | " + (readings.size() < 2 ? hint.label : "...");
    }

    void addLaunch(const LaunchSummary& launch, const KernelFacts& facts)
    {
        const bool saysNothing = launch.grid == Shape(3, Size::unknown()) && launch.block.front() == Size::unknown();
        qint64 dynamic = 0;
        for (const Launch& declared : facts.launches)
            dynamic = m_file.statementLine(declared.range.begin) == launch.line
                          ? declared.dynamicSharedBytes.value_or(0)
                          : dynamic;
        if (launch.line > 0 && !saysNothing)
            add({endOf(launch.line),
                 describeLaunch(launch)
                     + (dynamic > 0 ? tr(", %1 dynamic shared").arg(formatBytes(dynamic)) : QString()),
                 Hint::Topic::Launch, launch.compiled.isStale()});
    }

    /// Before any comment.
    int endOf(int line) const
    {
        Range code = m_file.text().trimmedLine(line);
        const auto comment = std::ranges::lower_bound(m_file.comments(), code.begin, {}, &Range::begin);
        if (comment != m_file.comments().end() && comment->begin < code.end)
            code.end = comment->begin;
        while (code.end > code.begin && m_file.text().bytes()[code.end - 1] == ' ')
            --code.end;
        return code.end;
    }

    void addStatements(const KernelFacts& facts, const CompiledView& layouts, const CompiledView& source)
    {
        for (const Loop& loop : facts.loops)
            addLoop(loop, layouts);

        QMultiHash<int, QString> products;
        for (const Product& product : facts.products)
            products.insert(m_file.statementLine(product.range.begin), formatExtents(product.sizes));
        for (const int site : source ? source->instructions.keys() : QList<int>()) {
            const int line = source.lineOf(site);
            const auto taken = m_hints.find(endOf(line));
            if (line == 0
                || (taken != m_hints.end() && taken->second.topic != Hint::Topic::Instruction
                    && taken->second.topic != Hint::Topic::Wasteful))
                continue;
            std::vector<MemoryAccess> accesses;
            std::ranges::copy_if(source->memoryAccesses, std::back_inserter(accesses),
                                 [site](const MemoryAccess& access) { return access.site == site; });
            const QString sizes = products.count(line) == 1 ? products.value(line) + ", " : QString();
            add({endOf(line),
                 sizes + source->instructions[site] + (accesses.empty() ? "" : ", " + summariseAccesses(accesses)),
                 std::ranges::any_of(accesses, &MemoryAccess::isWasteful) ? Hint::Topic::Wasteful
                                                                          : Hint::Topic::Instruction,
                 source.isStale()});
        }
        for (const Product& product : facts.products) {
            const int offset = endOf(m_file.statementLine(product.range.begin));
            if (!m_hints.contains(offset) || !source)
                add({offset, formatExtents(product.sizes), Hint::Topic::Instruction});
        }
    }

    void addLoop(Loop loop, const CompiledView& view)
    {
        const int line = m_file.statementLine(loop.range.begin);
        const Layout* layout = nullptr;
        for (size_t i = 0; view && i < view->loops.size(); ++i) {
            const CompiledLoop& compiled = view->loops[i];
            if (view.lineOf(compiled.site) != line)
                continue;
            if (compiled.layout && (!layout || compiled.layout->shape == loop.extents)) {
                layout = &*compiled.layout;
            } else if (!compiled.layout && !view.isStale() && loop.extents.size() == 1) {
                loop.extents[0] = loop.extents[0].value   ? loop.extents[0]
                                  : compiled.extent.value ? compiled.extent
                                                          : loop.extents[0];
                loop.stages = loop.stages && !loop.stages->value ? Size::of(compiled.stages) : loop.stages;
            }
        }
        if (layout && !view.isStale() && !elementCount(loop.extents) && elementCount(layout->shape))
            loop.extents = layout->shape;

        add({endOf(line), describeLoop(loop, layout), Hint::Topic::Loop, layout && view.isStale()});
    }

    const SourceFile& m_file;
    std::map<int, Hint> m_hints;
};

} // namespace

QString describeLoop(const Loop& loop, const Layout* layout)
{
    const QString extents = formatExtents(loop.extents);
    QString label = extents == "1" ? HintWriter::tr("1 iteration") : HintWriter::tr("%1 iterations").arg(extents);
    if (loop.form == Loop::Form::Parallel)
        label = HintWriter::tr("%1 in parallel").arg(extents);
    else if (loop.form == Loop::Form::Persistent)
        label = extents == "1" ? HintWriter::tr("1 tile") : HintWriter::tr("%1 tiles").arg(extents);
    else if (loop.stages && loop.stages->value == 0)
        label += HintWriter::tr(", not pipelined");
    else if (loop.stages)
        label += loop.stages->value == 1 ? HintWriter::tr(", 1 stage")
                                         : HintWriter::tr(", %1 stages").arg(loop.stages->text);
    if (const auto each = layout ? elementCount(layout->indexShape) : std::nullopt)
        label += HintWriter::tr(", %1/thread").arg(*each);
    return label;
}

std::vector<Hint> hints(const Snapshot& snapshot)
{
    std::vector<const KernelState*> kernels;
    for (const KernelState& kernel : snapshot.kernels)
        kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, {}, [&](const KernelState* kernel) {
        return std::pair{!kernel->plan->facts.missingArguments.isEmpty(), kernel != snapshot.selected()};
    });

    if (snapshot.visitor) {
        const auto isSettled = [](const KernelState* kernel) { return kernel->plan->facts.missingArguments.isEmpty(); };
        kernels.insert(snapshot.options.showsVisitor ? kernels.begin()
                                                     : std::ranges::partition_point(kernels, isSettled),
                       &snapshot.visitor->state);
    }

    std::map<int, Hint> all;
    for (const KernelState* kernel : kernels) {
        HintWriter writer(snapshot.file());
        writer.addKernel(*kernel);
        writer.moveInto(all);
    }
    for (const KernelFacts& helper : snapshot.analysis->helpers()) {
        HintWriter writer(snapshot.file());
        writer.addHelper(helper);
        writer.moveInto(all);
    }
    if (snapshot.counted) {
        QSet<int> judged;
        for (const KernelState* kernel : kernels) {
            const CompiledView source = kernel->reaching(Stage::Source);
            for (size_t index = 0; source && index < source->memoryAccesses.size(); ++index)
                judged.insert(source.lineOf(source->memoryAccesses[index].site));
        }
        HintWriter(snapshot.file()).addCounted(heatOf(snapshot), judged, all);
    }
    std::vector<Hint> result;
    result.reserve(all.size());
    for (auto& [offset, hint] : all)
        result.push_back(std::move(hint));
    return result;
}

} // namespace tilescope
