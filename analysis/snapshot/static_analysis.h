#pragma once

#include "analysis/arguments/specialisation.h"
#include "analysis/checks/suppression.h"
#include "analysis/snapshot/options.h"

#include <stop_token>

namespace tilescope {

/// A `target=` in the file, whether or not it is the target in use.
struct TargetSpelling {
    QString code;
    Range range;
    bool isLiteral = false; ///< The range is the value itself.
};

/// All that is known of a kernel without running anything.
struct KernelPlan {
    KernelDefinition definition;
    std::vector<Invocation> invocations{};
    int invocation = 0; ///< The one in use, if there are any.
    std::optional<Directive> ownDirective{};
    Arguments arguments{};
    QMap<QString, QString> compilerOptions{};
    TargetChoice target{};
    std::vector<TargetSpelling> targetSpellings{};
    Slice slice{};
    KernelFacts facts{};

    /// The text does not settle how it is called, and a run of the script is going to.
    bool awaitsRun = false;
    quint64 runDigest = 0; ///< Of all that such a run depends on in the document.
    Target runTarget{};
    std::optional<Failure> runFailure{}; ///< What stopped that run before it reached the kernel.
    QStringList unsettled{};             ///< What the script changes under the kernel, to values that no run has seen.
    bool isForeign = false;              ///< It is for another maker's compiler, whose rules we do not know.
    bool needsCallers = false;           ///< Its own file does not say how it is called.

    bool isCompilable() const
    {
        return !slice.hasSyntaxError && facts.missingArguments.isEmpty() && definition.obstacle.isEmpty() && !awaitsRun
               && unsettled.isEmpty();
    }
    QString outdatedRun() const;
    Bindings dynamicSizes() const { return invocations.empty() ? Bindings() : invocations[invocation].sizes; }
    /// The folded value if there is one, else the code.
    QString valueOf(const Argument& argument) const;
    /// The edit that puts what was typed or recorded into the kernel's directive; empty if there is none such.
    std::optional<TextEdit> directiveForArguments(const SourceFile& file) const;
};

/// What one dry run saw of one kernel.
struct RecordedRun {
    QString name;
    quint64 digest = 0;       ///< The plan's `runDigest` for an automatic run, else the analysis' `scriptDigest`.
    bool isCurrent = false;   ///< The other files that it read are as they were.
    bool isAutomatic = false; ///< Nobody asked for it.
    std::vector<Invocation> calls{};
    ScriptState state{}; ///< At the script's end, if there were no calls.
    std::optional<Failure> failure{};
    bool wasRefused = false; ///< It was kept from a change that later code may rest on.
};

/// What comes from outside the document and the user's options.
struct Surroundings {
    std::optional<Target> localGpu;
    QHash<QString, std::vector<RecordedRun>> recorded; ///< By a kernel's path joined with dots.
    bool mayRunUnasked = false;
    std::optional<Macros> macros{};                  ///< From the last compile of a C++ file.
    QHash<QString, std::vector<Invocation>> found{}; ///< In the project's tests and scripts, the best first.
    QString otherBackEnd{};                          ///< See Project::otherBackEndOf.
};

class StaticAnalysis {
public:
    /// With `previous`, kernels whose slice and arguments are unchanged are not traced again. Once `stop` is
    /// requested it returns soon, and must then be thrown away. Any thread may make one, and any may read it.
    StaticAnalysis(SourceFilePtr file, const Options& options, const Surroundings& surroundings,
                   const StaticAnalysis* previous = nullptr, const std::stop_token& stop = {});

    const SourceFile& file() const { return *m_file; }
    const SourceFilePtr& sharedFile() const { return m_file; }
    const std::vector<KernelPlan>& kernels() const { return m_kernels; }
    /// Macros on their own, for the lines that no kernel reaches.
    const std::vector<KernelFacts>& helpers() const { return m_helpers; }
    /// Empty for Python.
    const FileFacts& fileFacts() const { return m_fileFacts; }
    /// The one that a C++ file is in, if any.
    const Dialect* cppDialect() const { return m_cppDialect; }
    const std::vector<Diagnostic>& directiveProblems() const { return m_directiveProblems; }
    const Suppressions& suppressions() const { return m_suppressions; }
    /// -1 if there are no kernels.
    int selected() const { return m_selected; }
    /// Changes with any edit outside the bodies of kernels.
    quint64 scriptDigest() const { return m_scriptDigest; }
    /// How many kernels and macros had to be traced.
    int tracedCount() const { return m_tracedCount; }

private:
    struct Traced {
        std::vector<Range> statements;
        KernelFacts facts;
    };

    void readPython(const PythonFile& file, const Options& options, const Surroundings& surroundings,
                    const StaticAnalysis* previous, const std::stop_token& stop);
    void describeKernel(KernelPlan& kernel, const StaticAnalysis* previous);
    void readCpp(const CppFile& file, const Options& options, const Surroundings& surroundings);
    KernelFacts describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                         const Target& target, const StaticAnalysis* previous);

    SourceFilePtr m_file;
    Suppressions m_suppressions;
    std::vector<KernelPlan> m_kernels;
    std::vector<KernelFacts> m_helpers;
    FileFacts m_fileFacts;
    const Dialect* m_cppDialect = nullptr;
    std::vector<Diagnostic> m_directiveProblems;
    QHash<QByteArray, std::shared_ptr<const Traced>> m_traced;
    std::shared_ptr<const std::vector<Usage>> m_usage; ///< It depends on the text alone.
    quint64 m_scriptDigest = 0;
    int m_selected = -1;
    int m_tracedCount = 0;
};

} // namespace tilescope
