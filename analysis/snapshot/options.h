#pragma once

#include "analysis/model/compiled.h"
#include "analysis/project/project.h"
#include "analysis/target/target.h"

namespace tilescope {

/// What the user has chosen for one kernel.
struct KernelOptions {
    QMap<QString, QString> arguments;         ///< An empty value undoes one in Options::arguments.
    std::optional<int> invocation;            ///< Which of the ways that it is called.
    Stage lastStage = Stage::None;            ///< Its listings are wanted this far, whatever the options below say.
    QMap<QString, QString> compilerOptions{}; ///< In place of its call's, such as a configuration's `pass_configs`.

    bool operator==(const KernelOptions&) const = default;
};

/// Each stage of each compile renews the hints of the whole file, which for more kernels would stall an editor.
inline constexpr size_t mostKernelsCompiled = 200;

/// What the user has chosen for one document.
struct Options {
    /// Consent to run the document's code and its interpreter. Without it, analysis is static.
    bool mayRun = false;
    QString python;
    bool isPythonUsual = false;        ///< It is only the setting for all projects, so a project's own comes first.
    QStringList environmentHomes{"/"}; ///< A `.venv`, or the script of a stored dry run, is started only inside these.
    /// Where all is run, if not here. It is chosen by name, and the workspace looks that up.
    std::optional<HostSpec> host;
    std::optional<Target> target;
    QMap<QString, QString> arguments; ///< For every kernel that has such a parameter.
    int invocation = 0;               ///< For every kernel that is called in that many ways.
    QHash<QString, KernelOptions> kernels;

    QString selectedKernel;        ///< If empty, the one that a directive names, else the first.
    bool showsVisitor = false;     ///< In its place, if there is one. See Snapshot::visitor.
    Stage lastStage = Stage::Sass; ///< For the selected kernel.
    Stage lastStageOfOthers = Stage::Sass;
    bool isInteractive = false; ///< Then a file with over `mostKernelsCompiled` kernels has no others compiled.
    bool isBackground = false;  ///< Nobody has opened it, so its jobs give way to all others.
    bool usesCache = true;
    QStringList ignoredCodes;     ///< Diagnostic codes, or their beginnings such as `HIP`.
    bool keepsAllListings = true; ///< If not, only the selected kernel has listings and footprints, to save memory.
    ProjectPtr project;           ///< The workspace fills it in, and adds what it says to the rest.

    bool operator==(const Options&) const = default;
};

} // namespace tilescope
