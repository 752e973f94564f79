#include "analysis/dialects/cuda/cuda.h"

#include "analysis/base/data_file.h"
#include "analysis/dialects/common/line_table_dialect.h"
#include "analysis/model/api_table.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace tilescope::cuda {
namespace {

QHash<QByteArray, QByteArray> predefinedMacros(const Target& target, bool isHip, const QString& flags, int warpSize)
{
    QHash<QByteArray, QByteArray> macros{{"__cplusplus", "201703"}};
    const QByteArray arch = target.architecture() ? target.architecture()->name.toLatin1() : QByteArray();
    QByteArrayList switches = isHip ? QByteArrayList{"__HIPCC__"} : QByteArrayList();
    if (target.kind == "hip") {
        switches += {"__HIPCC__",
                     "__HIP__",
                     "__HIP_DEVICE_COMPILE__",
                     "__HIP_PLATFORM_AMD__",
                     "__HIP_PLATFORM_HCC__",
                     "__AMDGCN__",
                     "USE_ROCM",
                     "__" + arch + "__",
                     "__" + arch.toUpper().chopped(std::min<qsizetype>(arch.size(), 2)) + "__"};
        macros["__AMDGCN_WAVEFRONT_SIZE"] = macros["__AMDGCN_WAVEFRONT_SIZE__"] = QByteArray::number(warpSize);
    } else {
        switches +=
            isHip ? QByteArrayList{"__CUDACC__", "__HIP_PLATFORM_NVIDIA__"} : QByteArrayList{"__CUDACC__", "__NVCC__"};
        macros["__CUDA_ARCH__"] = arch.mid(3) + '0';
        // Until the compiler has given its own.
        macros.insert({{"__CUDACC_VER_MAJOR__", "13"},
                       {"__CUDACC_VER_MINOR__", "0"},
                       {"CUDA_VERSION", "13000"},
                       {"CUDART_VERSION", "13000"}});
    }
    for (const QByteArray& name : switches)
        macros[name] = "1";
    static const QRegularExpression definition(R"(-D\s*(\w+)(?:=([^\s"']*))?)");
    for (const QRegularExpressionMatch& match : definition.globalMatch(flags))
        macros[match.captured(1).toLatin1()] = match.hasCaptured(2) ? match.captured(2).toLatin1() : "1";
    return macros;
}

bool mentionsHip(const QByteArray& code)
{
    return code.contains("<hip/hip_") || code.contains("hipLaunchKernelGGL");
}

class Cpp : public LineTableDialect {
    Q_DECLARE_TR_FUNCTIONS(Cuda)

public:
    explicit Cpp(bool isHip) : m_isHip(isHip) {}

    QString name() const override { return m_isHip ? "hip" : "cuda"; }
    QString title() const override { return m_isHip ? "HIP" : "CUDA"; }

    bool mayBeIn(const QByteArray& utf8) const override
    {
        return m_isHip ? mentionsHip(utf8)
                       : utf8.contains("__global__") || utf8.contains("__device__") || utf8.contains("<<<");
    }

    bool claims(const CppFile& file) const override
    {
        static const QRegularExpression marker(R"(\b__(?:global|device)__\b|\w\s*<<<.*>>>|<cuda(?:_runtime)?\.h>)");
        const QString code = QString::fromLatin1(file.code());
        if (!m_isHip)
            return file.suffix() == "cu" || file.suffix() == "cuh" || code.contains(marker);
        // A file that is written for both has HIP's header only where HIP's compiler will see it.
        static const QRegularExpression quoted(R"(^\s*#\s*include\s*"hip/hip_)", QRegularExpression::MultilineOption);
        const bool isForBoth = code.contains("<cuda_runtime") || code.contains("<cuda.h>")
                               || (file.suffix().startsWith("cu") && code.contains("__HIP"));
        return file.suffix() == "hip"
               || (!isForBoth
                   && (mentionsHip(file.code()) || QString::fromLatin1(file.text().bytes()).contains(quoted)));
    }

    CppFacts describeFile(const CppFile& file, const Target& target, const Arguments& arguments,
                          const std::optional<Macros>& ofCompiler) const override
    {
        const Argument* given = findArgument(arguments, "flags");
        const QString flags = given ? given->code : QString();
        const bool isWidened =
            target.kind == "hip" && flags.lastIndexOf("-mwavefrontsize64") > flags.lastIndexOf("-mno-wavefrontsize64");
        const int warpSize = isWidened ? 64 : target.warpSize();
        Macros macros = predefinedMacros(target, m_isHip, flags, warpSize);
        macros.insert(ofCompiler.value_or(Macros()));
        const Unit unit(file, Preprocessed(file, macros, ofCompiler.has_value()), warpSize);
        CppFacts facts = cuda::describe(unit, *this);
        facts.warpSize = warpSize;
        if (warpSize == 64)
            facts.diagnostics = checkWavefronts(unit);
        if (const auto at = unit.tooDeep())
            facts.diagnostics.push_back(
                {{*at, *at + 1},
                 Severity::Note,
                 codes::pastLimit,
                 tr("Brackets are nested more than %1 deep, and what is inside them is not read")
                     .arg(Unit::deepestBrackets)});
        for (auto& [kernel, own] : facts.kernels) {
            if (target.kind != name())
                kernel.obstacle =
                    tr("%1 is read for %2, but is not compiled for it").arg(name().toUpper(), target.shortName());
        }
        return facts;
    }

    bool suits(const Target& target) const override
    {
        return target.kind == "hip" || (!m_isHip && target.kind == "cuda");
    }

    Target fallbackTarget(const Slice& /*slice*/) const override
    {
        return m_isHip ? Target{"hip", "gfx942"} : defaultTarget();
    }

    std::vector<ListingKind> listingKinds(const Target& /*target*/) const override
    {
        return withAssembly({}, fallbackTarget({}));
    }

    QString compilerErrorCode() const override { return codes::cppError; }

    std::optional<ApiEntry> lookUp(const QString& path) const override
    {
        const std::vector<ApiEntry> all = members(path.section('.', 0, -2));
        const auto found = std::ranges::find(all, path.section('.', -1), &ApiEntry::name);
        return found == all.end() ? std::nullopt : std::optional(*found);
    }

    std::vector<ApiEntry> members(const QString& path) const override
    {
        if (path != "::" + name())
            return {};
        static const QJsonObject data = readDataFile("cuda");
        std::vector<ApiEntry> entries = ApiTable(data[name()], {}).entries();
        const ApiTable common(data["shared"], {});
        entries.insert(entries.end(), common.entries().begin(), common.entries().end());
        return entries;
    }

private:
    bool m_isHip;
};

} // namespace

const Dialect& dialect()
{
    static const Cpp instance(false);
    return instance;
}

const Dialect& hipDialect()
{
    static const Cpp instance(true);
    return instance;
}

} // namespace tilescope::cuda
