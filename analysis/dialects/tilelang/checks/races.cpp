#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/layout/instances.h"

#include <QCoreApplication>

#include <set>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;

constexpr qint64 pointsTried = 16384;

/// It combines the values of several threads, or may.
bool isCollective(const Operation& operation)
{
    static const QStringList words{"reduce", "shfl", "shuffle", "atomic", "ballot",
                                   "call_",  "tl::", "sync",    "any",    "all"};
    return std::ranges::any_of(operation.calls + QStringList{operation.name}, [](const QString& name) {
        return std::ranges::any_of(words, [&name](const QString& word) { return name.contains(word); });
    });
}

/// One store inside a parallel loop, with the threads that the inferred layout gives its iterations to.
class RaceCheck {
    Q_DECLARE_TR_FUNCTIONS(RaceCheck)

public:
    RaceCheck(const Program& program, const Program& traced, const Operation& store, const LoopThreads& loop)
        : m_program(program),
          m_traced(traced),
          m_store(store),
          m_write(*store.written()),
          m_buffer(program.bufferOf(m_write)),
          m_loop(loop),
          m_instances(program, store.control, {}, Instances::Unknown::HoldsOutsideParallel),
          m_iteration(m_instances.use(loop.variables())),
          m_target(m_instances.use(m_write.start))
    {
        for (const Access& access : store.accesses) {
            if (access.reads && access.buffer == m_write.buffer && access.form == Access::Form::Element)
                (access.start == m_write.start ? m_update : m_neighbour) = &access;
        }
        // One run of the loop is looked at: what differs between runs is not a race within it.
        for (const int control : program.around(program.controls[loop.loop()].parent))
            m_outer.emplace_back(program.controls[control].variable);
        for (const QString& name : m_instances.variables().filter("blockIdx."))
            m_instances.pin(name);
        std::erase_if(m_outer, [](const Formula& variable) { return variable.uses("?"); });
    }

    std::optional<Finding> run()
    {
        const auto isIndex = [this](const Formula& variable) {
            return std::ranges::count(m_write.start, variable) > 0;
        };
        const bool isOneToOne = std::ranges::all_of(m_loop.variables(), isIndex);
        const auto usesThread = [](const Formula& index) { return !index.names().filter("threadIdx.").isEmpty(); };
        if (m_buffer.isManaged || std::ranges::any_of(m_write.start, usesThread)
            || (m_program.dependsOnThread(m_store.control) && !m_program.dependsOnThread(m_loop.loop())))
            return std::nullopt;
        if (m_buffer.scope == MemoryScope::Shared || m_buffer.scope == MemoryScope::Global) {
            const auto clash = isOneToOne ? std::nullopt : sharedTarget();
            return clash || !m_neighbour ? clash : neighbourRead();
        }
        return isOneToOne || !m_update ? std::nullopt : partialSum();
    }

private:
    /// Calls `visit(element, iteration, point)` for the instances of the first run of the loop that has any.
    template<typename Visit>
    void each(Visit visit, qint64 budget = pointsTried)
    {
        std::vector<CompiledFormula> outer;
        for (const Formula& variable : m_outer)
            outer.emplace_back(variable, m_instances.variables());
        std::optional<Element> run;
        m_instances.any(
            [&](Point point) {
                const auto now = elementAt(outer, point);
                if (run && now != run)
                    return true;
                run = now;
                const auto element = elementAt(m_target, point);
                const auto iteration = elementAt(m_iteration, point);
                return element && iteration && isInside(*element) && visit(*element, *iteration, point);
            },
            budget);
    }

    /// As the user wrote it: by now the loops of a nest may have been fused.
    QString describe(const Access& access) const
    {
        const auto position = static_cast<size_t>(&access - m_store.accesses.data());
        for (const Operation& original : m_traced.operations) {
            if (original.site == m_store.site && original.name == m_store.name
                && original.accesses.size() == m_store.accesses.size())
                return m_traced.describe(original.accesses[position]);
        }
        return m_program.describe(access);
    }

    bool isInside(const Element& element) const
    {
        return std::ranges::equal(element, m_buffer.shape, [](qint64 index, const Size& size) {
            return index >= 0 && index < size.value.value_or(std::numeric_limits<qint64>::max());
        });
    }

