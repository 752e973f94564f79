#pragma once

#include "analysis/evaluate/evaluator.h"
#include "analysis/model/dialect.h"

namespace tilescope {

/// Runs a slice, evaluates the arguments, and makes its way down to the function that is compiled.
class KernelTracer : public Semantics {
public:
    KernelTracer(const KernelDefinition& kernel, const Arguments& arguments);

    KernelFacts run(const Slice& slice);

protected:
    using Values = std::vector<std::pair<QString, Value>>;

    /// The last function on the kernel's path has been defined.
    virtual void trace(const Function& function) = 0;
    /// All has been traced.
    virtual void finish() {}

    void defined(Function& function) override;
    /// Null if the argument is absent or left at its default.
    const Value* given(const QString& name) const;
    /// Three axes, or three unknown ones.
    static Shape axesOf(const Value& sizes);

    const KernelDefinition& m_kernel;
    const Arguments& m_arguments;
    Evaluator m_evaluator;
    KernelFacts m_facts;
    Values m_values;

private:
    void enter(const Function& function);

    std::vector<const Function*> m_deferred;
    bool m_isEntered = false;
};

} // namespace tilescope
