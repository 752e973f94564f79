#include "app/cli/command_line.h"

#include "analysis/arguments/directive.h"
#include "analysis/dialects/dialects.h"
#include "analysis/ide/tile_picture.h"
#include "analysis/runtime/storage/storage.h"
#include "debugger/launch/run_settings.h"

#include <QCoreApplication>
#include <QDir>
#include <QProcess>

#include <CLI/CLI.hpp>

namespace tilescope {
namespace {

using Command = CommandLine::Command;

class ArgumentParser {
    Q_DECLARE_TR_FUNCTIONS(CommandLine)

public:
    ArgumentParser() : m_app(help(tr("Shows what the compiler makes of each line of a GPU tile kernel.")), "tilescope")
    {
        m_app.set_version_flag("--version", "tilescope " TILESCOPE_VERSION);
        m_app.require_subcommand(0, 1);
        m_app.footer(help(tr("With no command, opens the window. Exit status: 0 fine, 1 the kernel has errors, 2 wrong "
                             "usage or unreadable input.")));
        m_app.add_option("FILE", m_paths, help(tr("Files or a folder to open in the window")));
        addText(m_app, "--screenshot", "PNG", m_result.screenshot,
                tr("Save the window once analysis has settled, and exit"));
        addText(m_app, "--theme", "NAME", m_result.theme, tr("The window's theme for this run"))
            ->check(CLI::IsMember({"light", "dark"}));
        m_app.add_flag("--trusted", m_result.isTrusted,
                       help(tr("Compile the files named without asking about their folders")));
        addText(m_app, "--show", "KIND", m_result.shownListing, tr("The listing to start with"));
        addAnalysisOptions(m_app);

        CLI::App& inspect =
            addCommand("inspect", Command::Inspect, tr("Print the annotated source and its resources, or one listing"));
        inspect.add_option("FILE", m_paths)->required()->expected(1);
        addText(inspect, "--emit", "KIND", m_result.listing,
                tr("Print one listing: tir, cuda, ir, ttgir, mlir, ptx, sass, ..., or source for the main one"));
        inspect.add_flag("--write-directive", m_result.writesDirectives,
                         help(tr("Write the arguments from --set and dry runs into the file")));
        addJson(inspect);
        addNoListings(inspect);
        addAnalysisOptions(inspect);

        CLI::App& check = addCommand("check", Command::Check,
                                     tr("Print the diagnostics of files, or of all kernel files in folders"));
        check.add_option("PATH", m_paths)->required();
        addJson(check);
        addText(check, "--format", "FORM", m_result.format, tr("How to print the diagnostics"))
            ->check(CLI::IsMember({"text", "json", "github", "sarif"}))
            ->excludes("--json");
        addNoListings(check);
        check.add_flag("--strict", m_result.isStrict,
                       help(tr("Fail for a warning too, and for a kernel that is not compiled")));
        check.add_flag("--fix", m_result.appliesFixes,
                       help(tr("Apply the fixes that are known to work, and save the files")));
        addAnalysisOptions(check);

        CLI::App& kernels =
            addCommand("kernels", Command::Kernels, tr("List a project's kernels, and where their calls are"));
        kernels.add_option("PATH", m_paths)->expected(0, 1);
        addJson(kernels);

        CLI::App& layout = addCommand("layout", Command::Layout,
                                      tr("Print where each element of a fragment, shared buffer or parallel loop is"));
        layout.add_option("FILE", m_layoutFile)->required();
        addText(layout, "BUFFER", "TEXT", m_result.subject, tr("Its name, NAME:LINE, or the line of a parallel loop"))
            ->required();
        addText(layout, "--element", "I,J", m_element, tr("Only this element"));
        addText(layout, "--svg", "OUT", m_result.svg, tr("Draw it into this file"));
        addText(layout, "--colour,--color", "BY", m_result.colouring,
                tr("For --svg: warp, thread or slot; for shared memory, bank or offset"));
        addJson(layout);
        addAnalysisOptions(layout);

        addJson(
            addCommand("targets", Command::Targets, tr("List the kinds of target, and the GPUs with their limits")));

        CLI::App& doctor =
            addCommand("doctor", Command::Doctor, tr("Say which tools are found, and how to get the others"));
        addPython(doctor);

        addRunCommands();
        addSweepCommand();
        addDebugCommand();
        addCommand("gdb-commands", Command::GdbCommands,
                   tr("Print the path of the gdb script for TVM's objects, for a .gdbinit"));
        addCommand("dap", Command::Dap, tr("Serve the debugger to an editor, by the Debug Adapter Protocol"));

        addCommand("lsp", Command::Lsp, tr("Serve the analysis to an editor, by the Language Server Protocol"))
            .add_flag("--stdio")
            ->description(help(tr("Changes nothing; some clients pass it")));

        CLI::App& trust =
            addCommand("trust", Command::Trust,
                       tr("Let the window and editors run code from a folder; with none, list the trusted ones"));
        trust.add_option("DIR", m_paths);
        trust.add_flag("--remove", m_result.removes, help(tr("Withdraw the trust")));
    }

