#include "analysis/dialects/tilelang/tilelang.h"

#include "analysis/base/data_file.h"
#include "analysis/base/dtype.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/model/api_table.h"
#include "analysis/model/diagnostic.h"

#include <QCoreApplication>
#include <QJsonArray>

namespace tilescope::tilelang {
namespace {

const QJsonObject& reference()
{
    static const QJsonObject data = readDataFile("tilelang");
    return data;
}

const ApiTable& language()
{
    static const ApiTable table = ApiTable(reference()["api"], "T.").withDtypes(dtypeNames());
    return table;
}

const ApiTable& package()
{
    static const ApiTable table(reference()["package"], "tilelang.");
    return table;
}

class TileLang : public Dialect {
    Q_DECLARE_TR_FUNCTIONS(TileLang)

public:
    QString name() const override { return "tilelang"; }
    QString title() const override { return "TileLang"; }

    bool mayBeIn(const QByteArray& utf8) const override { return utf8.contains("tilelang"); }

    std::vector<KernelDefinition> findDefinitions(const PythonFile& file) const override
    {
        return tilelang::findDefinitions(file);
    }

    KernelFacts describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                         const Target& target) const override
    {
        return trace(slice, kernel, arguments, target);
    }

    std::optional<Proposal> propose(const PythonFile& file, const KernelDefinition& kernel, const Arguments& arguments,
                                    const std::vector<Change>& changes) const override
    {
        return tilelang::propose(file, kernel, arguments, changes);
    }

    QHash<QString, QString> argumentAliases() const override
    {
        return {{"T", "tilelang.language"}, {"tilelang", "tilelang"}, {"torch", "torch"}, {"math", "math"}};
    }

    const CallConventions& callConventions() const override
    {
        static const CallConventions conventions{{"compile", "get_tir", "get_kernel_source"},
                                                 {"tilelang.compile", "tilelang.jit.compile", "tilelang.lower",
                                                  "tilelang.engine.lower", "tilelang.JITKernel"},
                                                 {"pass_configs", "compile_flags"},
                                                 {"tilelang.jit", "tilelang.jit.jit"},
                                                 {"tilelang.autotuner.AutoTuner.from_kernel"}};
        return conventions;
    }

    Abilities abilities() const override
    {
        return {.generatesSource = true,
                .hasLaunchBlocks = true,
                .reportsAllLayouts = true,
                .reportsAccesses = true,
                .locatesFailures = true};
    }

    QByteArray targetVariable() const override { return "TILELANG_DEFAULT_TARGET"; }

    bool rejectsTarget(const QString& code) const override
    {
        // It takes a kind, `auto`, a tag such as nvidia/nvidia-a100, a dict, or JSON.
        const QString text = code.startsWith('"') ? code.mid(1).chopped(1).trimmed() : "{";
        return !text.startsWith('{') && !text.contains('/') && text != "auto" && !findTargetKind(text);
    }

    std::vector<ListingKind> listingKinds(const Target& target) const override
    {
        std::vector<ListingKind> kinds{{"tir", tr("TIR"), "Python", Stage::Shapes},
                                       {"lowered", tr("Lowered TIR"), "Python", Stage::Source}};
        const TargetKind& kind = *findTargetKind(target.kind);
        kinds.push_back({kind.name, kind.sourceTitle, kind.sourceSyntax, Stage::Source, true});
        if (target.kind == "cuda" || target.kind == "hip")
            kinds.push_back({"host", tr("Host C"), "CUDA", Stage::Source});
        if (target.kind == "cuda")
            kinds.insert(kinds.end(), {{"ptx", tr("PTX"), "PTX", Stage::Ptx, true},
                                       {"sass", tr("SASS"), "SASS", Stage::Sass, true}});
        return kinds;
    }

    void readStage(const probe::StageReached& event, Compiled& compiled) const override
    {
        tilelang::readStage(event, compiled);
    }

    void readFacts(const probe::Facts& facts, const Target& target, Compiled& compiled) const override
    {
        tilelang::readFacts(facts, target, compiled);
    }

    QString obstacleCode(bool isAboutShared) const override { return isAboutShared ? "" : codes::launchLimit; }

    std::optional<std::vector<Finding>> check(const Compiled& compiled, const Target& target) const override
    {
        if (std::ranges::none_of(compiled.launches, [](const CompiledLaunch& launch) { return bool(launch.traced); }))
            return std::nullopt;
        std::vector<Finding> findings = compiled.programFindings;
        for (const CompiledLaunch& launch : compiled.launches) {
            if (launch.traced)
                checkBudget(*launch.traced, target, &launch, compiled.buffers, findings);
        }
        explainFailure(compiled, target, findings);
        return findings;
    }

    QString compilerErrorCode() const override { return codes::tilelangError; }

    std::optional<ApiEntry> lookUp(const QString& path) const override
    {
        return path.section('.', 0, -2) == "tilelang" ? package().find(path.section('.', -1))
                                                      : language().find(languageName(path));
    }

    std::vector<ApiEntry> members(const QString& path) const override
    {
        if (path == "tilelang")
            return package().entries();
        return path.startsWith("tilelang.") && path.endsWith(".language") ? language().entries()
                                                                          : std::vector<ApiEntry>();
    }
};

} // namespace

const Dialect& dialect()
{
    static const TileLang instance;
    return instance;
}

QString languageName(const QString& path)
{
    return path.startsWith("tilelang.") && path.contains(".language.") ? path.mid(path.lastIndexOf('.') + 1)
                                                                       : QString();
}

bool isJit(const QString& path)
{
    return path == "tilelang.jit" || path == "tilelang.jit.jit" || path == "tilelang.lazy_jit";
}

const QStringList& warpPolicies()
{
    static const QStringList names{"Square", "FullRow", "FullCol"};
    return names;
}

MemoryScope scopeOf(const QString& storageScope)
{
    if (storageScope.contains("barrier"))
        return MemoryScope::Barrier;
    if (storageScope.endsWith("tmem"))
        return MemoryScope::TensorMemory;
    if (storageScope.startsWith("shared"))
        return MemoryScope::Shared;
    if (storageScope == "local.fragment" || storageScope == "local.reducer")
        return MemoryScope::Fragment;
    return storageScope.startsWith("local") ? MemoryScope::Local : MemoryScope::Global;
}

} // namespace tilescope::tilelang
