#include "analysis/ide/navigation.h"

#include "analysis/ide/layouts.h"
#include "analysis/listing/instruction_mix.h"
#include "analysis/model/format.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

/// The word around `offset`.
Range wordAt(const SourceText& text, int offset)
{
    Range word{std::clamp(offset, 0, text.size()), std::clamp(offset, 0, text.size())};
    while (word.begin > 0 && isWordByte(text.bytes()[word.begin - 1]))
        --word.begin;
    while (word.end < text.size() && isWordByte(text.bytes()[word.end]))
        ++word.end;
    return word;
}

/// `a.b` before the word `c` of `a.b.c`.
QString qualifierOf(const SourceText& text, Range word)
{
    int begin = word.begin;
    while (begin > 0 && text.bytes()[begin - 1] == '.')
        begin = wordAt(text, begin - 1).begin;
    return begin == word.begin ? QString() : text.text({begin, word.begin - 1});
}

class Hoverer {
    Q_DECLARE_TR_FUNCTIONS(Hover)

public:
    Hoverer(const Snapshot& snapshot, int offset)
        : m_snapshot(snapshot), m_word(wordAt(snapshot.text(), offset)), m_name(snapshot.text().text(m_word))
    {
        const KernelState* around = kernelAt(snapshot, offset);
        m_kernel = around ? around : snapshot.selected();
    }

    std::optional<Hover> run() const
    {
        const auto inComment = [this](Range comment) { return comment.contains(m_word.begin); };
        if (m_name.isEmpty() || std::ranges::any_of(m_snapshot.file().comments(), inComment))
            return std::nullopt;
        const QString qualifier = qualifierOf(m_snapshot.text(), m_word);
        if (m_kernel && qualifier.isEmpty()) {
            for (const auto describe : {&Hoverer::kernel, &Hoverer::buffer, &Hoverer::argument}) {
                if (auto hover = (this->*describe)())
                    return hover;
            }
        }
        if (auto hover = loop())
            return hover;
        return api(qualifier.isEmpty() ? m_name : qualifier + '.' + m_name);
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
        const auto& statements = m_kernel->plan->slice.statements;
        const auto around = std::ranges::find_if(
            statements, [this](const TopLevel* statement) { return statement->range.contains(m_word.begin); });
        std::optional<BufferSummary> nearest;
        for (BufferSummary& summary : summariseBuffers(m_snapshot.file(), *m_kernel, Staleness::Excluded)) {
            const Range declared = summary.buffer.range;
            const bool isVisible = around != statements.end() && (*around)->range.contains(declared.begin)
                                   && declared.begin <= m_word.begin;
            if (summary.buffer.name == m_name && isVisible && (!nearest || declared > nearest->buffer.range))
                nearest = std::move(summary);
        }
        if (!nearest)
            return std::nullopt;

        Hover hover{m_word, m_name + ": " + describeBuffer(*nearest)};
        const auto count = elementCount(nearest->buffer.shape);
        if (const auto bytes = byteCount(nearest->buffer.shape, nearest->buffer.dtype); bytes && count)
            hover.paragraphs.append(
                tr("%1 elements of %2, %3 bytes").arg(formatCount(*count), nearest->buffer.dtype, formatCount(*bytes)));
        for (const LayoutSubject& subject : layoutSubjects(m_snapshot.file(), *m_kernel, Staleness::Excluded)) {
            if (subject.name == m_name && subject.line == nearest->line && !subject.conflict) {
                hover.paragraphs += paragraphsOn(subject);
                break;
            }
        }
        return hover;
    }

    std::optional<Hover> loop() const
    {
        const int line = m_snapshot.file().statementLine(m_word.begin);
        for (const LayoutSubject& subject : m_name == "Parallel" && m_kernel
                                                ? layoutSubjects(m_snapshot.file(), *m_kernel, Staleness::Excluded)
                                                : std::vector<LayoutSubject>()) {
            if (subject.form == LayoutSubject::Form::Loop && subject.line == line)
                return Hover{m_word, subject.title, paragraphsOn(subject)};
        }
        return std::nullopt;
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
        return Hover{m_word,
                     m_name + " = " + plan.valueOf(*found),
                     {describeOrigin(found->origin, m_snapshot.text().lineAt(found->range.begin))}};
    }