    CommandLine parse(const QStringList& arguments)
    {
        std::vector<std::string> reversed;
        std::transform(arguments.rbegin(), arguments.rend(), std::back_inserter(reversed), help);
        try {
            m_app.parse(reversed);
            finish();
        } catch (const CLI::ParseError& error) {
            std::ostringstream text;
            m_result.exitNow = m_app.exit(error, text, text) == 0 ? ExitFine : ExitBadUsage;
            m_result.message = QString::fromStdString(text.str());
        }
        return m_result;
    }

private:
    static std::string help(const QString& text) { return text.toStdString(); }

    CLI::App& addCommand(const char* name, Command command, const QString& description)
    {
        return *m_app.add_subcommand(name, help(description))->footer(std::string())->callback([this, command] {
            m_result.command = command;
        });
    }

    static CLI::Option* addText(CLI::App& app, const char* name, const char* type, QString& value,
                                const QString& description)
    {
        const auto store = [&value](const std::string& text) { value = QString::fromStdString(text); };
        return app.add_option_function<std::string>(name, store, help(description))
            ->type_name(type)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }

    void addScriptOptions(CLI::App& app)
    {
        const bool needsGpu = app.get_name() == "benchmark" || app.get_name() == "debug";
        addText(app, "--on", "WHERE", m_result.place,
                needsGpu ? tr("gpu, which is the default, a name in [hosts], or ssh://[USER@]NAME")
                         : tr("simulator, gpu, a name in [hosts], or ssh://[USER@]NAME. By default this machine's GPU, "
                              "and if it has none, the simulator"));
        app.add_flag("-m", m_isModule, help(tr("SCRIPT is a module, such as pytest")));
        addText(app, "--python", "PATH", m_result.options.python, tr("The interpreter that has the kernel compiler"));
        addText(app, "--cwd", "DIR", m_result.launch.workingFolder, tr("The script's working folder"));
        app.add_option("--env", m_variables, help(tr("Set a variable for the script; may be repeated")))
            ->type_name("NAME=VALUE")
            ->allow_extra_args(false);
        app.add_option("SCRIPT", m_paths, help(tr("The script, and then its own arguments")))->required();
        app.positionals_at_end();
    }

