#pragma once

#include "analysis/model/argument.h"
#include "analysis/model/diagnostic.h"
#include "analysis/model/file_facts.h"
#include "analysis/model/messages.h"
#include "analysis/syntax/cpp_file.h"

namespace tilescope {

class Dialect;

struct Parameter {
    enum class Role {
        Constant, ///< Needed to compile.
        RunTime,  ///< A tensor or scalar of an eager kernel: optional, but a tensor's shape can supply sizes.
        Size,     ///< A size that an eager kernel takes from its tensors, or by name.
        Option,   ///< For the compiler, which has a value of its own if none is given.
        Grid,     ///< The launch's, in terms of the other parameters. The compiler never sees it.
        Unused,   ///< Of a function around the kernel, and with no bearing on it.
    };

    QString name;
    Role role = Role::Constant;
    Node defaultValue{};
};

/// A kernel as the file declares it. Its nodes are valid while that PythonFile lives.
struct KernelDefinition {
    const Dialect* dialect = nullptr;
    QString name;
    QStringList path;          ///< The names of the definitions from the top level down to the kernel.
    std::vector<Node> nodes{}; ///< Those definitions; one name may be defined in several branches.
    Range nameRange{};
    Range range{}; ///< With its decorators.
    std::vector<Parameter> parameters{};
    Node target{};           ///< The decorator's `target=`.
    Node configurations{};   ///< The autotuner's `configs=`.
    bool isPruned = false;   ///< The autotuner drops some of those, by a rule of the user's.
    bool skipsUnfit = false; ///< The autotuner passes over one that fails a static assertion or cannot be launched.
    /// An autotuner that launches the kernel on the caller's own tensors, and the parameters that it puts back.
    struct Tuner {
        Range range;
        QStringList restored;
    };
    std::optional<Tuner> repeatingTuner{}; ///< Absent too if the text does not show what it restores.
    bool computesOptions = false;          ///< Its heuristics may set options such as the number of warps.
    bool isCalled = false; ///< It takes arguments itself, rather than being made by the function around it.
    bool isHelper = false; ///< A macro: it has hints, but is compiled only as part of a kernel.
    /// If the kernel is compiled through a function that launches it, that is here, and `path`, `nodes` and
    /// `parameters` are that function's.
    Range launcher{};
    QString obstacle{}; ///< If not empty, why it cannot be compiled at all.

    QString functionName() const { return name.section('#', 0, 0).section('.', -1); }
};

struct ListingKind {
    QString id; ///< For `--emit` and `--up-to`.
    QString title;
    QString syntax; ///< The name of a highlighting definition.
    Stage stage = Stage::None;
    bool isMain = false; ///< Worth a click of its own. The first such is the "generated source".
};

/// The ways in which a script hands a kernel to the compiler, besides calling it.
struct CallConventions {
    QStringList compileMethods;   ///< `kernel.compile(arguments)`
    QStringList compileFunctions; ///< `compile(factory(arguments), target=...)`
    QStringList compileOptions;   ///< The keywords of those functions that change the generated code.
    QStringList wrappers;         ///< `jit(factory)` and `jit(options)(factory)`
    QStringList tuners;           ///< `tune(kernel=function, configs=[...])`
    /// A call launches the kernel, and all its arguments count: `kernel[grid](arguments)` and the forms below.
    bool launchesByCall = false;
    QStringList launchFunctions{};   ///< `launch(stream, grid, kernel, (arguments))`
    QStringList compileCalls{};      ///< `compile(kernel, arguments...)`
    bool takesLaunchOptions = false; ///< A launch's other keywords are options for the compiler.
    bool convertsTensors = false;    ///< A PyTorch tensor that is passed as it is gets a dynamic layout.
    /// An autotuner's configuration is a dictionary, or `type(dictionary, keywords)`.
    QString configurationType{};
    QStringList configurationKeywords{};
};

/// A remedy as it would be made to the present text.
struct Proposal {
    QString label; ///< `tk=64 (now 128)`
    std::vector<TextEdit> edits{};
    QMap<QString, QString> arguments{};
    std::optional<TextEdit> fix{}; ///< The one edit that has the same effect, if there is one.
};

/// Arguments that a kernel's own text gives in its dialect's way.
struct ArgumentBlock {
    Arguments arguments;
    std::vector<Diagnostic> problems;
};

struct CppFacts : FileFacts {
    int warpSize = 0; ///< A flag can change the target's.
    std::vector<std::pair<KernelDefinition, KernelFacts>> kernels;
};

/// What a dialect's compiler does and tells.
struct Abilities {
    /// Its binary's line table names a source that it has generated, rather than the user's file.
    bool generatesSource = false;
    /// Only its launch blocks and macros become device code. The rest of a kernel's definition is ordinary Python.
    bool hasLaunchBlocks = false;
    bool reportsAllLayouts = false; ///< So a shared buffer with none is plain.
    bool reportsAccesses = false;   ///< What each block reads and writes.
    bool reportsEachValue = false;  ///< Each assignment, so one name may come several times, with other types.
    bool locatesFailures = false;   ///< A `Located` event may follow a failure.
};

/// All that differs between kernel languages. `probe/dialects/<name()>` is its other half. One that is embedded in
/// Python has `findDefinitions` and `describe`, and one that is C++ has `claims` and `describeFile`.
class Dialect {
public:
    virtual ~Dialect() = default;

