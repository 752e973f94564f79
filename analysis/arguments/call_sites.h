#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// One way in which a kernel is called, found in the text or recorded by a dry run.
struct Invocation {
    Origin origin = Origin::CallSite;
    Range range{};
    Arguments arguments{};
    QMap<QString, QString> options{}; ///< For the compiler, as Python source.
    QString target{};                 ///< As parseTarget reads it.
    int calledAt = -1;                ///< See Moment.
    int enteredAt = -1;
    Node targetNode{};          ///< The `target=` in the text, if there is one.
    QStringList unsure{};       ///< The parameters whose values only Python can confirm.
    QStringList unwritten{};    ///< Those that are passed something that cannot be written down.
    bool isUnsure = false;      ///< Only Python can confirm that this is how the call is made.
    bool isConditional = false; ///< It may not be made at all.
    ScriptState state{};
    QString outdatedRun{}; ///< The name of the dry run that saw it, if the script has changed since.
    QString source{};      ///< The test or script of the project that made it.
    QString recordedBy{};  ///< For one of a stored run: `SCRIPT` or `SCRIPT::TEST`, with its full path.
    Bindings sizes{};      ///< What its launch gave the dynamic sizes. The code does not depend on them.
};

/// What the rest of the file says about one kernel.
struct Usage {
    std::vector<Invocation> invocations; ///< All different; the most complete first.
    QString decoratorTarget;
    Arguments firstConfiguration; ///< The autotuner's.
};

/// Propagates constants from the script's start, and from each function that nothing calls, to the kernels.
/// The result has one entry for each of `kernels`.
std::vector<Usage> findUsage(const PythonFile& file, const std::vector<KernelDefinition>& kernels);

/// Drops repeats, and puts the invocations that leave fewest parameters without a value first.
void rankInvocations(std::vector<Invocation>& invocations, const KernelDefinition& kernel);

} // namespace tilescope
