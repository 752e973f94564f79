#include "analysis/base/arithmetic.h"
#include "analysis/base/format.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/dialects/tilelang/tilelang.h"
#include "analysis/layout/instances.h"
#include "analysis/layout/tile.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <bit>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;
using Buffer = Program::Buffer;

class Explainer {
    Q_DECLARE_TR_FUNCTIONS(LayoutFailure)

public:
    Explainer(const Program& program, const Failure& failure, int warpSize)
        : m_program(program), m_failure(failure), m_warpSize(warpSize)
    {
    }

    std::optional<Finding> run() const
    {
        static const QRegularExpression between(R"(Layout infer conflict between (\w+) and (\w+))");
        static const QRegularExpression different(R"(Get different layout for (?:alias buffer )?(\w+))");
        const QString& message = m_failure.message;
        if (const auto match = between.match(message); match.hasMatch())
            return conflict(match.captured(1), match.captured(2));
        if (const auto match = different.match(message); match.hasMatch())
            return conflict(match.captured(1), match.captured(1));
        if (message.contains("Inconsistent layouts between src and dst in ReduceOp"))
            return reduction();
        if (message.contains("no available layout found"))
            return noLayout();
        return message.contains("Multiple writes to overlapping") ? writtenTwice() : std::nullopt;
    }

private:
    const Access* accessTo(const Operation& operation, const QString& name) const
    {
        const auto found = std::ranges::find_if(
            operation.accesses, [&](const Access& access) { return m_program.bufferOf(access).name == name; });
        return found == operation.accesses.end() ? nullptr : &*found;
    }

    /// The fragments that the failing statement uses, and then all the others.
    std::vector<const Buffer*> fragments(bool allOthers) const
    {
        std::vector<const Buffer*> found;
        const auto add = [&](const Buffer& buffer) {
            if (buffer.scope == MemoryScope::Fragment && std::ranges::count(found, &buffer) == 0)
                found.push_back(&buffer);
        };
        for (const Operation& operation : m_program.operations) {
            for (const Access& access : operation.site == m_failure.site ? operation.accesses : std::vector<Access>())
                add(m_program.bufferOf(access));
        }
        for (size_t i = 0; allOthers && i < m_program.buffers.size(); ++i)
            add(m_program.buffers[i]);
        return found;
    }

    /// The statement that decides a buffer's layout: a gemm if one uses it, else its first use.
    const Operation* originOf(const QString& name, const Operation* except = nullptr) const
    {
        const Operation* origin = nullptr;
        for (const Operation& operation : m_program.operations) {
            if (&operation != except && accessTo(operation, name) && operation.name != "fill"
                && (!origin || (isGemm(operation) && !isGemm(*origin))))
                origin = &operation;
        }
        return origin;
    }

    static QString describe(const Operation& operation)
    {
        const int policy = operation.arguments.value(gemmArgument::policy, "-1").toInt();
        return isGemm(operation)
                   ? tr("the %1 T.gemm on line %2").arg(warpPolicies().value(policy), lineMark(operation.site))
                   : tr("line %1").arg(lineMark(operation.site));
    }

