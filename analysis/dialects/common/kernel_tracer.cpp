#include "analysis/dialects/common/kernel_tracer.h"

#include <QScopedValueRollback>

namespace tilescope {

KernelTracer::KernelTracer(const KernelDefinition& kernel, const Arguments& arguments)
    : m_kernel(kernel), m_arguments(arguments), m_evaluator(*this, "kernel")
{
}

KernelFacts KernelTracer::run(const Slice& slice)
{
    m_evaluator.run(slice);
    for (const Parameter& parameter : m_kernel.parameters) {
        const Argument* argument = findArgument(m_arguments, parameter.name);
        if (!argument && parameter.role == Parameter::Role::Constant)
            m_facts.missingArguments.append(parameter.name);
        if (!argument || parameter.role == Parameter::Role::Grid)
            continue;
        const Value value = valueOfArgument(m_evaluator, *argument, m_kernel.dialect->argumentAliases(), m_deferred);
        if (argument->origin != Origin::Default)
            m_values.emplace_back(argument->name, value);
        if (const QString code = value.code(); !value.isUnknown() && !code.isEmpty())
            m_facts.foldedArguments.insert(argument->name, code);
    }
    // A method is defined along with its class, and the globals after a function exist by the time that it runs.
    for (const Function* function : std::exchange(m_deferred, {}))
        enter(*function);
    finish();
    m_facts.isCutShort = m_evaluator.hasGivenUp();
    m_facts.textFindings = m_facts.findings.size();
    return std::move(m_facts);
}

void KernelTracer::defined(Function& function)
{
    if (std::ranges::count(m_kernel.nodes, function.node) == 0)
        return;
    if (m_isEntered)
        enter(function);
    else
        m_deferred.push_back(&function);
}

void KernelTracer::enter(const Function& function)
{
    const QScopedValueRollback entered(m_isEntered, true);
    if (function.node == m_kernel.nodes.back())
        trace(function);
    else
        m_evaluator.invoke(function, m_values);
}

const Value* KernelTracer::given(const QString& name) const
{
    const auto found = std::ranges::find(m_values, name, &Values::value_type::first);
    return found == m_values.end() ? nullptr : &found->second;
}

Shape KernelTracer::axesOf(const Value& sizes)
{
    return sizes.items() || sizes.integer() ? threeAxes(shapeOf(dimensionsOf(sizes))) : Shape(3, Size::unknown());
}

} // namespace tilescope
