#include "analysis/snapshot/static_analysis.h"

#include "analysis/dialects/dialects.h"
#include "analysis/project/definitions.h"
#include "analysis/snapshot/planner.h"

#include <QCoreApplication>
#include <QCryptographicHash>

namespace tilescope {

QString KernelPlan::valueOf(const Argument& argument) const
{
    return facts.foldedArguments.value(argument.name, argument.code).simplified();
}

QString KernelPlan::outdatedRun() const
{
    const bool isUsed = std::ranges::count(arguments, Origin::DryRun, &Argument::origin) > 0;
    return isUsed ? invocations[invocation].outdatedRun : QString();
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
                               const StaticAnalysis* previous, const std::stop_token& stop)
    : m_file(std::move(file)), m_suppressions(*m_file)
{
    if (stop.stop_requested())
        return;
    if (const PythonFile* python = m_file->python())
        readPython(*python, options, surroundings, previous, stop);
    else
        readCpp(static_cast<const CppFile&>(*m_file), options, surroundings);

    for (KernelPlan& kernel : m_kernels) {
        if (options.project && options.target && std::ranges::count(options.project->targets, *options.target) > 0
            && kernel.target.origin == Origin::User)
            kernel.target.origin = Origin::Project;
    }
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
    common.target = chooseTarget(
        whole, {}, {options.target, surroundings.localGpu, applying, nullptr, {}, options.host.has_value()});
    for (const LogicalLine& line : file.linesIn({0, file.text().size()}))
        common.slice.marks.push_back(
            {file.text().lineAt(line.range.begin), file.text().lineAt(line.range.begin), line.hash});

    CppFacts facts = m_cppDialect->describeFile(file, common.target.target, common.arguments, surroundings.macros);
    common.target.target.lanes = facts.warpSize;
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
                                const StaticAnalysis* previous, const std::stop_token& stop)
{
    auto [definitions, helpers] = findDefinitions(file, dialects());
    if (definitions.empty() && helpers.empty())
        return;

    std::vector<const KernelDefinition*> all;
    for (std::vector<KernelDefinition>* list : {&definitions, &helpers})
        std::ranges::transform(*list, std::back_inserter(all), [](const KernelDefinition& each) { return &each; });
    const Planner planner(file, all, options, surroundings);
    m_scriptDigest = planner.scriptDigest();
    for (const KernelDefinition& helper : helpers) {
        if (stop.stop_requested())
            return;
        m_helpers.push_back(describe(planner.sliceOfHelper(helper), helper, {}, {}, previous));
    }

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

    m_usage = previous && previous->m_file == m_file
                  ? previous->m_usage
                  : std::make_shared<const std::vector<Usage>>(findUsage(file, definitions));
    const std::vector<Usage>& usage = *m_usage;
    for (size_t i = 0; i < definitions.size() && !stop.stop_requested(); ++i) {
        KernelPlan& kernel = m_kernels.emplace_back();
        kernel.definition = std::move(definitions[i]);
        // A directive says that it is meant for us after all.
        kernel.isForeign = !surroundings.otherBackEnd.isEmpty() && applying[i].empty();
        if (kernel.isForeign)
            kernel.definition.obstacle =
                QCoreApplication::translate("StaticAnalysis",
                                            "The kernels under %1 are taken to be for another maker's compiler, and "
                                            "are not checked. A <typecheck> directive has one checked")
                    .arg(surroundings.otherBackEnd);
        planner.plan(kernel, usage[i], applying[i]);
        describeKernel(kernel, previous);
        kernel.needsCallers = !kernel.awaitsRun && kernel.definition.obstacle.isEmpty()
                              && (!kernel.facts.missingArguments.isEmpty() || !kernel.unsettled.isEmpty());
        kernel.runTarget = kernel.needsCallers ? kernel.target.target : kernel.runTarget;
        if (kernel.needsCallers && planner.adoptFoundCalls(kernel, usage[i], applying[i]))
            describeKernel(kernel, previous);
    }
}

void StaticAnalysis::describeKernel(KernelPlan& kernel, const StaticAnalysis* previous)
{
    // What is passed and cannot be written down must not be taken for its default.
    Arguments arguments = kernel.arguments;
    QStringList unwritten =
        kernel.invocations.empty() ? QStringList() : kernel.invocations[kernel.invocation].unwritten;
    unwritten.removeIf([&arguments](const QString& name) { return findArgument(arguments, name) != nullptr; });
    unwritten.removeDuplicates();
    for (const QString& name : unwritten)
        arguments.push_back({name, "...", Origin::CallSite});
    kernel.facts = describe(kernel.slice, kernel.definition, arguments, kernel.target.target, previous);
    unwritten += std::exchange(kernel.facts.missingArguments, {});
    for (const Parameter& parameter : kernel.definition.parameters) {
        if (unwritten.contains(parameter.name))
            kernel.facts.missingArguments.append(parameter.name);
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
    QStringList changed = (slice.changed + slice.stateful).values();
    changed.sort();
    hash.addData((QStringList{kernel.name, target.shortName()} + changed + slice.state.keys() + slice.state.values())
                     .join('\n')
                     .toUtf8());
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
