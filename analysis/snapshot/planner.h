#pragma once

#include "analysis/snapshot/static_analysis.h"

namespace tilescope {

/// Chooses each kernel's call, arguments, slice and target, and decides whether the script must be run for them.
class Planner {
public:
    /// `definitions` are all the kernels and macros of the file.
    Planner(const PythonFile& file, const std::vector<const KernelDefinition*>& definitions, const Options& options,
            const Surroundings& surroundings);

    void plan(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives) const;
    /// Plans again with the calls that the project makes. Returns false if there are none.
    bool adoptFoundCalls(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives) const;
    Slice sliceOfHelper(const KernelDefinition& helper) const { return m_slicer.slice(helper.range.begin, {}); }
    /// Of all the text but the bodies of kernels, which a run of the script gets by without.
    quint64 scriptDigest() const { return m_scriptDigest; }

private:
    void choose(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives,
                const ScriptState& state) const;
    bool needsRun(const KernelPlan& kernel) const;
    quint64 runDigest(const KernelPlan& kernel) const;
    quint64 digestOfBody(const KernelDefinition& kernel) const;

    const PythonFile& m_file;
    const Options& m_options;
    const Surroundings& m_surroundings;
    Slicer m_slicer;
    quint64 m_scriptDigest = 0;
    quint64 m_bodiesDigest = 0;
};

} // namespace tilescope