    std::optional<Hover> api(const QString& dotted) const
    {
        for (const QString& path : m_snapshot.file().aliases().resolve(dotted)) {
            for (const Dialect* dialect : dialects()) {
                if (const auto entry = dialect->lookUp(path))
                    return Hover{m_word, entry->signature, QStringList{entry->summary} + accesses() + instructions()};
            }
        }
        return std::nullopt;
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

const KernelState* kernelAt(const Snapshot& snapshot, int offset)
{
    const auto holds = [offset](const KernelState& kernel) { return kernel.plan->definition.range.touches(offset); };
    if (snapshot.selected() && holds(*snapshot.selected()))
        return snapshot.selected();
    const auto found = std::ranges::find_if(snapshot.kernels, holds);
    return found == snapshot.kernels.end() ? nullptr : &*found;
}

std::optional<Hover> hoverAt(const Snapshot& snapshot, int offset)
{
    return Hoverer(snapshot, offset).run();
}

Completions completionsAt(const Snapshot& snapshot, int offset)
{
    const PythonFile& file = snapshot.file();
    const Range word{wordAt(file.text(), offset).begin, offset};
    const QString prefix = file.text().text(word);
    NameSet words;
    if (const QString qualifier = qualifierOf(file.text(), word); !qualifier.isEmpty()) {
        for (const Dialect* dialect : dialects()) {
            for (const ApiEntry& entry : dialect->members(file.aliases().resolve(qualifier).value(0)))
                words.insert(entry.name);
        }
    } else if (std::ranges::none_of(file.comments(), [offset](Range comment) { return comment.touches(offset); })) {
        for (const TopLevel& statement : file.topLevel()) {
            words.unite(statement.names->binds);
            walk(statement.range.touches(offset) ? statement.node : Node(), [&](Node node) {
                if (node.is(Kind::Function)) {
                    words.unite(boundNames(node[Field::Body]));
                    for (const ParameterNode& parameter : parametersOf(node))
                        words.insert(parameter.name.string());
                }
                return true;
            });
        }
    }
    words.removeIf([&prefix](const QString& candidate) { return !candidate.startsWith(prefix) || candidate == "*"; });
    QStringList sorted = words.values();
    sorted.sort();
    return {word, sorted};
}

std::vector<Symbol> outline(const Snapshot& snapshot)
{
    std::vector<Symbol> symbols;
    auto kernel = snapshot.kernels.begin();
    for (const TopLevel& statement : snapshot.file().topLevel()) {
        const bool holdsKernel =
            kernel != snapshot.kernels.end() && kernel->plan->definition.range.begin < statement.range.end;
        for (; kernel != snapshot.kernels.end() && kernel->plan->definition.range.begin < statement.range.end;
             ++kernel) {
            const KernelDefinition& definition = kernel->plan->definition;
            Symbol& symbol =
                symbols.emplace_back(Symbol{definition.name, {}, Symbol::Form::Kernel, definition.nameRange});
            for (const BufferSummary& summary : summariseBuffers(snapshot.file(), *kernel, Staleness::Excluded)) {
                const Buffer& buffer = summary.buffer;
                if (buffer.range.end > 0)
                    symbol.children.push_back(
                        {buffer.name, formatType(buffer.dtype, buffer.shape), Symbol::Form::Buffer, buffer.range});
            }
        }
        if (const Node node = undecorated(statement.node);
            !holdsKernel && (node.is(Kind::Function) || node.is(Kind::Class)))
            symbols.push_back({node[Field::Name].string(),
                               {},
                               node.is(Kind::Class) ? Symbol::Form::Class : Symbol::Form::Function,
                               node[Field::Name].range()});
    }
    return symbols;
}

} // namespace tilescope
