#include "analysis/dialects/cutile/cutile.h"

#include "analysis/base/data_file.h"
#include "analysis/dialects/common/discovery.h"
#include "analysis/dialects/common/line_table_dialect.h"
#include "analysis/dialects/common/tile_tracer.h"
#include "analysis/dialects/cutile/typecheck_block.h"
#include "analysis/model/api_table.h"

#include <QCoreApplication>

namespace tilescope::cutile {
namespace {

const ApiTable& language()
{
    static const ApiTable table =
        ApiTable(readDataFile("cutile")["api"], "ct.").withDtypes(QStringList{"bool_"} + arrayDtypes().mid(1));
    return table;
}

class CuTile : public LineTableDialect {
    Q_DECLARE_TR_FUNCTIONS(CuTile)

public:
    QString name() const override { return "cutile"; }
    QString title() const override { return "cuTile"; }

    bool mayBeIn(const QByteArray& utf8) const override
    {
        return utf8.contains("cuda.tile") || utf8.contains("from cuda import");
    }

    std::vector<KernelDefinition> findDefinitions(const PythonFile& file) const override
    {
        std::vector<KernelDefinition> found =
            findDecorated(file, *this, [](const QString& path) { return path == "cuda.tile.kernel"; });
        for (KernelDefinition& kernel : found)
            offerParameter(kernel, "grid", Parameter::Role::Grid);
        for (KernelDefinition& helper :
             findDecorated(file, *this, [](const QString& path) { return path == "cuda.tile.function"; })) {
            helper.isHelper = true;
            found.push_back(std::move(helper));
        }
        return found;
    }

    KernelFacts describe(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments,
                         const Target& target) const override
    {
        return traceTiles(
            {"cuda.tile.", "Const", false, codes::cutileShape, tr("and a padding_mode if what lies past %1 matters")},
            slice, kernel, arguments, target);
    }

    std::optional<ArgumentBlock> argumentBlock(const KernelDefinition& kernel) const override
    {
        return readTypecheckBlock(kernel);
    }

    QHash<QString, QString> argumentAliases() const override
    {
        return {{"ct", "cuda.tile"}, {"torch", "torch"}, {"math", "math"}};
    }

    const CallConventions& callConventions() const override
    {
        static const CallConventions conventions{{}, {}, {}, {}, {}, true, {"cuda.tile.launch"}};
        return conventions;
    }

    bool suits(const Target& target) const override { return target.kind == "cuda"; }

    std::vector<ListingKind> listingKinds(const Target& /*target*/) const override
    {
        return withAssembly({{"ir", tr("Tile IR"), "MLIR", Stage::Shapes, true}}, defaultTarget());
    }

    QString compilerErrorCode() const override { return codes::cutileError; }

    std::optional<ApiEntry> lookUp(const QString& path) const override
    {
        return path.section('.', 0, -2) == "cuda.tile" ? language().find(path.section('.', -1)) : std::nullopt;
    }

    std::vector<ApiEntry> members(const QString& path) const override
    {
        return path == "cuda.tile" ? language().entries() : std::vector<ApiEntry>();
    }
};

} // namespace

const Dialect& dialect()
{
    static const CuTile instance;
    return instance;
}

} // namespace tilescope::cutile
