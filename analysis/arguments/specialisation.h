#pragma once

#include "analysis/arguments/call_sites.h"
#include "analysis/arguments/directive.h"

namespace tilescope {

/// A dtype's bare name, as the dialect spells that dtype. Any other code stays as it is.
QString withDtypeSpelled(const QString& code, const Dialect& dialect);

/// The arguments for a kernel's parameters, in their order, each from the highest source that has one.
/// `directives` run from the least specific to the most; `invocation` may be null.
Arguments chooseArguments(const KernelDefinition& kernel, const QMap<QString, QString>& typed,
                          const std::vector<const Directive*>& directives, const Invocation* invocation,
                          const Usage& usage);

struct TargetChoice {
    Target target;
    Origin origin = Origin::Assumed;
    Range range{};
    std::optional<Diagnostic> problem{}; ///< A spelling in the file or the environment that was passed over.
};

struct TargetSources {
    std::optional<Target> typed;
    std::optional<Target> localGpu;
    std::vector<const Directive*> directives;
    const Invocation* invocation = nullptr;
    QString decorator;
    bool isOnHost = false; ///< The local GPU is then that of a host.
};

TargetChoice chooseTarget(const KernelDefinition& kernel, const Slice& slice, const TargetSources& sources);

} // namespace tilescope
