#pragma once

#include "analysis/model/argument.h"
#include "analysis/model/compiled.h"
#include "analysis/target/target.h"

namespace tilescope {

class Dialect;

struct Parameter {
    enum class Role {
        Constant, ///< Needed to compile.
        RunTime,  ///< A tensor or scalar of an eager kernel: optional, but a tensor's shape can supply sizes.
        Size,     ///< A size that an eager kernel takes from its tensors, or by name.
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
    Node target{};         ///< The decorator's `target=`.
    Node configurations{}; ///< The autotuner's `configs=`.
    bool isCalled = false; ///< It takes arguments itself, rather than being made by the function around it.
    bool isHelper = false; ///< A macro: it has hints, but is compiled only as part of a kernel.
};

struct ListingKind {
    QString id; ///< For `--emit` and `--up-to`.
    QString title;
    QString syntax; ///< The name of a highlighting definition.
    Stage stage = Stage::None;
    bool isMain = false; ///< Worth a click of its own. The first such is the "generated source".
};

struct ApiEntry {
    QString name;
    QString signature;
    QString summary;
    bool isDtype = false;
};

/// The ways in which a script hands a kernel to the compiler, besides calling it.
struct CallConventions {
    QStringList compileMethods;   ///< `kernel.compile(arguments)`
    QStringList compileFunctions; ///< `compile(factory(arguments), target=...)`
    QStringList compileOptions;   ///< The keywords of those functions that change the generated code.
    QStringList wrappers;         ///< `jit(factory)` and `jit(options)(factory)`
    QStringList tuners;           ///< `tune(kernel=function, configs=[...])`
};

/// A remedy as it would be made to the present text.
struct Proposal {
    QString label; ///< `tk=64 (now 128)`
    std::vector<TextEdit> edits{};
    QMap<QString, QString> arguments{};
    std::optional<TextEdit> fix{}; ///< The one edit that has the same effect, if there is one.
};

/// All that differs between kernel languages. `probe/<name()>` is its other half.
class Dialect {
public:
    virtual ~Dialect() = default;

    virtual QString name() const = 0;
    /// False only if `findDefinitions` would find nothing. It spares parsing the text.
    virtual bool mayBeIn(const QByteArray& utf8) const = 0;
    virtual std::vector<KernelDefinition> findDefinitions(const PythonFile& file) const = 0;
    virtual KernelFacts describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                                 const Target& target) const = 0;
    /// Each change's `site` is a line of the file here. Empty if the text is not of a form that can be rewritten.
    virtual std::optional<Proposal> propose(const PythonFile& file, const KernelDefinition& kernel,
                                            const Arguments& arguments, const std::vector<Change>& changes) const = 0;
    /// Names that an argument's code may use without the file importing them, with their paths.
    virtual QHash<QString, QString> argumentAliases() const = 0;

    virtual const CallConventions& callConventions() const = 0;

    /// The environment variable in which users name a default target.
    virtual QByteArray targetVariable() const = 0;
    /// Whether the compiler is known to refuse `target=code`. A compile has the last word.
    virtual bool rejectsTarget(const QString& code) const = 0;
    /// The target to assume for this code when nothing names one and there is no GPU.
    virtual Target fallbackTarget(const Slice& slice) const = 0;

    /// The listings that a compile for `target` yields, in the order of their stages.
    virtual std::vector<ListingKind> listingKinds(const Target& target) const = 0;
    /// Adds the facts of a `stage` event up to Stage::Source, whose form is the dialect's own.
    virtual void readStage(Stage stage, const QJsonObject& event, Compiled& compiled) const = 0;
    /// The same for a `facts` or `located` event.
    virtual void readFacts(const QJsonObject& event, const Target& target, Compiled& compiled) const = 0;
    /// All that is wrong with the kernel, as far as the facts go. Empty if they do not go far enough to check it.
    virtual std::optional<std::vector<Finding>> check(const Compiled& compiled, const Target& target) const = 0;
    virtual QString compilerErrorCode() const = 0;

    /// The entry for an imported path such as `tilelang.language.gemm`.
    virtual std::optional<ApiEntry> lookUp(const QString& path) const = 0;
    /// What may follow `path` and a dot.
    virtual std::vector<ApiEntry> members(const QString& path) const = 0;
};

const std::vector<const Dialect*>& dialects();

/// By its id, or `source` for the generated source.
std::optional<ListingKind> findListingKind(const Dialect& dialect, const Target& target, const QString& id);

} // namespace tilescope