    void addRunCommands()
    {
        CLI::App& run =
            addCommand("run", Command::Run,
                       tr("Run a script or its tests, with a GPU or none, and find races, hangs and bad addresses"));
        run.add_option("--sanitize", m_sanitizers,
                       help(tr("On a GPU, run it under each of these tools of compute-sanitizer")))
            ->type_name("TOOLS")
            ->allow_extra_args(false)
            ->delimiter(',')
            ->check(CLI::IsMember({"all", "memcheck", "racecheck", "initcheck", "synccheck"}));
        addSimulatorOptions(run);
        addRunOptions(run);

        CLI::App& benchmark = addCommand("benchmark", Command::Benchmark,
                                         tr("Time a script's kernels on a GPU, on the arguments that it gives them"));
        addText(benchmark, "--baseline", "REVISION|FILE", m_result.baseline,
                tr("Compare with the text as it was in this git revision, or with this copy of the script"))
            ->check([](const std::string& text) { return text.empty() ? help(tr("It is empty")) : std::string(); });
        addChoiceOfLaunch(benchmark);
        addRunOptions(benchmark);

        CLI::App& profile =
            addCommand("profile", Command::Profile,
                       tr("Run a script, with a GPU or none, and show what each line of its kernels costs"));
        addSimulatorOptions(profile);
        addChoiceOfLaunch(profile);
        profile.add_flag(
            "--stamps", m_result.gpu.wantsStamps,
            help(tr("On a GPU, take clock stamps and not Nsight Compute's counters, and draw a timeline")));
        profile
            .add_option(
                "--sample", m_result.sample,
                help(tr("Let this many blocks stand for each larger grid; 0 runs all. By default, only a launch "
                        "that would take long is sampled")))
            ->type_name("N")
            ->check(CLI::Range(0, 1'000'000).description({}))
            ->excludes("--blocks");
        addText(profile, "--import", "REPORT", m_result.imported,
                tr("Run nothing, and show this report of Nsight Compute on the script's lines"))
            ->excludes("--blocks", "--sample", "--stamps", "--launch");
        addRunOptions(profile);
    }

    void addSweepCommand()
    {
        CLI::App& sweep =
            addCommand("sweep", Command::Sweep, tr("Compile a kernel's variants, and compare what they use"));
        sweep.add_option("FILE", m_paths)->required()->expected(1);
        sweep
            .add_option(
                "--over", m_axes,
                help(tr("The values to try, such as bm=64,128 stages=2..4 or target=A100,H100; may be repeated")))
            ->type_name("NAME=VALUES")
            ->allow_extra_args(false);
        sweep.add_flag("--autotune", m_result.usesConfigurations,
                       help(tr("Take the kernel's autotune configurations too. With no --over, that is the default")));
        addJson(sweep);
        addText(sweep, "--format", "FORM", m_result.format, tr("How to print them. autotune is the pruned list"))
            ->check(CLI::IsMember({"text", "json", "csv", "autotune"}))
            ->excludes("--json");
        addAnalysisOptions(sweep);
        for (const char* option : {"--on", "--static", "--up-to"})
            sweep.remove_option(sweep.get_option(option));
        sweep
            .add_option(
                "--on", m_places,
                help(tr("Run them too: on the simulator, the gpu or a host. Hosts share the work; may be repeated")))
            ->type_name("WHERE")
            ->allow_extra_args(false)
            ->delimiter(',');
        sweep.add_flag("--no-run{false}", m_result.runsVariants, help(tr("Only compile on the hosts of --on")));
    }

    void finishSweep()
    {
        QStringList settings;
        std::ranges::transform(m_axes, std::back_inserter(settings), QString::fromStdString);
        for (const QString& setting : settings) {
            if (!setting.contains('='))
                throw CLI::ValidationError("--over", help(tr("'%1' is not NAME=VALUE").arg(setting)));
        }
        const ParsedAxes parsed = parseAxes(settings.join(' '));
        if (!parsed.error.isEmpty())
            throw CLI::ValidationError("--over", help(parsed.error));
        m_result.axes = parsed.axes;
        std::ranges::transform(m_places, std::back_inserter(m_result.places), QString::fromStdString);
        m_result.places.removeDuplicates();
        // The kernel's arguments are needed, and no more of it than that.
        m_result.options.lastStage = Stage::Shapes;
        m_result.options.lastStageOfOthers = Stage::None;
    }

