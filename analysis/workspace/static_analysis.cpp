#include "analysis/workspace/static_analysis.h"

#include <QCryptographicHash>

namespace tilescope {
namespace {

/// Where short names clash, the whole path tells kernels apart, and failing that their order.
void nameKernels(std::vector<KernelDefinition>& kernels)
{
    QHash<QString, int> uses;
    for (const KernelDefinition& kernel : kernels)
        ++uses[kernel.name];
    QHash<QString, int> seen;
    for (KernelDefinition& kernel : kernels) {
        if (uses[kernel.name] > 1)
            kernel.name = kernel.launcher.end > 0 ? kernel.path.front() + '.' + kernel.name : kernel.path.join('.');
        if (const int count = ++seen[kernel.name]; count > 1)
            kernel.name += '#' + QString::number(count);
    }
}

} // namespace

QString KernelPlan::valueOf(const Argument& argument) const
{
    return facts.foldedArguments.value(argument.name, argument.code).simplified();
}

std::optional<TextEdit> KernelPlan::directiveForArguments(const SourceFile& file) const
{
    std::vector<std::pair<QString, QString>> settings;
    for (const Argument& argument : arguments) {
        if (argument.origin == Origin::User || argument.origin == Origin::DryRun)
            settings.emplace_back(argument.name, argument.code);
    }
    if (target.origin == Origin::User || target.origin == Origin::DryRun)
        settings.emplace_back("target", target.target.spelling());
    if (settings.empty())
        return std::nullopt;
    return writeDirective(file, definition, ownDirective ? &*ownDirective : nullptr, settings);
}

StaticAnalysis::StaticAnalysis(SourceFilePtr file, const Options& options, const Surroundings& surroundings,
                               const StaticAnalysis* previous)
    : m_file(std::move(file)), m_suppressions(*m_file)
{
    if (const PythonFile* python = m_file->python())
        readPython(*python, options, surroundings, previous);
    else
        readCpp(static_cast<const CppFile&>(*m_file), options, surroundings);

    auto chosen = std::ranges::find_if(
        m_kernels, [&](const KernelPlan& kernel) { return kernel.definition.name == options.selectedKernel; });
    if (chosen == m_kernels.end())
        chosen = std::ranges::find_if(
            m_kernels, [&](const KernelPlan& kernel) { return isNamed(kernel.definition, options.selectedKernel); });
    if (chosen != m_kernels.end())
        m_selected = static_cast<int>(chosen - m_kernels.begin());
    else if (m_selected < 0 && !m_kernels.empty())
        m_selected = 0;
}

void StaticAnalysis::readCpp(const CppFile& file, const Options& options, const Surroundings& surroundings)
{
    const auto dialect = std::ranges::find_if(dialects(), [&file](const Dialect* each) { return each->claims(file); });
    if (dialect == dialects().end())
        return;
    m_cppDialect = *dialect;

    // The file is compiled as a whole, so its directives are for all of it, and must be read before it can be parsed.
    KernelDefinition whole{m_cppDialect, {}, {}};
    whole.parameters = {{"flags", Parameter::Role::Option}};
    auto [directives, problems] = readDirectives(file, {whole});
    m_directiveProblems = std::move(problems);
    std::vector<const Directive*> applying;
    for (const Directive& directive : directives)
        applying.push_back(&directive);
    KernelPlan common;
    common.arguments = chooseArguments(whole, options.arguments, applying, nullptr, {});
    common.target = chooseTarget(whole, {}, {options.target, surroundings.localGpu, applying, nullptr, {}});
    for (const LogicalLine& line : file.linesIn({0, file.text().size()}))
        common.slice.marks.push_back(
            {file.text().lineAt(line.range.begin), file.text().lineAt(line.range.begin), line.hash});

    CppFacts facts = m_cppDialect->describeFile(file, common.target.target, common.arguments);
    for (auto& [definition, own] : facts.kernels) {
        KernelPlan& kernel = m_kernels.emplace_back(common);
        kernel.definition = std::move(definition);
        kernel.definition.parameters = whole.parameters;
        kernel.facts = std::move(own);
    }
    m_helpers = {facts.elsewhere};
    m_fileFacts = std::move(facts);
}

void StaticAnalysis::readPython(const PythonFile& file, const Options& options, const Surroundings& surroundings,
                                const StaticAnalysis* previous)
{
    std::vector<KernelDefinition> definitions;
    std::vector<KernelDefinition> helpers;
    for (const Dialect* dialect : dialects()) {
        if (!dialect->mayBeIn(m_file->text().bytes()))
            continue;
        for (KernelDefinition& definition : dialect->findDefinitions(file))
            (definition.isHelper ? helpers : definitions).push_back(std::move(definition));
    }
    if (definitions.empty() && helpers.empty())
        return;
    std::ranges::stable_sort(definitions, {}, &KernelDefinition::range);
    nameKernels(definitions);

    const Slicer slicer(file);
    for (const KernelDefinition& helper : helpers)
        m_helpers.push_back(describe(slicer.slice(helper.range.begin, {}), helper, {}, {}, previous));

    auto [directives, problems] = readDirectives(*m_file, definitions);
    m_directiveProblems = std::move(problems);
    std::ranges::stable_partition(directives, &Directive::isGeneral);
    std::vector<std::vector<const Directive*>> applying(definitions.size());
    for (const Directive& directive : directives) {
        for (const int index : directive.kernels)
            applying[index].push_back(&directive);
        if (m_selected < 0 && directive.namesKernel && !directive.kernels.empty())
            m_selected = directive.kernels.front();
    }

    const std::vector<Usage> usage = findUsage(file, definitions);
    for (size_t i = 0; i < definitions.size(); ++i) {
        KernelPlan& kernel = m_kernels.emplace_back();
        kernel.definition = std::move(definitions[i]);
        plan(kernel, usage[i], applying[i], options, surroundings, slicer);
        kernel.facts = describe(kernel.slice, kernel.definition, kernel.arguments, kernel.target.target, previous);
    }
}

void StaticAnalysis::plan(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives,
                          const Options& options, const Surroundings& surroundings, const Slicer& slicer)
{
    const KernelDefinition& definition = kernel.definition;
    const KernelOptions own = options.kernels.value(definition.name);
    kernel.invocations = surroundings.recorded.value(definition.path.join('.'));
    for (Invocation& recorded : kernel.invocations) {
        std::erase_if(recorded.arguments, [&definition](const Argument& argument) {
            // The value of a run-time scalar says nothing about the code, and a parameter may have gone since.
            const auto parameter = std::ranges::find(definition.parameters, argument.name, &Parameter::name);
            return parameter == definition.parameters.end()
                   || (parameter->role == Parameter::Role::RunTime && !argument.code.startsWith("MockTensor("));
        });
    }
    kernel.invocations.insert(kernel.invocations.end(), usage.invocations.begin(), usage.invocations.end());
    rankInvocations(kernel.invocations, definition);
    const int wanted = own.invocation.value_or(options.invocation);
    kernel.invocation = wanted < std::ssize(kernel.invocations) ? wanted : 0;
    const Invocation* invocation = kernel.invocations.empty() ? nullptr : &kernel.invocations[kernel.invocation];
    if (!directives.empty() && !directives.back()->isGeneral && directives.back()->isComment
        && directives.back()->kernels.size() == 1)
        kernel.ownDirective = *directives.back();

    QMap<QString, QString> typed = options.arguments;
    typed.insert(own.arguments);
    kernel.arguments = chooseArguments(definition, typed, directives, invocation, usage);

    QStringList expressions = invocation ? invocation->options.values() : QStringList();
    for (const Argument& argument : kernel.arguments) {
        if (argument.origin != Origin::Default && !argument.code.front().isDigit())
            expressions.append(argument.code);
    }
    const auto tree = expressions.isEmpty() ? nullptr : Tree::ofExpression("[(" + expressions.join("\n), (") + "\n)]");
    kernel.slice =
        slicer.slice((definition.launcher.end > 0 ? definition.launcher : definition.range).begin,
                     tree ? usedNames(tree->expression()) : NameSet(), invocation ? invocation->calledAt : -1);
    kernel.target =
        chooseTarget(definition, kernel.slice,
                     {options.target, surroundings.localGpu, directives, invocation, usage.decoratorTarget});
    if (!usage.decoratorTarget.isEmpty())
        kernel.targetSpellings.push_back(
            {usage.decoratorTarget, definition.target.range(), definition.target.is(Kind::String)});
    for (const Invocation& call : usage.invocations) {
        if (!call.target.isEmpty() && call.targetNode)
            kernel.targetSpellings.push_back({call.target, call.targetNode.range(), call.targetNode.is(Kind::String)});
    }
}

KernelFacts StaticAnalysis::describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                                     const Target& target, const StaticAnalysis* previous)
{
    QCryptographicHash hash(QCryptographicHash::Md5);
    std::vector<Range> statements;
    for (const TopLevel* statement : slice.statements) {
        statements.push_back(statement->range);
        hash.addData(QByteArrayView(m_file->text().bytes())
                         .sliced(statement->range.begin, statement->range.end - statement->range.begin));
        hash.addData(QByteArrayView("\0", 1));
    }
    hash.addData((kernel.name + ' ' + target.shortName()).toUtf8());
    for (const Argument& argument : arguments)
        hash.addData(
            ('\n' + argument.name + (argument.origin == Origin::Default ? ':' : '=') + argument.code).toUtf8());

    auto traced = previous ? previous->m_traced.value(hash.result()) : nullptr;
    if (!traced) {
        traced = std::make_shared<const Traced>(
            Traced{statements, kernel.dialect->describe(slice, kernel, arguments, target)});
        ++m_tracedCount;
    }
    m_traced.insert(hash.result(), traced);

    KernelFacts facts = traced->facts;
    facts.isCutShort = facts.isCutShort || std::ranges::any_of(kernel.nodes, [](Node function) {
                           return std::cmp_greater(function[Field::Parameters].children().size(), mostParameters);
                       });
    facts.moveRanges([&](Range range) {
        const auto index =
            std::max<qsizetype>(std::ranges::upper_bound(traced->statements, range.begin, {}, &Range::begin)
                                    - traced->statements.begin() - 1,
                                0);
        const int shift = statements[index].begin - traced->statements[index].begin;
        return Range{range.begin + shift, range.end + shift};
    });
    return facts;
}

} // namespace tilescope
