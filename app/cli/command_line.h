#pragma once

#include "analysis/arguments/space.h"
#include "analysis/runtime/jobs/dry_run.h"
#include "analysis/snapshot/options.h"
#include "debugger/launch/launch.h"

namespace tilescope {

enum ExitStatus { ExitFine = 0, ExitKernelErrors = 1, ExitBadUsage = 2, ExitIncomplete = 3 };

/// The parsed arguments of `tilescope` and `tilescope-gui`. docs/cli.md describes them.
struct CommandLine {
    enum class Command {
        Window,
        Inspect,
        Check,
        Kernels,
        Layout,
        Targets,
        Doctor,
        Trust,
        Run,
        Profile,
        Benchmark,
        Sweep,
        Debug,
        Dap,
        Lsp,
        GdbCommands
    };

    Command command = Command::Window;
    QStringList paths;
    Options options; ///< `mayRun` is false only with --static.
    QString listing; ///< --emit
    QString upTo;
    QString subject; ///< Of `layout`.
    std::vector<qint64> element;
    QString svg;
    QString colouring;
    std::optional<DryRunRequest> dryRun;
    LaunchSettings launch;
    QString place;      ///< --on
    QStringList places; ///< Each --on of a sweep.
    std::vector<Axis> axes;
    bool usesConfigurations = false;
    bool runsVariants = true;
    QString report;
    BlockRanges blocks;
    std::optional<int> sample;
    GpuWork gpu;           ///< For a run that turns out to be on one.
    bool needsGpu = false; ///< The simulator would not do.
    QString baseline;
    QString imported;
    bool writesDirectives = false;
    int timeLimit = 0;
    bool wantsJson = false;
    QString format;
    bool wantsListings = true;
    bool isStrict = false;
    bool appliesFixes = false;
    bool removes = false;
    bool isTrusted = false;
    QString screenshot;
    QString theme;
    QString shownListing;

    /// If set, there is nothing to run: print `message` (help, the version or a mistake) and exit.
    std::optional<ExitStatus> exitNow;
    QString message;
};

/// `arguments` are without the program's name.
CommandLine parseCommandLine(const QStringList& arguments);

} // namespace tilescope
