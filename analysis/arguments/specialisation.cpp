#include "analysis/arguments/specialisation.h"

#include "analysis/base/dtype.h"

namespace tilescope {

QString withDtypeSpelled(const QString& code, const Dialect& dialect)
{
    if (code == "bool" || canonicalDtype(code) != code)
        return code;
    QString spelled = '"' + code + '"';
    const QHash<QString, QString> aliases = dialect.argumentAliases();
    for (const auto& [alias, module] : aliases.asKeyValueRange()) {
        for (const ApiEntry& entry : dialect.members(module)) {
            if (entry.isDtype && canonicalDtype(entry.name) == code && (spelled.startsWith('"') || entry.name == code))
                spelled = alias + '.' + entry.name;
        }
    }
    return spelled;
}

Arguments chooseArguments(const KernelDefinition& kernel, const QMap<QString, QString>& typed,
                          const std::vector<const Directive*>& directives, const Invocation* invocation,
                          const Usage& usage)
{
    // A call that passes one of the tuner's values itself is not tuned, and has the defaults of the others.
    const bool isTuned = invocation && std::ranges::none_of(usage.firstConfiguration, [&](const Argument& each) {
                             return findArgument(invocation->arguments, each.name) != nullptr;
                         });
    Arguments chosen;
    for (const Parameter& parameter : kernel.parameters) {
        const QString& name = parameter.name;
        const Argument* given = invocation ? findArgument(invocation->arguments, name) : nullptr;
        for (const Directive* directive : directives) {
            if (const Argument* argument = findArgument(directive->arguments, name))
                given = argument;
        }
        // `block_M=None` is how an autotuned function says that the tuner fills it in.
        const Argument* tuned = findArgument(usage.firstConfiguration, name);
        const bool hasDefault =
            parameter.defaultValue && !(tuned && (isTuned || parameter.defaultValue.is(Kind::None)));

        if (!typed.value(name).isEmpty())
            chosen.push_back({name, typed[name], Origin::User});
        else if (given)
            chosen.push_back(*given);
        else if (parameter.role == Parameter::Role::Unused || (invocation && invocation->unwritten.contains(name)))
            continue; // the caller passes something, and that need not be the default
        else if (hasDefault)
            chosen.push_back({name, parameter.defaultValue.string(), Origin::Default, parameter.defaultValue.range()});
        else if (tuned)
            chosen.push_back(*tuned);
    }

    for (Argument& argument : chosen) {
        if (argument.origin <= Origin::Directive)
            argument.code = withDtypeSpelled(argument.code, *kernel.dialect);
    }

    // Once every size is set by hand, the tensors of some call would only contradict them.
    const auto isSetByHand = [&chosen](const Parameter& size) {
        const Argument* argument = findArgument(chosen, size.name);
        return size.role == Parameter::Role::Size && argument && argument->origin <= Origin::Directive;
    };
    const auto sizes = std::ranges::count(kernel.parameters, Parameter::Role::Size, &Parameter::role);
    if (sizes > 0 && std::ranges::count_if(kernel.parameters, isSetByHand) == sizes) {
        std::erase_if(chosen, [&kernel](const Argument& argument) {
            return argument.origin > Origin::Directive
                   && std::ranges::find(kernel.parameters, argument.name, &Parameter::name)->role
                          == Parameter::Role::RunTime;
        });
    }
    return chosen;
}

TargetChoice chooseTarget(const KernelDefinition& kernel, const Slice& slice, const TargetSources& sources)
{
    std::vector<TargetChoice> candidates;
    std::optional<Diagnostic> problem;
    const auto offer = [&](const QString& text, Origin origin, Range range) {
        const ParsedTarget parsed = text.isEmpty() ? ParsedTarget() : parseTarget(text);
        if (parsed.error.isEmpty())
            candidates.push_back({parsed.target, origin, range});
        else if (!problem)
            problem = {range, Severity::Warning, codes::badTarget, parsed.error};
    };
    if (sources.typed && (sources.typed->kind.isEmpty() || kernel.dialect->suits(*sources.typed)))
        candidates.push_back({*sources.typed, Origin::User});
    for (const Directive* directive : std::vector(sources.directives.rbegin(), sources.directives.rend())) {
        if (directive->target)
            candidates.push_back({*directive->target, Origin::Directive, directive->range});
    }
    if (sources.invocation)
        offer(sources.invocation->target, sources.invocation->origin, sources.invocation->range);
    offer(sources.decorator, Origin::Decorator, kernel.target.range());
    offer(qEnvironmentVariable(kernel.dialect->targetVariable().constData()), Origin::Environment, kernel.nameRange);
    const size_t named = candidates.size();
    if (sources.localGpu && kernel.dialect->suits(*sources.localGpu))
        candidates.push_back({*sources.localGpu, sources.isOnHost ? Origin::HostGpu : Origin::LocalGpu});
    candidates.push_back({kernel.dialect->fallbackTarget(slice), Origin::Assumed});

    // An `auto` in the file defers to what follows it; one that the user picks means this machine.
    const bool wantsLocal = sources.typed && sources.typed->kind.isEmpty();
    const auto first =
        std::find_if(candidates.begin() + static_cast<qsizetype>(wantsLocal ? named : 0), candidates.end(),
                     [](const TargetChoice& candidate) { return !candidate.target.kind.isEmpty(); });
    TargetChoice choice = *first;
    choice.problem = problem;
    if (choice.target.arch.isEmpty() && !findTargetKind(choice.target.kind)->archKey.isEmpty()) {
        // A bare `cuda` or `hip` leaves the architecture to the sources below it.
        const bool isAmd = choice.target.kind == "hip";
        candidates.push_back({isAmd ? parseTarget("gfx942").target : defaultTarget(), Origin::Assumed});
        const auto complete = std::ranges::find_if(candidates, [isAmd](const TargetChoice& candidate) {
            return candidate.target.architecture() && candidate.target.architecture()->isNvidia() != isAmd;
        });
        choice.target.arch = complete->target.arch;
        choice.origin = complete->origin;
        choice.range = complete->range;
    }
    return choice;
}

} // namespace tilescope
