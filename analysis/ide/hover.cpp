#include "analysis/ide/hover.h"

#include "analysis/base/format.h"
#include "analysis/ide/budget.h"
#include "analysis/ide/cursor.h"
#include "analysis/ide/heat.h"
#include "analysis/ide/hints.h"
#include "analysis/ide/layouts.h"
#include "analysis/ide/scopes.h"
#include "analysis/ide/symbols.h"
#include "analysis/listing/instruction_mix.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class Hoverer {
    Q_DECLARE_TR_FUNCTIONS(Hover)

public:
    Hoverer(const Snapshot& snapshot, int offset)
        : m_snapshot(snapshot), m_word(wordAt(snapshot.text(), offset)), m_name(snapshot.text().text(m_word))
    {
        const KernelState* around = snapshot.kernelAt(offset);
        around = around ? around : snapshot.visitorAt(offset);
        m_kernel = around ? around : snapshot.shown();
    }

    std::optional<Hover> run() const
    {
        if (m_name.isEmpty() || commentAt(m_snapshot.file(), m_word.begin))
            return std::nullopt;
        const QString qualifier = qualifierOf(m_snapshot.text(), m_word);
        if (m_kernel && qualifier.isEmpty()) {
            for (const auto describe : {&Hoverer::kernel, &Hoverer::buffer, &Hoverer::argument}) {
                if (auto hover = (this->*describe)())
                    return hover;
            }
        }
        if (auto hover = qualifier.isEmpty() ? declaredElsewhere() : std::nullopt)
            return hover;
        const auto entry = lookUpApi(m_snapshot, qualifier.isEmpty() ? m_name : qualifier + '.' + m_name);
        std::optional<Hover> hover = m_kernel ? launch() : std::nullopt;
        hover = hover || !m_kernel ? hover : loop();
        if (hover && entry)
            hover->paragraphs.append(entry->signature + '\n' + entry->summary);
        if (hover || !entry)
            return hover;
        return Hover{m_word, entry->signature, QStringList{entry->summary} + accesses() + instructions() + counts()};
    }

