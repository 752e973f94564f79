#include "analysis/base/format.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/layout/instances.h"

#include <QCoreApplication>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;

class FragmentText {
    Q_DECLARE_TR_FUNCTIONS(FragmentCheck)
};

bool isFragmentElement(const Program& program, const Access& access)
{
    const Program::Buffer& buffer = program.bufferOf(access);
    return access.form == Access::Form::Element && buffer.scope == MemoryScope::Fragment && !buffer.isManaged
           && access.start.size() == buffer.shape.size();
}

/// The values of the indices at a few instances, by which two spellings of one index compare equal.
std::vector<Element> fingerprint(const Program& program, const Operation& operation, const Access& access)
{
    Instances instances(program, operation.control, {}, Instances::Unknown::Holds);
    std::vector<Element> values(2);
    for (const Formula& index : access.start) {
        const auto reach = instances.bounds(index);
        if (!reach)
            return {};
        values[0].push_back(reach->low);
        values[1].push_back(reach->high);
        QStringList names = index.names();
        names.removeIf(
            [&](const QString& name) { return instances.bounds(Formula(name)).value_or(Interval()).isPoint(); });
        names.sort();
        values.push_back({static_cast<qint64>(qHash(names))});
    }
    return values;
}

/// Copying between fragments slot by slot does no harm if both have the same layout.
bool movesWithinThread(const Program& program, const Operation& operation, const Access& read)
{
    const Access* write = operation.written();
    const auto& own = program.bufferOf(read).layout;
    const auto& other = write ? program.bufferOf(*write).layout : std::nullopt;
    return other && write->buffer != read.buffer && write->start == read.start && own->thread == other->thread
           && own->index == other->index;
}

std::optional<Finding> foreignRead(const Program& program, const Operation& operation, const Access& read)
{
    const Program::Buffer& buffer = program.bufferOf(read);
    const Layout& layout = *buffer.layout;
    const LoopThreads loop(program, operation.control);
    const bool isInParallel = loop.loop() != Program::top;
    const std::vector<qint64> sizes = knownSizes(layout.shape);
    const bool isOneRow = elementCount(program.block) == program.block.front().value;
    if ((isInParallel ? !loop.isKnown() : !isOneRow || movesWithinThread(program, operation, read))
        || layout.replicas >= elementCount(program.block) || sizes != knownSizes(buffer.shape) || sizes.empty())
        return std::nullopt;

    Instances instances(program, operation.control, read.guards, Instances::Unknown::HoldsOutsideParallel);
    const std::vector<CompiledFormula> indices = instances.use(read.start);
    const std::vector<CompiledFormula> iteration =
        instances.use(isInParallel ? loop.variables() : std::vector{Formula("threadIdx.x")});
    const Placement placement(layout);
    Element element;
    std::vector<int> readers;
    std::vector<int> holders;
    const auto isForeign = [&](Point point) {
        const auto at = elementAt(iteration, point);
        element = elementAt(indices, point).value_or(Element());
        if (!at || !std::ranges::equal(element, sizes, [](qint64 index, qint64 size) {
                return index >= 0 && index < size;
            }))
            return false;
        readers = isInParallel ? loop.placement().threads(*at) : std::vector{static_cast<int>(at->front())};
        holders = placement.threads(element);
        return readers.front() >= 0 && holders.front() >= 0
               && std::ranges::find_first_of(readers, holders) == readers.end();
    };
    if (!instances.any(isForeign, std::max(2048 / (layout.replicas + loop.replicas()), 16)))
        return std::nullopt;

    const qint64 count = *elementCount(layout.shape);
    QString message =
        FragmentText::tr("Each thread holds %1 of the %2 elements of %3")
            .arg(formatCount(elementCount(layout.indexShape).value_or(0)), formatCount(count), buffer.name);
    const auto box = regionOf(program, operation, read, std::nullopt);
    const bool readsAll =
        box
        && std::ranges::equal(*box, sizes,
                              [](Interval span, qint64 size) {
                                  return span == Interval{0, size - 1};
                              })
        && std::ranges::none_of(read.start, [](const Formula& index) { return index.uses("threadIdx.x"); });
    if (!isInParallel && readsAll)
        message += FragmentText::tr(", but this serial loop reads all %1 on every thread").arg(formatCount(count));
    message += FragmentText::tr(": thread %1 reads %2%3, which is on thread %4, and gets one of its own instead.")
                   .arg(readers.front())
                   .arg(buffer.name, describeElement(element))
                   .arg(holders.front());
    message += ' '
               + (!isInParallel && readsAll ? FragmentText::tr("Use T.Parallel(%1), or copy it to shared memory first.")
                                                  .arg(formatExtents(layout.shape).replace("x", ", "))
                                            : FragmentText::tr("Copy it to shared memory first."));
    return Finding{
        operation.site,
        Severity::Warning,
        codes::foreignElement,
        message,
        {{buffer.site, FragmentText::tr("%1 is spread over %2 threads").arg(buffer.name).arg(layout.threads)}}};
}

} // namespace

void checkFragmentIndices(const Program& program, Findings& findings)
{
    struct First {
        const Operation* operation;
        const Access* access;
        bool isReported = false;
    };
    QHash<std::pair<int, int>, First> firsts;
    for (const Operation& operation : program.operations) {
        const int loop = program.outermost(operation.control, Program::Control::Form::Parallel);
        for (const Access& access : operation.accesses) {
            if (loop == Program::top || !isFragmentElement(program, access) || program.isDoubtful(operation))
                continue;
            const std::pair key{loop, access.buffer};
            First& first = firsts.contains(key) ? firsts[key] : *firsts.insert(key, {&operation, &access});
            if (first.isReported || first.access->start == access.start)
                continue;
            const std::vector<Element> one = fingerprint(program, *first.operation, *first.access);
            const std::vector<Element> other = fingerprint(program, operation, access);
            if (one.empty() || other.empty() || one == other)
                continue;
            first.isReported = true;

            const Program::Buffer& buffer = program.bufferOf(access);
            const auto bytes = byteCount(buffer.shape, buffer.dtype);
            Finding finding{
                operation.site,
                Severity::Error,
                codes::indexedTwoWays,
                FragmentText::tr("%1 and %2 are used in one T.Parallel body, which may index a fragment one way only. "
                                 "Copy %3 to shared memory first%4.")
                    .arg(program.describe(*first.access), program.describe(access), buffer.name,
                         bytes ? FragmentText::tr(" (%1 bytes)").arg(formatCount(*bytes)) : QString()),
                {{buffer.site, FragmentText::tr("%1 is a fragment").arg(buffer.name)},
                 {first.operation->site, FragmentText::tr("it is first indexed here")}}};
            finding.failsBefore = Stage::Layouts;
            findings.push_back(std::move(finding));
        }
    }
}

void checkFragmentOwners(const Program& laidOut, Findings& findings)
{
    QSet<std::pair<int, int>> reported;
    for (const Operation& operation : laidOut.operations) {
        for (const Access& access : operation.accesses) {
            if (!access.reads || !isFragmentElement(laidOut, access) || !laidOut.bufferOf(access).layout
                || reported.contains({operation.site, access.buffer}))
                continue;
            if (auto finding = foreignRead(laidOut, operation, access)) {
                findings.push_back(std::move(*finding));
                reported.insert({operation.site, access.buffer});
            }
        }
    }
}

} // namespace tilescope::tilelang
