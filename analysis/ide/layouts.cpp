#include "analysis/ide/layouts.h"

#include "analysis/base/dtype.h"
#include "analysis/base/format.h"
#include "analysis/snapshot/findings.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <set>

namespace tilescope {
namespace {

using Form = LayoutSubject::Form;

class LayoutText {
    Q_DECLARE_TR_FUNCTIONS(Layouts)
};

/// `0-3, 8-11, ...`
QString describeRuns(const std::set<qint64>& values)
{
    constexpr int runsShown = 4;
    QStringList runs;
    for (auto first = values.begin(), last = first; first != values.end(); first = ++last) {
        if (runs.size() == runsShown)
            return runs.join(", ") + LayoutText::tr(" etc");
        for (last = first; std::next(last) != values.end() && *std::next(last) == *last + 1;)
            ++last;
        runs.append(first == last ? QString::number(*first) : QStringLiteral("%1-%2").arg(*first).arg(*last));
    }
    return runs.join(", ");
}

QString describeShare(const Tile& tile, int firstThread, int threads)
{
    std::vector<std::set<qint64>> indices(tile.sizes.size());
    for (qint64 number = 0; number < tile.count(); ++number) {
        if (std::ranges::none_of(tile.ownersOf(number), [&](const Owner& owner) {
                return owner.thread >= firstThread && owner.thread < firstThread + threads;
            }))
            continue;
        const Element element = elementAt(number, tile.sizes);
        for (size_t axis = 0; axis < element.size(); ++axis)
            indices[axis].insert(element[axis]);
    }
    if (indices.size() == 2)
        return LayoutText::tr("rows %1 and columns %2").arg(describeRuns(indices[0]), describeRuns(indices[1]));
    QStringList parts;
    std::ranges::transform(indices, std::back_inserter(parts), describeRuns);
    return LayoutText::tr("indices %1").arg(parts.join(LayoutText::tr(" by ")));
}

std::optional<LayoutSubject> subjectOf(const BufferSummary& summary)
{
    const Buffer& buffer = summary.buffer;
    const bool hasThreads = summary.layout && summary.layout->thread;
    const Form form = buffer.scope == MemoryScope::Shared ? Form::Shared : hasThreads ? Form::Fragment : Form::Map;
    if (form == Form::Map && buffer.label.isEmpty())
        return std::nullopt;
    const bool isByModes = !buffer.label.isEmpty() && summary.layout;
    return LayoutSubject{form,
                         buffer.name,
                         summary.line,
                         buffer.name + ": " + describeBuffer(summary),
                         isByModes ? summary.layout->shape : buffer.shape,
                         buffer.dtype,
                         summary.layout};
}

} // namespace

std::optional<Tile> LayoutSubject::tile() const
{
    if (conflict)
        return conflict->held;
    if (form == Form::Map)
        return indexTile(*layout);
    if (form != Form::Shared)
        return registerTile(*layout);
    return dtypeBits(dtype) ? sharedTile(shape, *dtypeBits(dtype), layout) : std::nullopt;
}

std::vector<LayoutSubject> layoutSubjects(const SourceFile& file, const KernelState& kernel, Staleness staleness)
{
    std::vector<LayoutSubject> subjects;
    for (const PlacedFinding& finding : findingsOf(file, kernel)) {
        if (const auto& conflict = finding->conflict)
            subjects.push_back({Form::Conflict,
                                conflict->buffer,
                                finding.lineOf(finding->site),
                                LayoutText::tr("%1: two layouts conflict").arg(conflict->buffer),
                                {},
                                {},
                                {},
                                conflict});
    }
    const CompiledView view = kernel.reaching(Stage::Layouts);
    const bool hasLayouts = view && (!view.isStale() || staleness == Staleness::Allowed);
    const bool silenceMeansPlain = kernel.plan->definition.dialect->abilities().reportsAllLayouts;
    for (const BufferSummary& summary : summariseBuffers(file, kernel, staleness)) {
        const bool isPlain = summary.buffer.scope == MemoryScope::Shared
                             && ((!file.python() && byteCount(summary.buffer.shape, summary.buffer.dtype))
                                 || (silenceMeansPlain && hasLayouts));
        if (const auto subject = summary.layout || isPlain ? subjectOf(summary) : std::nullopt)
            subjects.emplace_back(*subject).isStale =
                hasLayouts && view.isStale() && !summary.buffer.layout && file.python();
    }
    if (!hasLayouts)
        return subjects;
    QSet<int> sites;
    for (const CompiledLoop& loop : view->loops) {
        const int line = view.lineOf(loop.site);
        if (loop.layout && loop.layout->thread && line > 0 && !sites.contains(loop.site))
            subjects.push_back(
                {Form::Loop,
                 {},
                 line,
                 LayoutText::tr("Loop on line %1: %2 in parallel").arg(line).arg(formatExtents(loop.layout->shape)),
                 loop.layout->shape,
                 {},
                 loop.layout,
                 nullptr,
                 view.isStale()});
        if (loop.layout)
            sites.insert(loop.site);
    }
    return subjects;
}

std::vector<LayoutSubject> looseLayouts(const Snapshot& snapshot)
{
    std::vector<LayoutSubject> subjects;
    for (const KernelFacts& helper : snapshot.analysis->helpers()) {
        for (const Buffer& buffer : helper.buffers) {
            const auto hasIt = [&buffer](const KernelState& kernel) {
                return std::ranges::count(kernel.plan->facts.buffers, buffer.range, &Buffer::range) > 0;
            };
            if (buffer.layout && std::ranges::none_of(snapshot.kernels, hasIt))
                subjects.push_back(*subjectOf({buffer, snapshot.text().lineAt(buffer.range.begin), 1, *buffer.layout}));
        }
    }
    return subjects;
}

int subjectOn(const SourceFile& file, int line, const std::vector<LayoutSubject>& subjects)
{
    const auto own = std::ranges::find(subjects, line, &LayoutSubject::line);
    if (own != subjects.end() || line <= 0)
        return own == subjects.end() ? -1 : static_cast<int>(own - subjects.begin());
    static const QRegularExpression word(R"((?<![\w.])\w+)", QRegularExpression::UseUnicodePropertiesOption);
    int found = -1;
    for (const QRegularExpressionMatch& match : word.globalMatch(file.text().text(file.statementOn(line)))) {
        const auto named = std::ranges::find(subjects, match.captured(), &LayoutSubject::name);
        found = named == subjects.end() ? found : static_cast<int>(named - subjects.begin());
    }
    return found;
}

QString describeLayout(const Layout& layout)
{
    QStringList indices;
    QStringList places;
    for (size_t axis = 0; axis < layout.shape.size(); ++axis)
        indices.append('i' + QString::number(axis));
    for (const Formula& index : layout.index)
        places.append(index.text());
    if (!layout.thread)
        return LayoutText::tr("Element [%1] is stored at [%2] of a %3 array")
            .arg(indices.join(", "), places.join(", "), formatExtents(layout.indexShape));
    const QString base = layout.firstThread == 0 ? QString() : QString::number(layout.firstThread) + " + ";
    return LayoutText::tr("On threads %1 to %2. Element [%3] is in\nthread %4\nslot %5")
        .arg(QString::number(layout.firstThread), QString::number(layout.firstThread + layout.threads - 1),
             indices.join(", "), base + layout.thread->text(), places.join(", "));
}

QString summariseTile(const Tile& tile, int warpSize, int thread)
{
    if (!tile.isShared()) {
        thread = thread < 0 ? tile.owners.front().thread : thread;
        if (std::ranges::count(tile.owners, thread, &Owner::thread) == 0)
            return LayoutText::tr("Thread %1 has none of its elements.").arg(thread);
        const int warp = thread / warpSize;
        QString text = LayoutText::tr("Thread %1 has %2.\nWarp %3 has %4.")
                           .arg(QString::number(thread), describeShare(tile, thread, 1), QString::number(warp),
                                describeShare(tile, warp * warpSize, warpSize));
        return tile.replicas > 1 ? text + ' ' + LayoutText::tr("Each element is on %1 threads.").arg(tile.replicas)
                                 : text;
    }
    if (tile.isMap) {
        const std::set<qint64> indices(tile.bitOffsets.begin(), tile.bitOffsets.end());
        return LayoutText::tr("%1 coordinates lead to %2 different indices, the highest %3.")
            .arg(formatCount(tile.count()), formatCount(std::ssize(indices)), formatCount(*indices.rbegin() / 8));
    }
    constexpr qint64 rowsShown = 8;
    QStringList banks;
    for (qint64 row = 0; tile.sizes.size() > 1 && row < std::min(rowsShown, tile.count() / tile.sizes.back()); ++row)
        banks.append(QString::number(tile.bank(row * tile.sizes.back())));
    return banks.size() < 2
               ? LayoutText::tr("Element 0 is in bank 0, and each 4 bytes on are in the next.")
               : LayoutText::tr("The first %1 rows start in banks %2.").arg(banks.size()).arg(banks.join(", "));
}

QString describePlace(const Tile& tile, qint64 element, int warpSize)
{
    const QString name = describeElement(elementAt(element, tile.sizes));
    if (tile.isMap)
        return LayoutText::tr("%1: index %2").arg(name).arg(tile.byteOffset(element));
    if (tile.isShared())
        return LayoutText::tr("%1: byte offset %2, bank %3")
            .arg(name)
            .arg(tile.byteOffset(element))
            .arg(tile.bank(element));
    const Owner first = tile.ownersOf(element).front();
    if (first.thread < 0)
        return LayoutText::tr("%1: on no thread").arg(name);
    std::set<qint64> threads;
    for (const Owner& owner : tile.ownersOf(element))
        threads.insert(owner.thread);
    if (threads.size() > 1)
        return LayoutText::tr("%1: threads %2 (%3 replicas), slot %4")
            .arg(name, describeRuns(threads))
            .arg(threads.size())
            .arg(first.slot);
    return LayoutText::tr("%1: thread %2 (warp %3, lane %4), slot %5")
        .arg(name)
        .arg(first.thread)
        .arg(first.thread / warpSize)
        .arg(first.thread % warpSize)
        .arg(first.slot);
}

} // namespace tilescope