    /// Which threads need each element, given which run each iteration of a loop that uses the buffer.
    std::optional<Tile> demandOf(const Layout& loop, const Tile& held, const QString& name, const QString& other) const
    {
        const std::optional<Tile> iterations = registerTile(loop);
        for (const Operation& operation : iterations ? m_program.operations : std::vector<Operation>()) {
            const Access* access = accessTo(operation, name);
            if (name == other || !access || !accessTo(operation, other) || access->form != Access::Form::Element)
                continue;
            QStringList variables;
            for (const int control : m_program.around(operation.control)) {
                if (m_program.controls[control].form == Program::Control::Form::Parallel)
                    variables.append(m_program.controls[control].variable);
            }
            if (variables.size() != std::ssize(iterations->sizes) || access->start.size() != held.sizes.size())
                continue;
            std::vector<CompiledFormula> indices;
            for (const Formula& index : access->start)
                indices.emplace_back(index, variables);
            // Several iterations may need one element. One that does not hold it is the one to show.
            Tile needed{held.sizes, 1, std::vector<Owner>(held.count())};
            for (qint64 i = 0; i < iterations->count(); ++i) {
                const auto element = elementAt(indices, elementAt(i, iterations->sizes));
                const qint64 number = element ? numberOf(*element, held.sizes) : -1;
                for (const Owner& owner :
                     number >= 0 && number < held.count() ? iterations->ownersOf(i) : std::span<const Owner>()) {
                    if (Owner& shown = needed.owners[number]; shown.thread < 0 || held.isHeldBy(number, shown.thread))
                        shown = owner;
                }
            }
            return needed;
        }
        return iterations && iterations->sizes == held.sizes ? iterations : std::nullopt;
    }

    QString describeDifference(const LayoutConflict& conflict, const QString& heldBy, const QString& neededBy) const
    {
        qint64 differing = 0;
        qint64 inOtherWarp = 0;
        QString example;
        for (qint64 i = 0; i < conflict.held.count(); ++i) {
            if (!conflict.differs(i))
                continue;
            const auto needers = conflict.needed.ownersOf(i);
            const int needer = std::ranges::find_if(needers, [&](const Owner& owner) {
                                   return !conflict.held.isHeldBy(i, owner.thread);
                               })->thread;
            inOtherWarp += std::ranges::none_of(conflict.held.ownersOf(i), [&](const Owner& owner) {
                return owner.thread / m_warpSize == needer / m_warpSize;
            });
            if (differing++ == 0)
                example = tr("%1%2 is on thread %3 (from %4), but %5 needs it on thread %6")
                              .arg(conflict.buffer, describeElement(elementAt(i, conflict.held.sizes)),
                                   QString::number(conflict.held.ownersOf(i).front().thread), heldBy, neededBy,
                                   QString::number(needer));
        }
        if (differing == 0)
            return tr("%1 has its elements on the same threads for %2 as for %3, but in other registers or with other "
                      "replicas.")
                .arg(conflict.buffer, heldBy, neededBy);
        const QString count = inOtherWarp == differing ? tr("%1 of %2 elements are in the wrong warp")
                                                       : tr("%1 of %2 elements are on the wrong thread");
        return example + "; " + count.arg(formatCount(differing), formatCount(conflict.held.count())) + '.';
    }

    std::optional<Finding> conflict(const QString& name, const QString& other) const
    {
        const Operation* holder = originOf(name);
        const auto failing = std::ranges::find(m_program.operations, m_failure.site, &Operation::site);
        const bool failsOnUse = name == other && failing != m_program.operations.end() && &*failing != holder;
        const Operation* needer = failsOnUse ? &*failing : originOf(other, holder);
        if (!holder || !needer)
            return std::nullopt;

        Finding finding{
            m_failure.site,
            Severity::Error,
            codes::layoutConflict,
            {},
            {{holder->site, tr("this decides where %1 is").arg(name)}, {needer->site, tr("this needs it elsewhere")}}};
        const auto held = m_failure.layouts.size() == 2 ? registerTile(m_failure.layouts[1]) : std::nullopt;
        if (const auto needed = held ? demandOf(m_failure.layouts[0], *held, name, other) : std::nullopt) {
            finding.conflict = std::make_shared<const LayoutConflict>(
                LayoutConflict{name, *held, *needed, tr("%1 as it is held").arg(name),
                               name == other ? tr("as it is needed") : tr("as %1 needs it").arg(other)});
            finding.message = describeDifference(*finding.conflict, describe(*holder), describe(*needer));
        } else {
            finding.message =
                tr("%1 gets one layout from %2, and %3 needs another.").arg(name, describe(*holder), describe(*needer));
        }
        finding.message +=
            ' ' + tr("Threads cannot exchange registers: make the layouts agree, or go through shared memory.");

        Remedy together{{}, Stage::Source};
        for (const Operation* operation : {holder, needer}) {
            if (!isGemm(*operation) || operation->arguments.value(gemmArgument::policy) == "1")
                continue;
            together.changes.push_back({Change::Form::Keyword, operation->site, "policy", 5, "GemmWarpPolicy.FullRow"});
            finding.remedies.push_back({{together.changes.back()}, Stage::Source});
        }
        if (together.changes.size() > 1)
            finding.remedies.push_back(together);
        return finding;
    }

