#include "analysis/dialects/cute/cute.h"

#include "analysis/base/data_file.h"
#include "analysis/dialects/common/discovery.h"
#include "analysis/dialects/common/line_table_dialect.h"
#include "analysis/model/api_table.h"

#include <QCoreApplication>

namespace tilescope::cute {
namespace {

/// By module.
const std::map<QString, ApiTable>& tables()
{
    static const QJsonObject data = readDataFile("cute");
    static const std::map<QString, ApiTable> all{{"", {data["modules"], ""}},
                                                 {"cutlass", {data["package"], "cutlass."}},
                                                 {"cutlass.cute", {data["api"], "cute."}},
                                                 {"cutlass.cute.arch", {data["arch"], "cute.arch."}}};
    return all;
}

class CuTe : public LineTableDialect {
    Q_DECLARE_TR_FUNCTIONS(CuTe)

public:
    QString name() const override { return "cute"; }
    QString title() const override { return "CuTe DSL"; }
    bool mayBeIn(const QByteArray& utf8) const override { return utf8.contains("cutlass"); }

    std::vector<KernelDefinition> findDefinitions(const PythonFile& file) const override
    {
        const auto find = [&](const char* decorator) {
            return findDecorated(file, *this, [decorator](const QString& path) { return isCutes(path, decorator); });
        };
        std::vector<KernelDefinition> kernels = find("kernel");
        std::vector<KernelDefinition> hosts = find("jit");
        QHash<QString, std::vector<const KernelDefinition*>> callers;
        for (const KernelDefinition& host : hosts) {
            for (const QString& callee : calleesOf(host.nodes.back()))
                callers[callee].push_back(&host);
        }
        QSet<int> launchers;
        for (KernelDefinition& kernel : kernels) {
            const KernelDefinition* launcher = launcherOf(kernel, callers.value(kernel.name));
            if (!launcher) {
                kernel.obstacle = tr("No @cute.jit function in this file launches %1, and it is compiled through one")
                                      .arg(kernel.name);
                for (Parameter& parameter : kernel.parameters)
                    parameter.role = Parameter::Role::Option;
                continue;
            }
            launchers.insert(launcher->range.begin);
            kernel.launcher = launcher->range;
            kernel.path = launcher->path;
            kernel.nodes = launcher->nodes;
            kernel.parameters = launcher->parameters;
            relaxParameters(kernel);
        }
        const bool onlyHelps = !kernels.empty() || !isRunnable(file);
        for (KernelDefinition& host : hosts) {
            // In a file with no kernel, a function that the script calls is compiled for the sake of its layouts.
            host.isHelper = onlyHelps || callers.contains(host.name) || !file.uses(host.name);
            if (!launchers.contains(host.range.begin))
                kernels.push_back(std::move(host));
        }
        addLooseLayouts(file, kernels);
        return kernels;
    }

    KernelFacts describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                         const Target& /*target*/) const override
    {
        return trace(slice, kernel, arguments);
    }

    QHash<QString, QString> argumentAliases() const override
    {
        return {{"cutlass", "cutlass"}, {"cute", "cutlass.cute"}, {"torch", "torch"}, {"math", "math"}};
    }

    const CallConventions& callConventions() const override
    {
        static const CallConventions conventions{{}, {}, {}, {}, {}, true, {}, {"cutlass.cute.compile"}, false, true};
        return conventions;
    }

    bool suits(const Target& target) const override { return target.kind == "cuda"; }

    std::vector<ListingKind> listingKinds(const Target& /*target*/) const override
    {
        return withAssembly({{"mlir", tr("MLIR"), "MLIR", Stage::Layouts, true}}, defaultTarget());
    }

    QString compilerErrorCode() const override { return codes::cuteError; }

    std::optional<ApiEntry> lookUp(const QString& path) const override
    {
        if (!path.startsWith("cutlass"))
            return std::nullopt;
        const auto module = tables().at({}).find(path);
        const auto table = tables().find(path.section('.', 0, -2));
        return module || table == tables().end() ? module : table->second.find(path.section('.', -1));
    }

