#pragma once

#include "analysis/arguments/specialisation.h"
#include "analysis/checks/suppression.h"
#include "analysis/workspace/options.h"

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
    TargetChoice target{};
    std::vector<TargetSpelling> targetSpellings{};
    Slice slice{};
    KernelFacts facts{};

    bool isCompilable() const
    {
        return !slice.hasSyntaxError && facts.missingArguments.isEmpty() && definition.obstacle.isEmpty();
    }
    /// The folded value if there is one, else the code.
    QString valueOf(const Argument& argument) const;
    /// The edit that puts what was typed or recorded into the kernel's directive; empty if there is none such.
    std::optional<TextEdit> directiveForArguments(const SourceFile& file) const;
};

/// What comes from outside the document and the user's options.
struct Surroundings {
    std::optional<Target> localGpu;
    QHash<QString, std::vector<Invocation>> recorded; ///< Dry runs, by a kernel's path joined with dots.
};

class StaticAnalysis {
public:
    /// With `previous`, kernels whose slice and arguments are unchanged are not traced again.
    StaticAnalysis(SourceFilePtr file, const Options& options, const Surroundings& surroundings,
                   const StaticAnalysis* previous = nullptr);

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
    /// How many kernels and macros had to be traced.
    int tracedCount() const { return m_tracedCount; }

private:
    struct Traced {
        std::vector<Range> statements;
        KernelFacts facts;
    };

    void readPython(const PythonFile& file, const Options& options, const Surroundings& surroundings,
                    const StaticAnalysis* previous);
    void readCpp(const CppFile& file, const Options& options, const Surroundings& surroundings);
    static void plan(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives,
                     const Options& options, const Surroundings& surroundings, const Slicer& slicer);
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
    int m_selected = -1;
    int m_tracedCount = 0;
};

} // namespace tilescope