private:
    std::optional<Hover> kernel() const
    {
        const KernelPlan& plan = *m_kernel->plan;
        if (plan.definition.nameRange != m_word)
            return std::nullopt;
        Hover hover{m_word, plan.definition.name, {tr("Target: %1").arg(describeTarget(m_snapshot.text(), plan))}};
        for (const LaunchSummary& launch : summariseLaunches(m_snapshot.file(), *m_kernel, Staleness::Excluded))
            hover.paragraphs.append((describeLaunch(launch) + '\n' + describeResources(launch)).trimmed());
        if (!plan.arguments.empty())
            hover.paragraphs.append(describeArguments(m_snapshot.text(), plan).join('\n'));
        return hover;
    }

    std::optional<Hover> buffer() const
    {
        Range around = m_kernel->plan->definition.range;
        for (const TopLevel* statement : m_kernel->plan->slice.statements)
            around = statement->range.contains(m_word.begin) ? statement->range : around;
        std::optional<BufferSummary> nearest;
        for (BufferSummary& summary : summariseBuffers(m_snapshot.file(), *m_kernel, Staleness::Excluded)) {
            const Range declared = summary.buffer.range;
            const bool isVisible =
                around.contains(m_word.begin) && around.contains(declared.begin) && declared.begin <= m_word.begin;
            if (summary.buffer.name == m_name && isVisible && (!nearest || declared > nearest->buffer.range))
                nearest = std::move(summary);
        }
        if (!nearest)
            return std::nullopt;

        Hover hover{m_word, m_name + ": " + describeBuffer(*nearest)};
        const auto count = elementCount(nearest->buffer.shape);
        if (const auto bytes = byteCount(nearest->buffer.shape, nearest->buffer.dtype);
            bytes && count && !nearest->buffer.shape.empty())
            hover.paragraphs.append(
                tr("%1 of %2, %3 bytes").arg(formatElements(*count), nearest->buffer.dtype, formatCount(*bytes)));
        for (const LayoutSubject& subject : layoutSubjects(m_snapshot.file(), *m_kernel, Staleness::Excluded)) {
            if (subject.name == m_name && subject.line == nearest->line && !subject.conflict) {
                hover.paragraphs += paragraphsOn(subject);
                break;
            }
        }
        return hover;
    }

    /// In a helper that no kernel reaches, or in C++ outside its kernels.
    std::optional<Hover> declaredElsewhere() const
    {
        if (const Symbol* symbol = findSymbol(m_snapshot, m_name, m_word.begin))
            return Hover{m_word, symbol->form == Symbol::Form::Buffer
                                     ? m_name + ": " + symbol->detail
                                     : (symbol->detail.isEmpty() ? "__global__ void" : symbol->detail) + ' ' + m_name};
        const PythonFile* python = m_snapshot.file().python();
        const Range bound = python ? bindingOf(*python, m_name, m_word.begin).range() : Range();
        for (const KernelFacts& helper : m_snapshot.analysis->helpers()) {
            if (const auto buffer = std::ranges::find(helper.buffers, bound, &Buffer::range);
                buffer != helper.buffers.end())
                return Hover{m_word, m_name + ": " + describeBuffer({*buffer}),
                             buffer->layout ? QStringList{describeLayout(*buffer->layout)} : QStringList()};
        }
        return std::nullopt;
    }

    /// Whether the word is the name of the function that `call` calls.
    bool isCalleeOf(Range call) const
    {
        const int begin = m_word.begin - static_cast<int>(qualifierOf(m_snapshot.text(), m_word).toUtf8().size());
        return (call.begin == m_word.begin || call.begin == begin - 1)
               && m_snapshot.text().bytes().mid(m_word.end, 1) != ".";
    }

    std::optional<Hover> launch() const
    {
        if (std::ranges::none_of(m_kernel->plan->facts.launches,
                                 [this](const Launch& launch) { return isCalleeOf(launch.range); }))
            return std::nullopt;
        for (const LaunchSummary& launch : summariseLaunches(m_snapshot.file(), *m_kernel, Staleness::Excluded)) {
            if (launch.line != m_snapshot.file().statementLine(m_word.begin))
                continue;
            Hover hover{m_word, describeLaunch(launch)};
            QStringList lines;
            for (const QStringList& part : describeBudget(budgetOf(launch, m_kernel->plan->target.target)))
                lines.append(part.join(": "));
            if (!lines.isEmpty())
                hover.paragraphs.append(lines.join('\n'));
            return hover;
        }
        return std::nullopt;
    }

    std::optional<Hover> loop() const
    {
        const std::vector<Loop>& loops = m_kernel->plan->facts.loops;
        const auto loop = std::ranges::find_if(loops, [this](const Loop& each) { return isCalleeOf(each.range); });
        if (loop == loops.end())
            return std::nullopt;
        const int line = m_snapshot.file().statementLine(m_word.begin);
        for (const LayoutSubject& subject : layoutSubjects(m_snapshot.file(), *m_kernel, Staleness::Excluded)) {
            if (subject.form == LayoutSubject::Form::Loop && subject.line == line)
                return Hover{m_word, subject.title, paragraphsOn(subject)};
        }
        return Hover{m_word, describeLoop(*loop, nullptr)};
    }

    QStringList paragraphsOn(const LayoutSubject& subject) const
    {
        QStringList paragraphs;
        if (const auto tile = subject.tile())
            paragraphs.append(summariseTile(*tile, m_kernel->plan->target.target.warpSize()));
        if (subject.layout)
            paragraphs.append(describeLayout(*subject.layout));
        return paragraphs;
    }

    std::optional<Hover> argument() const
    {
        const KernelPlan& plan = *m_kernel->plan;
        const Argument* found =
            plan.definition.range.contains(m_word.begin) ? findArgument(plan.arguments, m_name) : nullptr;
        if (!found)
            return std::nullopt;
        return Hover{m_word, m_name + " = " + plan.valueOf(*found), {describeOrigin(*found, m_snapshot.text())}};
    }

    QStringList accesses() const
    {
        const int line = m_snapshot.file().statementLine(m_word.begin);
        const CompiledView view = m_kernel ? m_kernel->current : CompiledView();
        QStringList lines;
        for (const MemoryAccess& access : view ? view->memoryAccesses : std::vector<MemoryAccess>()) {
            if (view.involves(access.site, line))
                lines.append(describeAccess(access));
        }
        lines.removeDuplicates();
        return lines.isEmpty() ? lines : QStringList{lines.join('\n')};
    }

    QStringList counts() const
    {
        const QString text = heatOf(m_snapshot).describe(m_snapshot.text().lineAt(m_word.begin));
        return text.isEmpty() ? QStringList() : QStringList{text};
    }

    QStringList instructions() const
    {
        constexpr int opcodesShown = 8;
        const int line = m_snapshot.file().statementLine(m_word.begin);
        const CompiledView view = m_kernel ? m_kernel->current : CompiledView();
        const auto sass = view ? view->listing("sass") : nullptr;
        const InstructionMix mix =
            sass ? instructionMix(*sass, [&](int site) { return view.involves(site, line); }) : InstructionMix();
        return mix.empty() ? QStringList()
                           : QStringList{tr("SASS of this line: %1").arg(describeMix(mix, opcodesShown))};
    }

    const Snapshot& m_snapshot;
    Range m_word;
    QString m_name;
    const KernelState* m_kernel = nullptr;
};

} // namespace

std::optional<Hover> hoverAt(const Snapshot& snapshot, int offset)
{
    return Hoverer(snapshot, offset).run();
}

} // namespace tilescope