    void addChoiceOfLaunch(CLI::App& app)
    {
        addText(app, "--kernel", "NAME", m_result.options.selectedKernel, tr("Only this kernel"));
        app.add_option("--launch", m_launch,
                       help(tr("Of a kernel's launches on a GPU, take this one and not the first")))
            ->type_name("N")
            ->check(CLI::Range(1, 1'000'000'000).description({}));
    }

    void addSimulatorOptions(CLI::App& run)
    {
        addTarget(run);
        addText(run, "--blocks", "LIST", m_blocks,
                tr("Simulate only these blocks of each launch, such as 0,4-7. That is never a pass"));
    }

    void addRunOptions(CLI::App& run)
    {
        addText(run, "--report", "FILE", m_result.report, tr("Write the launches and the findings there, as JSON"));
        addIgnore(run);
        addScriptOptions(run);
    }

    void finishRun()
    {
        const auto blocks = parseBlocks(m_blocks);
        if (!blocks)
            throw CLI::ValidationError("--blocks",
                                       help(tr("'%1' is not a list of blocks such as 0,4-7").arg(m_blocks)));
        m_result.blocks = *blocks;

        using Task = GpuWork::Task;
        GpuWork& work = m_result.gpu;
        for (const QString& tool : GpuWork::allSanitizers()) {
            if (std::ranges::count(m_sanitizers, "all") + std::ranges::count(m_sanitizers, tool.toStdString()) > 0)
                work.sanitizers.append(tool);
        }
        work.task = m_result.command == Command::Benchmark ? Task::Benchmark
                    : m_result.command == Command::Profile ? Task::Profile
                    : work.sanitizers.isEmpty()            ? Task::Run
                                                           : Task::Sanitize;
        work.kernel = m_result.options.selectedKernel;
        work.launch = m_launch.value_or(1);
        m_result.needsGpu = work.task == Task::Benchmark || work.task == Task::Sanitize || work.wantsStamps || m_launch
                            || !work.kernel.isEmpty();
    }

    void addTarget(CLI::App& app)
    {
        addText(app, "--target", "T", m_target, tr("sm_80, H100, gfx942, ...: see `tilescope targets`"));
    }

    void addIgnore(CLI::App& app)
    {
        app.add_option("--ignore", m_ignored, help(tr("Leave out the diagnostics whose code begins so: TL006, HIP")))
            ->type_name("CODE")
            ->allow_extra_args(false)
            ->delimiter(',');
    }

    void addDebugCommand()
    {
        CLI::App& debug = addCommand("debug", Command::Debug,
                                     tr("Give a cuda-gdb prompt in which a script's kernels have their Python lines"));
        LaunchSettings& launch = m_result.launch;
        addText(debug, "--cuda-gdb", "PATH", launch.cudaGdb, tr("The debugger"));
        addText(debug, "--debug-dir", "DIR", launch.debugFolder, tr("Where generated sources are kept"));
        debug.add_flag("--line-only{false}", launch.isFull,
                       help(tr("Keep the optimisations, and do without variables")));
        debug.add_flag("--break-on-launch", launch.breaksOnLaunch,
                       help(tr("Stop as each of the script's kernels first starts")));
        addScriptOptions(debug);
    }

    void finishScript()
    {
        LaunchSettings& launch = m_result.launch;
        launch.script = m_result.paths.front();
        if (m_isModule)
            launch.module = std::exchange(launch.script, {});
        launch.arguments = m_result.paths.mid(1);
        launch.python = m_result.options.python;
        if (launch.workingFolder.isEmpty())
            launch.workingFolder = QDir::currentPath();
        for (const std::string& text : m_variables) {
            const QString variable = QString::fromStdString(text);
            if (variable.indexOf('=') < 1)
                throw CLI::ValidationError("--env", help(tr("'%1' is not NAME=VALUE").arg(variable)));
            launch.environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
        }
    }

    void addJson(CLI::App& app) { app.add_flag("--json", m_result.wantsJson, help(tr("Print JSON"))); }

    void addNoListings(CLI::App& app)
    {
        app.add_flag("--no-listings{false}", m_result.wantsListings, help(tr("Leave the listings out of the JSON")));
    }

    void addPython(CLI::App& app)
    {
        addText(app, "--on", "WHERE", m_result.place,
                tr("Compile on this host: a name in [hosts], or ssh://[USER@]NAME"));
        addText(app, "--python", "PATH", m_result.options.python, tr("The interpreter that has the kernel compiler"));
        app.add_option("--time-limit", m_result.timeLimit, help(tr("Stop a compile after this long")))
            ->type_name("SECONDS")
            ->check(CLI::Range(1, 86400).description({}));
    }

    void addAnalysisOptions(CLI::App& app)
    {
        addTarget(app);
        addText(app, "--kernel", "NAME", m_result.options.selectedKernel, tr("Only this kernel"));
        app.add_option("--set", m_settings, help(tr("Give an argument a Python value; may be repeated")))
            ->type_name("NAME=VALUE")
            ->allow_extra_args(false);
        app.add_flag("--static", m_isStatic, help(tr("Run nothing: only what the text itself says")));
        app.add_option("--call", m_call, help(tr("Of the ways that a kernel is called, take this one")))
            ->type_name("N")
            ->check(CLI::Range(1, 1000).description({}));
        app.add_flag("--dry-run", m_wantsDryRun,
                     help(tr("First run the script with no GPU, to record its kernels' arguments")));
        addText(app, "--test", "FILE[::NAME]", m_entry,
                tr("Dry-run this script, or these tests, in place of the file: a folder or a pattern will do"));
        addText(app, "--args", "TEXT", m_scriptArguments, tr("The command line for the dry run's script"));
        addIgnore(app);
        addText(app, "--up-to", "KIND", m_result.upTo, tr("Stop after this listing"));
        app.add_flag("--no-cache", m_skipsCache, help(tr("Neither read nor write the cache")));
        addPython(app);
    }

    static Stage stageOf(const char* option, const QString& listing)
    {
        QMap<QString, Stage> stages{{"source", Stage::Source}, {"layouts", Stage::Layouts}};
        for (const Dialect* dialect : dialects()) {
            for (const TargetKind& kind : targetKinds()) {
                for (const ListingKind& candidate : dialect->listingKinds({kind.name}))
                    stages.insert(candidate.id, candidate.stage);
            }
        }
        if (std::string_view(option) == "--emit")
            stages.remove("layouts");
        if (!stages.contains(listing))
            throw CLI::ValidationError(option,
                                       help(tr("'%1' is not one of: %2").arg(listing, stages.keys().join(", "))));
        return stages[listing];
    }

    void finishLayout()
    {
        m_paths = {m_layoutFile};
        m_result.options.lastStage = Stage::Layouts;
        if (m_result.subject.isEmpty())
            throw CLI::ValidationError("BUFFER", help(tr("It is empty")));
        if (!m_result.colouring.isEmpty() && !TilePicture::colouringNames().contains(m_result.colouring))
            throw CLI::ValidationError(
                "--colour",
                help(tr("'%1' is not one of: %2").arg(m_result.colouring, TilePicture::colouringNames().join(", "))));
        for (const QString& index : m_element.isNull() ? QStringList() : m_element.split(',')) {
            bool isNumber = false;
            m_result.element.push_back(index.trimmed().toLongLong(&isNumber));
            if (!isNumber || m_result.element.back() < 0)
                throw CLI::ValidationError("--element",
                                           help(tr("'%1' is not a list of indices such as 3,17").arg(m_element)));
        }
    }

    void finish()
    {
        if (m_result.command == Command::Layout)
            finishLayout();
        Options& options = m_result.options;
        std::ranges::transform(m_paths, std::back_inserter(m_result.paths), QString::fromStdString);
        for (const auto& [option, path] :
             {std::pair{"--svg", m_result.svg}, {"--screenshot", m_result.screenshot}, {"--report", m_result.report}}) {
            if (const QString reason =
                    whyNoOutputTo(path, m_result.paths + QStringList{m_result.imported, m_result.baseline});
                !reason.isEmpty())
                throw CLI::ValidationError(option, help(reason));
        }
        options.mayRun = !m_isStatic;
        options.usesCache = !m_skipsCache;
        options.invocation = m_call - 1;
        options.ignoredCodes = Settings().value("ignore").toStringList();
        std::ranges::transform(m_ignored, std::back_inserter(options.ignoredCodes), QString::fromStdString);
        options.ignoredCodes.removeAll(QString());
        if (m_wantsDryRun || !m_entry.isEmpty() || !m_scriptArguments.isEmpty())
            m_result.dryRun = DryRunRequest::parse(m_entry, QProcess::splitCommand(m_scriptArguments));
        if (m_result.dryRun && m_isStatic)
            throw CLI::ValidationError("--dry-run", help(tr("It runs the script, which --static forbids")));
        if (!m_entry.isEmpty() && !QFileInfo::exists(m_result.dryRun->script)
            && !m_entry.section("::", 0, 0).contains(QRegularExpression("[*?]")))
            throw CLI::ValidationError("--test", help(tr("There is no file %1").arg(m_result.dryRun->script)));
        m_result.wantsJson = m_result.wantsJson || m_result.format == "json";
        if (options.isPythonUsual = options.python.isEmpty(); options.isPythonUsual)
            options.python = Settings().value("python").toString();

        const bool runs = m_result.command == Command::Run || m_result.command == Command::Profile
                          || m_result.command == Command::Benchmark;
        if (runs || m_result.command == Command::Debug)
            finishScript();
        if (runs)
            finishRun();

        if (!m_target.isEmpty()) {
            const ParsedTarget parsed = parseTarget(m_target);
            if (!parsed.error.isEmpty())
                throw CLI::ValidationError("--target", help(parsed.error));
            options.target = parsed.target;
        }
        for (const std::string& text : m_settings) {
            const SettingList list = parseSettings(QByteArray::fromStdString(text));
            if (!list.problems.empty())
                throw CLI::ValidationError("--set", help(list.problems.front().message));
            for (const Setting& setting : list.settings)
                options.arguments.insert(setting.name, setting.value);
        }

        if (!m_result.upTo.isEmpty())
            options.lastStage = stageOf("--up-to", m_result.upTo);
        if (!m_result.listing.isEmpty()) {
            const bool meansPtx = m_result.listing == "source" && isCppPath(m_result.paths.value(0));
            const Stage needed = stageOf("--emit", meansPtx ? "ptx" : m_result.listing);
            if (m_isStatic || needed > options.lastStage)
                throw CLI::ValidationError(
                    "--emit",
                    help(tr("%1 needs more of a compile than --static or --up-to allows").arg(m_result.listing)));
            options.lastStage = needed;
        }
        const bool wantsOne = !options.selectedKernel.isEmpty() || !m_result.listing.isEmpty();
        options.lastStageOfOthers = wantsOne ? Stage::None : options.lastStage;
        if (m_result.command == Command::Sweep)
            finishSweep();
    }

    CommandLine m_result;
    CLI::App m_app;
    std::vector<std::string> m_paths;
    std::vector<std::string> m_settings;
    std::vector<std::string> m_variables;
    std::vector<std::string> m_ignored;
    std::vector<std::string> m_sanitizers;
    std::vector<std::string> m_axes;
    std::vector<std::string> m_places;
    std::optional<int> m_launch;
    std::string m_layoutFile;
    QString m_element;
    QString m_target;
    QString m_blocks;
    bool m_isModule = false;
    QString m_entry;
    QString m_scriptArguments;
    int m_call = 1;
    bool m_wantsDryRun = false;
    bool m_isStatic = false;
    bool m_skipsCache = false;
};

} // namespace

CommandLine parseCommandLine(const QStringList& arguments)
{
    return ArgumentParser().parse(arguments);
}

} // namespace tilescope