    virtual QString name() const = 0;
    /// As its makers spell it.
    virtual QString title() const = 0;
    /// False only if the text has nothing of this dialect. It spares parsing it.
    virtual bool mayBeIn(const QByteArray& utf8) const = 0;

    virtual std::vector<KernelDefinition> findDefinitions(const PythonFile& /*file*/) const { return {}; }
    virtual KernelFacts describe(const Slice& /*slice*/, const KernelDefinition& /*kernel*/,
                                 const Arguments& /*arguments*/, const Target& /*target*/) const
    {
        return {};
    }
    virtual std::optional<ArgumentBlock> argumentBlock(const KernelDefinition& /*kernel*/) const { return {}; }
    /// Each change's `site` is a line of the file here. Empty if the text is not of a form that can be rewritten.
    virtual std::optional<Proposal> propose(const PythonFile& /*file*/, const KernelDefinition& /*kernel*/,
                                            const Arguments& /*arguments*/,
                                            const std::vector<Change>& /*changes*/) const
    {
        return {};
    }
    /// Names that an argument's code may use without the file importing them, with their paths.
    virtual QHash<QString, QString> argumentAliases() const { return {{"torch", "torch"}, {"math", "math"}}; }
    virtual const CallConventions& callConventions() const;

    virtual bool claims(const CppFile& /*file*/) const { return false; }
    virtual CppFacts describeFile(const CppFile& /*file*/, const Target& /*target*/, const Arguments& /*arguments*/,
                                  const std::optional<Macros>& /*ofCompiler*/) const
    {
        return {};
    }

    /// The environment variable in which users name a default target.
    virtual QByteArray targetVariable() const { return {}; }
    /// Whether the compiler is known to refuse `target=code`. A compile has the last word.
    virtual bool rejectsTarget(const QString& /*code*/) const { return false; }
    /// False for a target that is meant for other files, and is passed over for this one.
    virtual bool suits(const Target& /*target*/) const { return true; }
    /// The target to assume for this code when nothing names one and there is no GPU.
    virtual Target fallbackTarget(const Slice& slice) const;
    virtual Abilities abilities() const = 0;
    /// The listings that a compile for `target` yields, in the order of their stages.
    virtual std::vector<ListingKind> listingKinds(const Target& target) const = 0;
    /// Adds the facts of a stage up to Stage::Source.
    virtual void readStage(const probe::StageReached& event, Compiled& compiled) const = 0;
    virtual void readFacts(const probe::Facts& /*facts*/, const Target& /*target*/, Compiled& /*compiled*/) const {}
    /// All that is wrong with the kernel, as far as the facts go. Empty if they do not go far enough to check it.
    virtual std::optional<std::vector<Finding>> check(const Compiled& compiled, const Target& target) const = 0;
    virtual QString compilerErrorCode() const = 0;
    /// For a launch that cannot start. Empty where `check` reports it, with more to say.
    virtual QString obstacleCode(bool isAboutShared) const
    {
        return isAboutShared ? codes::tooMuchShared : codes::cannotLaunch;
    }

    /// The entry for an imported path such as `tilelang.language.gemm`.
    virtual std::optional<ApiEntry> lookUp(const QString& path) const = 0;
    /// What may follow `path` and a dot. The names of a C++ dialect are under `::` and its name.
    virtual std::vector<ApiEntry> members(const QString& path) const = 0;
};

/// By its id, or `source` for the generated source.
std::optional<ListingKind> findListingKind(const Dialect& dialect, const Target& target, const QString& id);

} // namespace tilescope