    Finding finding(const char* code, const QString& message) const
    {
        return {m_store.site,
                Severity::Warning,
                code,
                message,
                {{m_program.controls[m_loop.loop()].site, tr("the iterations of this loop run on different threads")},
                 {m_buffer.site, tr("%1 is in %2 memory").arg(m_buffer.name, scopeName(m_buffer.scope))}}};
    }

    std::optional<Finding> sharedTarget()
    {
        struct Writers {
            std::set<int> threads;
            std::optional<Element> inputs;
            bool disagree = false;
        };
        std::vector<Formula> known = m_store.inputs;
        std::erase_if(known, [](const Formula& input) { return input.uses("?") || input.uses("threadIdx.x"); });
        const std::vector<CompiledFormula> inputs = m_instances.use(known);
        std::map<Element, Writers> writers;
        each([&](const Element& element, const Element& iteration, Point point) {
            Writers& these = writers[element];
            const auto values = elementAt(inputs, point);
            const bool isNew = these.threads.insert(m_loop.placement().thread(iteration, 0)).second;
            these.disagree = these.disagree || (isNew && these.threads.size() > 1 && values != these.inputs);
            these.inputs = values;
            return false;
        });

        std::set<int> involved;
        const std::pair<const Element, Writers>* worst = nullptr;
        for (const auto& entry : writers) {
            const auto& [threads, values, disagree] = entry.second;
            if (threads.size() < 2 || threads.contains(-1) || !(m_update || disagree))
                continue;
            involved.insert(threads.begin(), threads.end());
            worst = !worst || threads.size() > worst->second.threads.size() ? &entry : worst;
        }
        if (!worst)
            return std::nullopt;
        const QString example = worst->second.threads.size() == involved.size()
                                    ? QString()
                                    : tr(" (%1 of them on %2%3)")
                                          .arg(worst->second.threads.size())
                                          .arg(m_buffer.name, describeElement(worst->first));
        if (!m_update)
            return finding(codes::race, tr("%1 threads write different values to %2 at once%3, and any one may win.")
                                            .arg(involved.size())
                                            .arg(describe(m_write), example));
        Finding result = finding(codes::race, tr("%1 threads read and write %2 at once%3, so updates are lost. Use %4.")
                                                  .arg(involved.size())
                                                  .arg(describe(m_write), example, cure(true)));
        result.remedies = {{{{Change::Form::Atomic, m_store.site}}}};
        return result;
    }

    QString cure(bool allowsAtomic) const
    {
        const bool isMax = m_store.calls.contains("max");
        const QString kind = isMax || m_store.calls.contains("min") ? (isMax ? "max" : "min") : QString();
        const QString reduction = "T.reduce_" + (kind.isEmpty() ? "sum" : kind);
        return allowsAtomic ? tr("%1 or %2").arg("T.atomic_" + (kind.isEmpty() ? "add" : kind), reduction)
                            : tr("%1 or T.alloc_reducer").arg(reduction);
    }

    /// TileLang puts barriers between statements, but none can stand between one statement's load and its store.
    std::optional<Finding> neighbourRead()
    {
        std::map<Element, int> writers;
        const std::vector<CompiledFormula> source = m_instances.use(m_neighbour->start);
        const std::vector<CompiledFormula> guards = m_instances.use(m_neighbour->guards);
        // A serial loop in between orders the iterations in a way that this does not follow.
        if (std::ranges::any_of(m_program.around(m_store.control), [this](int control) {
                return m_program.isInside(control, m_loop.loop())
                       && m_program.controls[control].form == Program::Control::Form::Serial;
            }))
            return std::nullopt;
        each([&](const Element& element, const Element& iteration, Point) {
            writers.emplace(element, m_loop.placement().thread(iteration, 0));
            return false;
        });
        std::optional<Finding> result;
        each([&](const Element&, const Element& iteration, Point point) {
            const auto holds = [&](const CompiledFormula& guard) { return guard.at(point).value_or(0) != 0; };
            const auto writer = writers.find(elementAt(source, point).value_or(Element()));
            const int reader = m_loop.placement().thread(iteration, 0);
            if (writer == writers.end() || writer->second == reader || reader < 0
                || !std::ranges::all_of(guards, holds))
                return false;
            result =
                finding(codes::race, tr("Thread %1 reads %2%3 as %4 while thread %5 writes it as %6, so it may get "
                                        "either value. Write to a second buffer.")
                                         .arg(reader)
                                         .arg(m_buffer.name, describeElement(writer->first), describe(*m_neighbour))
                                         .arg(writer->second)
                                         .arg(describe(m_write)));
            return true;
        });
        return result;
    }