    std::vector<ApiEntry> members(const QString& path) const override
    {
        return path.startsWith("cutlass") && tables().contains(path) ? tables().at(path).entries()
                                                                     : std::vector<ApiEntry>();
    }

private:
    /// Whether it calls any of its own functions or classes as it is run, or has tests that may.
    static bool isRunnable(const PythonFile& file)
    {
        NameSet defined;
        bool calls = false;
        for (const TopLevel& statement : file.topLevel()) {
            if (const Node node = undecorated(statement.node); node.is(Kind::Function) || node.is(Kind::Class)) {
                calls = calls || defined.insert(node[Field::Name].string())->startsWith("test", Qt::CaseInsensitive);
                continue;
            }
            walk(statement.node, [&](Node each) {
                calls = calls || (each.is(Kind::Call) && usedNames(each).intersects(defined));
                return !calls && !each.is(Kind::Call);
            });
        }
        return calls;
    }

    /// One in the kernel's own class or function comes before any other that calls that name.
    static const KernelDefinition* launcherOf(const KernelDefinition& kernel,
                                              const std::vector<const KernelDefinition*>& callers)
    {
        const auto beside = std::ranges::find_if(callers, [&kernel](const KernelDefinition* host) {
            return host->path.first(host->path.size() - 1) == kernel.path.first(kernel.path.size() - 1);
        });
        return beside != callers.end()                       ? *beside
               : !callers.empty() && kernel.path.size() == 1 ? callers.front()
                                                             : nullptr;
    }

    /// The probe makes a stream itself, and an object whose class needs no arguments.
    static void relaxParameters(KernelDefinition& kernel)
    {
        NameSet optional;
        for (const ParameterNode& parameter : parametersOf(kernel.nodes.back())) {
            if (parameter.annotation.string().contains("stream", Qt::CaseInsensitive)
                || parameter.name.text() == "stream")
                optional.insert(parameter.name.string());
        }
        const Node owner = kernel.nodes.size() > 1 ? kernel.nodes[kernel.nodes.size() - 2] : Node();
        const auto needsArguments = [](Node member) {
            return member[Field::Name].text() == "__init__"
                   && std::ranges::count_if(parametersOf(member), [](const ParameterNode& each) {
                          return !each.defaultValue;
                      }) > 1;
        };
        if (owner.is(Kind::Class) && std::ranges::none_of(owner[Field::Body].children(), needsArguments))
            optional.insert("self");
        for (Parameter& parameter : kernel.parameters)
            parameter.role = optional.contains(parameter.name) ? Parameter::Role::Option : parameter.role;
    }

    /// Layouts and structs are also written at the top level and in plain functions, to try them out.
    void addLooseLayouts(const PythonFile& file, std::vector<KernelDefinition>& found) const
    {
        for (const TopLevel& statement : file.topLevel()) {
            const auto isInside = [&](const KernelDefinition& other) {
                return statement.range.contains(other.range.begin)
                       || (other.launcher.end > 0 && statement.range.contains(other.launcher.begin));
            };
            const std::string_view text = statement.node.text();
            const Node asStruct =
                decoratorWhere(file, statement.node, [](const QString& path) { return isCutes(path, "struct"); });
            if ((!asStruct && text.find("make_layout(") == std::string_view::npos)
                || std::ranges::any_of(found, isInside))
                continue;
            KernelDefinition loose{
                this, QString::number(qHash(statement.node.string())), {}, {undecorated(statement.node)}};
            loose.range = statement.range;
            loose.isHelper = true;
            found.push_back(std::move(loose));
        }
    }
};

} // namespace

const Dialect& dialect()
{
    static const CuTe instance;
    return instance;
}

bool isCutes(const QString& path, const char* name)
{
    return path.startsWith("cutlass.cute.") && path.section('.', -1) == name;
}

} // namespace tilescope::cute