    std::optional<Finding> reduction() const
    {
        static const QRegularExpression replicas(
            R"(dst_layout=.*?replicate_size=(\d+).*red_layout=.*?replicate_size=(\d+))",
            QRegularExpression::DotMatchesEverythingOption);
        const auto match = replicas.match(m_failure.message);
        const Operation* reduce = nullptr;
        int best = -1;
        for (const Operation& operation : m_program.operations) {
            if (operation.name != "reduce" || reducedAxis(operation) < 0)
                continue;
            const auto isUsed = [&](const Buffer* buffer) { return accessTo(operation, buffer->name) != nullptr; };
            const int score = operation.site == m_failure.site                ? 2
                              : std::ranges::any_of(fragments(false), isUsed) ? 1
                                                                              : 0;
            reduce = score > best ? &operation : reduce;
            best = std::max(best, score);
        }
        if (!reduce || !match.hasMatch())
            return std::nullopt;

        const Buffer& input = m_program.bufferOf(*reduce->tile(0));
        const Buffer& output = m_program.bufferOf(*reduce->tile(1));
        Finding finding{
            reduce->site,
            Severity::Error,
            codes::reductionLayout,
            tr("%1 spans %2 threads along the reduced axis, but %3 is replicated on %4. The kernel is valid, but "
               "TileLang cannot lay this reduction out.")
                .arg(input.name, match.captured(2), output.name, match.captured(1)),
            {{input.site, tr("%1 is %2").arg(input.name, formatType(input.dtype, input.shape))},
             {m_failure.site, tr("the compile fails once this is added")}}};
        const int axis = reducedAxis(*reduce);
        const auto length =
            static_cast<quint64>(std::clamp<qint64>(reduce->tile(0)->extent[axis].constant().value_or(1), 1, 1 << 30));
        if (!std::has_single_bit(length)) {
            const auto padded = static_cast<qint64>(std::bit_ceil(length));
            finding.message += ' '
                               + (axis + 1 == std::ssize(input.shape) ? tr("Pad %1 to %2 columns.")
                                                                      : tr("Pad %1 to %2 along that axis."))
                                     .arg(input.name)
                                     .arg(padded);
            finding.remedies = {{{resized(m_program, *reduce->tile(0), axis, padded)}, Stage::Source}};
            finding.remedies.front().changes.front().form = Change::Form::Pad;
        } else {
            finding.message += ' ' + tr("Copy the result through shared memory.");
        }
        return finding;
    }

