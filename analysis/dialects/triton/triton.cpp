#include "analysis/dialects/triton/triton.h"

#include "analysis/base/data_file.h"
#include "analysis/dialects/common/discovery.h"
#include "analysis/dialects/common/line_table_dialect.h"
#include "analysis/dialects/common/tile_tracer.h"
#include "analysis/model/api_table.h"

#include <QCoreApplication>

namespace tilescope::triton {
namespace {

PathTest isTritons(const char* name)
{
    return [name](const QString& path) { return path.startsWith("triton.") && path.section('.', -1) == name; };
}

/// The words that stand directly before a `[`, as a kernel does where it is launched.
NameSet subscriptedWords(const QByteArray& text)
{
    NameSet words;
    for (qsizetype end = text.indexOf('['); end >= 0; end = text.indexOf('[', end + 1)) {
        qsizetype begin = end;
        while (begin > 0 && isWordByte(text[begin - 1]))
            --begin;
        words.insert(QString::fromUtf8(text.constData() + begin, end - begin));
    }
    return words;
}

std::optional<KernelDefinition::Tuner> repeatingTuner(const PythonFile& file, Node tuner)
{
    const Node configurations = argumentOf(tuner, 0, "configs");
    const bool isSingle =
        configurations.is(Kind::List) && configurations.children().size() == 1 && configurations.first().is(Kind::Call);
    // A hook may do the restoring, and so may one that a configuration brings from elsewhere in the file.
    if (!configurations || isSingle || file.text().bytes().contains("pre_hook")
        || tuner.text().find("**") != std::string_view::npos)
        return std::nullopt;
    KernelDefinition::Tuner found{tuner.range(), {}};
    for (const Node names : {argumentOf(tuner, 3, "reset_to_zero"), argumentOf(tuner, 4, "restore_value")}) {
        if (names && !names.is(Kind::None) && !names.is(Kind::List) && !names.is(Kind::Tuple))
            return std::nullopt;
        for (const Node name : names.children())
            found.restored.append(name.string().remove('"').remove('\''));
    }
    return found;
}

class Triton : public LineTableDialect {
    Q_DECLARE_TR_FUNCTIONS(Triton)

public:
    QString name() const override { return "triton"; }
    QString title() const override { return "Triton"; }
    bool mayBeIn(const QByteArray& utf8) const override { return utf8.contains("triton"); }

    std::vector<KernelDefinition> findDefinitions(const PythonFile& file) const override
    {
        std::vector<KernelDefinition> found = findDecorated(file, *this, isTritons("jit"));
        const NameSet subscripted = subscriptedWords(file.text().bytes());
        NameSet usedByKernels;
        for (const KernelDefinition& kernel : found)
            usedByKernels.unite(usedNames(kernel.nodes.back()));
        for (KernelDefinition& kernel : found) {
            // Kernels and their helpers have the same decorator, but only a helper returns a value.
            const std::vector<Node> statements = statementsIn(kernel.nodes.back()[Field::Body]);
            const bool isLaunched = subscripted.contains(kernel.name);
            kernel.isHelper =
                (usedByKernels.contains(kernel.name) && !isLaunched)
                || std::ranges::any_of(statements, [](Node node) { return node.is(Kind::Return) && node.first(); });

            const Node statement = statementOf(file, kernel);
            const Node tuner = decoratorWhere(file, statement, isTritons("autotune"));
            kernel.configurations = argumentOf(tuner, 0, "configs");
            const Node pruning = argumentOf(tuner, 2, "prune_configs_by");
            kernel.isPruned = pruning && !pruning.is(Kind::None);
            const Node heuristics = decoratorWhere(file, statement, isTritons("heuristics"));
            const Node computed = argumentOf(heuristics, 0, "values");
            kernel.repeatingTuner = repeatingTuner(file, tuner);
            kernel.skipsUnfit = bool(kernel.configurations);
            kernel.computesOptions =
                computed && (!computed.is(Kind::Dictionary) || computed.string().contains("num_warps"));
            for (Parameter& parameter : kernel.parameters) {
                const bool isComputed = std::ranges::any_of(computed.children(), [&](Node pair) {
                    return pair[Field::Key].string().remove('"').remove('\'') == parameter.name;
                });
                parameter.role = isComputed ? Parameter::Role::Option : parameter.role;
            }
            // The text may not show the configurations, and then the probe takes the first that the tuner has.
            for (const ParameterNode& declared :
                 kernel.configurations ? parametersOf(kernel.nodes.back()) : std::vector<ParameterNode>()) {
                const auto parameter = std::ranges::find(kernel.parameters, declared.name.string(), &Parameter::name);
                if (parameter != kernel.parameters.end() && declared.annotation.text().ends_with("constexpr"))
                    parameter->role = Parameter::Role::Option;
            }
            for (const char* option : {"num_warps", "num_stages", "num_ctas", "maxnreg"})
                offerParameter(kernel, option, Parameter::Role::Option);
            offerParameter(kernel, "grid", Parameter::Role::Grid);
        }
        return found;
    }

    KernelFacts describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                         const Target& target) const override
    {
        return traceTiles({"triton.", "constexpr", true, codes::tritonShape, tr("and mask the indices with < %1"), 4},
                          slice, kernel, arguments, target);
    }

    QHash<QString, QString> argumentAliases() const override
    {
        return {{"tl", "triton.language"}, {"triton", "triton"}, {"torch", "torch"}, {"math", "math"}};
    }

    const CallConventions& callConventions() const override
    {
        static const CallConventions conventions{{},
                                                 {},
                                                 {},
                                                 {},
                                                 {},
                                                 true,
                                                 {},
                                                 {},
                                                 true,
                                                 false,
                                                 "triton.Config",
                                                 {"num_warps", "num_stages", "num_ctas", "maxnreg"}};
        return conventions;
    }

    std::vector<ListingKind> listingKinds(const Target& target) const override
    {
        return withAssembly({{"ttir", tr("TTIR"), "MLIR", Stage::Shapes},
                             {"ttgir", tr("TTGIR"), "MLIR", Stage::Layouts, true},
                             {"llir", tr("LLVM IR"), "LLVM", Stage::Source}},
                            target);
    }

    QString compilerErrorCode() const override { return codes::tritonError; }

    std::optional<ApiEntry> lookUp(const QString& path) const override
    {
        const ApiTable* table = tableOf(path.section('.', 0, -2));
        return table ? table->find(path.section('.', -1)) : std::nullopt;
    }

    std::vector<ApiEntry> members(const QString& path) const override
    {
        return tableOf(path) ? tableOf(path)->entries() : std::vector<ApiEntry>();
    }

private:
    static const ApiTable* tableOf(const QString& module)
    {
        if (!module.startsWith("triton"))
            return nullptr;
        static const QJsonObject data = readDataFile("triton");
        static const ApiTable package(data["package"], "triton.");
        static const ApiTable language = ApiTable(data["api"], "tl.").withDtypes(toStringList(data["dtypes"]));
        return module == "triton"                                                ? &package
               : module == "triton.language" || module == "triton.language.math" ? &language
                                                                                 : nullptr;
    }
};

} // namespace

const Dialect& dialect()
{
    static const Triton instance;
    return instance;
}

} // namespace tilescope::triton