    /// The first statement after the loop that reads the buffer; null if there is none, or if the sums may be combined.
    const Operation* consumer() const
    {
        const Operation* first = nullptr;
        for (const Operation& operation : m_program.operations) {
            const auto touches = [&](bool Access::*how) {
                return std::ranges::any_of(operation.accesses, [&](const Access& access) {
                    return m_program.storageOf(access) == m_buffer.storage && (access.*how || access.start.empty());
                });
            };
            const bool isInLoop = m_program.isInside(operation.control, m_loop.loop());
            if (isInLoop && &operation != &m_store && (touches(&Access::writes) || touches(&Access::reads)))
                return nullptr; // a temporary of each iteration
            if (!isInLoop && &operation > &m_store && !first && touches(&Access::reads))
                first = &operation;
        }
        const auto mayCombine = [&](const Operation& operation) {
            return &operation >= first && isCollective(operation) && operation.name != "reduce";
        };
        if (!first || std::ranges::any_of(m_program.operations, mayCombine))
            return nullptr;
        if (m_buffer.scope == MemoryScope::Fragment)
            return first;
        // Each thread may mean to have a sum of its own, unless they all put it in the same place.
        const Access* result = first->name == "store" ? first->written() : nullptr;
        const auto varies = [](const Formula& index) {
            return !index.names().filter("threadIdx.").isEmpty() || index.uses("?");
        };
        const bool isOnePlace =
            result && m_program.bufferOf(*result).scope != MemoryScope::Local
            && std::ranges::none_of(result->start, varies)
            && m_program.outermost(first->control, Program::Control::Form::Parallel) == Program::top;
        return isOnePlace ? first : nullptr;
    }

    std::optional<Finding> partialSum()
    {
        const Operation* reader = consumer();
        if (!reader)
            return std::nullopt;
        // Right only if the very same threads run every iteration that adds to one element.
        std::map<Element, std::set<std::vector<int>>> runners;
        each(
            [&](const Element& element, const Element& iteration, Point) {
                std::vector<int> threads = m_loop.placement().threads(iteration);
                std::ranges::sort(threads);
                if (threads.front() >= 0)
                    runners[element].insert(std::move(threads));
                return false;
            },
            std::max<qint64>(pointsTried / m_loop.replicas(), 64));
        const auto split = std::ranges::find_if(runners, [](const auto& entry) { return entry.second.size() > 1; });
        if (split == runners.end())
            return std::nullopt;
        const QString name = m_buffer.name + (m_buffer.isVariable ? QString() : describeElement(split->first));
        Finding result =
            finding(codes::crossThreadSum,
                    tr("The iterations that update %1 run on %2 different threads. Each changes only its own "
                       "copy in a register, so line %3 gets one thread's part. Use %4.")
                        .arg(name)
                        .arg(split->second.size() * split->second.begin()->size())
                        .arg(lineMark(reader->site), cure(false)));
        result.related.back() = {reader->site, tr("the partial result is used here")};
        return result;
    }

    const Program& m_program;
    const Program& m_traced;
    const Operation& m_store;
    const Access& m_write;
    const Program::Buffer& m_buffer;
    const LoopThreads& m_loop;
    Instances m_instances;
    std::vector<CompiledFormula> m_iteration;
    std::vector<CompiledFormula> m_target;
    std::vector<Formula> m_outer;
    const Access* m_update = nullptr;    ///< A read of the element that is written.
    const Access* m_neighbour = nullptr; ///< A read of another element of that buffer.
};

} // namespace

void checkRaces(const Program& laidOut, const Program& traced, Findings& findings)
{
    QSet<int> reported;
    for (const Operation& operation : laidOut.operations) {
        if (operation.name != "store" || !operation.written() || reported.contains(operation.site))
            continue;
        const LoopThreads loop(laidOut, operation.control);
        if (auto finding = loop.isKnown() ? RaceCheck(laidOut, traced, operation, loop).run() : std::nullopt) {
            findings.push_back(std::move(*finding));
            reported.insert(operation.site);
        }
    }
}

} // namespace tilescope::tilelang