    std::optional<Finding> noLayout() const
    {
        constexpr qint64 largestBlock = 1024;
        constexpr size_t mostTrials = 5;
        const qint64 threads = std::max<qint64>(elementCount(m_program.block).value_or(1), 1);
        const std::vector<const Buffer*> all = fragments(true);
        const auto awkward = std::ranges::find_if(all, [threads](const Buffer* buffer) {
            const qint64 count = std::max<qint64>(elementCount(buffer->shape).value_or(1), 1);
            return count % threads != 0 && threads % count != 0 && buffer->site != 0;
        });
        if (awkward == all.end())
            return noCommonLayout();

        const Buffer& buffer = **awkward;
        const qint64 count = *elementCount(buffer.shape);
        Finding finding{
            buffer.site,
            Severity::Error,
            codes::noLayout,
            tr("TileLang finds no layout that spreads the %1 elements of %2 (%3) over %4 threads, though the "
               "kernel is valid. Change the shape or the number of threads, or keep %2 in shared memory.")
                .arg(formatCount(count), buffer.name, formatExtents(buffer.shape), QString::number(threads)),
            {{m_failure.site, tr("the compile fails once this is added")},
             {m_program.site, tr("%1 threads").arg(threads)}}};
        std::vector<qint64> counts{roundUp(count, m_warpSize)};
        for (qint64 each = largestBlock / 2; each > 0; each -= m_warpSize) {
            if (count % each == 0)
                counts.push_back(each);
        }
        counts.insert(counts.end(), {2 * threads, threads / 2, m_warpSize});
        for (const qint64 each : counts) {
            const Remedy remedy{{{Change::Form::Keyword, m_program.site, "threads", -1, QString::number(each)}},
                                Stage::Source};
            if (each != threads && each >= m_warpSize && each <= largestBlock && finding.remedies.size() < mostTrials
                && std::ranges::count(finding.remedies, remedy) == 0)
                finding.remedies.push_back(remedy);
        }
        return finding;
    }

    bool sumsAcrossIterations(const Operation& operation) const
    {
        const Access* write =
            operation.site == m_failure.site && operation.name == "store" ? operation.written() : nullptr;
        const auto isUpdate = [write](const Access& read) { return read.reads && read.buffer == write->buffer; };
        const auto isLeftOut = [&](int index) {
            const Program::Control& loop = m_program.controls[index];
            return loop.form == Program::Control::Form::Parallel
                   && std::ranges::none_of(write->start, [&](const Formula& each) { return each.uses(loop.variable); });
        };
        return write && std::ranges::any_of(operation.accesses, isUpdate)
               && std::ranges::any_of(m_program.around(operation.control), isLeftOut);
    }

    std::optional<Finding> noCommonLayout() const
    {
        Finding finding{m_failure.site, Severity::Error, codes::noLayout, {}};
        QStringList names;
        for (const Buffer* buffer : fragments(false)) {
            names.append(buffer->name + " (" + formatExtents(buffer->shape) + ')');
            if (const Operation* origin = originOf(buffer->name))
                finding.related.push_back({origin->site, tr("%1 is also used here").arg(buffer->name)});
        }
        finding.message =
            tr("No layout of %1 over %2 threads gives every statement up to this one the elements that it "
               "needs on its own thread. Go through shared memory here.")
                .arg(names.join(", "), formatAxes(m_program.block));
        if (std::ranges::any_of(m_program.operations,
                                [this](const Operation& operation) { return sumsAcrossIterations(operation); }))
            finding.message =
                tr("Several iterations of this parallel loop update one element, and the layouts of %1 put "
                   "them on different threads. To sum across threads, use T.reduce_sum or T.alloc_reducer.")
                    .arg(names.join(", "));
        return names.isEmpty() ? std::nullopt : std::optional(finding);
    }

    /// Where there is no warp specialisation after all, a newer GPU has the older one's limit.
    std::optional<Finding> writtenTwice() const
    {
        Findings findings;
        checkPipelines(m_program, {"cuda", "sm_80"}, findings);
        return findings.empty() ? std::nullopt : std::optional(findings.front());
    }

    const Program& m_program;
    const Failure& m_failure;
    int m_warpSize;
};

} // namespace

void explainFailure(const Compiled& compiled, const Target& target, Findings& findings)
{
    if (!compiled.failure || !compiled.failure->isLocated)
        return;
    for (const CompiledLaunch& launch : compiled.launches) {
        if (!launch.traced
            || std::ranges::count(launch.traced->operations, compiled.failure->site, &Operation::site) == 0)
            continue;
        if (auto finding = Explainer(*launch.traced, *compiled.failure, target.warpSize()).run()) {
            std::erase_if(findings, [&](const Finding& other) {
                return other.site == finding->site && other.code == finding->code;
            });
            finding->explainsFailure = true;
            findings.push_back(std::move(*finding));
        }
        return;
    }
}

} // namespace tilescope::tilelang
