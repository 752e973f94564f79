#pragma once

#include "analysis/base/dtype.h"
#include "analysis/base/location.h"
#include "analysis/model/kernel.h"
#include "analysis/model/program.h"
#include "analysis/syntax/slice.h"

#include <QJsonObject>
#include <QMap>

namespace tilescope {

/// A place in the user's code with its chain of inlining: the kernel's statement first, then each
/// macro's. Facts name a site by its index in Compiled::sites; index 0 is nowhere.
using Site = std::vector<Location>;

struct CompiledBuffer {
    QString name;
    int site = 0;
    Shape shape; ///< As declared, without the stages.
    QString dtype;
    MemoryScope scope = MemoryScope::Global;
    bool isParameter = false;
    qint64 stages = 1;
    std::optional<Layout> layout{};
    bool isSwizzled = false;
    QString label{};
};

struct CompiledLoop {
    int site = 0;
    Size extent;
    int stages = 0;
    std::optional<Layout> layout{};
};

/// One statement's use of a global tensor. The formulas are in blockIdx, threadIdx and the loops' variables.
struct GlobalAccess {
    struct Iteration {
        QString name;
        Formula start;
        Formula extent;
        bool isParallel = false;
    };

    int site = 0;
    QString tensor;
    Shape shape;
    bool reads = false;
    bool writes = false;
    std::vector<Formula> start{};
    std::vector<Formula> extent{};
    std::vector<Iteration> loops{};
    std::vector<Formula> guards{};
};

enum class WarpRole {
    Uniform,  ///< The block is not split into producers and consumers.
    Producer, ///< It belongs to the warps that fill shared memory for others.
    Consumer,
    Other,
};

struct Warp {
    int firstThread = 0;
    int threads = 0;
    WarpRole role = WarpRole::Uniform;
    /// The statements that it runs and some other warp does not. A producer with none only waits.
    std::vector<int> ownSites{};
};

/// The bodies of C++ macros, by name.
using Macros = QHash<QByteArray, QByteArray>;

/// As ptxas reports them.
struct Resources {
    int registers = 0;
    int spillStoreBytes = 0;
    std::optional<int> spillLoadBytes; ///< Not every compiler says.
    int stackBytes = 0;
    int staticSharedBytes = 0;
    int barriers = 0;
};

/// What the code itself asks of whoever launches it.
struct Demands {
    Shape cluster{};                     ///< Empty for none.
    std::optional<qint64> mostThreads{}; ///< Its launch bounds.
    qint64 tensorColumns = 0;
};

/// One buffer of a launch's shared memory, which may be the compiler's own.
struct SharedAllocation {
    QString name;
    qint64 bytes = 0;
    std::optional<qint64> offset; ///< In dynamic shared memory, if the compiler tells.
    bool isStatic = true;         ///< Unless it has an offset.
};

/// The buffer that it is for, if any. Each use of a macro has buffers of the same names, so the size decides.
inline const CompiledBuffer* bufferOf(const SharedAllocation& allocation, const std::vector<CompiledBuffer>& buffers)
{
    const CompiledBuffer* found = nullptr;
    for (const CompiledBuffer& buffer : buffers) {
        if (buffer.name != allocation.name)
            continue;
        if (elementCount(buffer.shape) == allocation.bytes * 8 / dtypeBits(buffer.dtype).value_or(8) / buffer.stages)
            return &buffer;
        found = found ? found : &buffer;
    }
    return found;
}

/// How many pipeline stages an allocation holds.
inline qint64 stagesOf(const SharedAllocation& allocation, const std::vector<CompiledBuffer>& buffers)
{
    const CompiledBuffer* found = bufferOf(allocation, buffers);
    return !found || allocation.bytes % found->stages != 0 ? 1 : found->stages;
}

/// How well a warp's access to shared or global memory suits the hardware, at the worst of the iterations tried.
struct MemoryAccess {
    int site = 0;
    QString buffer;
    MemoryScope scope = MemoryScope::Global;
    bool isStore = false;
    int bytes = 0; ///< For each thread.
    /// Shared: how many times over the busiest bank is needed; 1 is no conflict.
    int conflictDegree = 1;
    /// Global: the 32-byte sectors touched, and how many the same bytes would take if they lay together.
    int sectors = 0;
    int fewestSectors = 0;
    /// Shared: by width, the degree if the compiler merges each thread's neighbouring accesses into wider ones.
    QMap<int, int> mergedDegrees{};

    bool isWasteful() const { return conflictDegree > 1 || sectors > fewestSectors; }
};

struct CompiledLaunch {
    int site = 0;
    Shape grid;        ///< Empty if only the caller knows it.
    Shape tracedBlock; ///< As the code asks for it; `accesses` count threads this way.
    std::vector<GlobalAccess> accesses{};
    Shape block{};             ///< As it is really launched. Empty until the compiler has chosen it.
    std::vector<Warp> warps{}; ///< With their roles, once those are known.
    QString symbol{};
    std::optional<qint64> dynamicSharedBytes{};
    std::vector<SharedAllocation> shared{};
    std::optional<Resources> resources{};
    std::shared_ptr<const Program> traced{};
    QString kernel{}; ///< Whose it is, if one compile serves several kernels.
    Demands demands{};
};

struct Listing {
    QString kind;
    QByteArray text;
    std::vector<int> sites; ///< One for each line.
    /// For PTX and SASS, one for each line: its operation without modifiers, or empty if it is no instruction.
    std::vector<QByteArray> opcodes{};
    /// For PTX and SASS, one for each line: the line of the device source that it came from, or 0.
    std::vector<int> sourceLines{};
};

struct Failure {
    enum class Cause {
        Python,
        Argument,
        NotReached,
        Target,
        Compiler,
        DeviceCompiler,
        MissingCompiler,
        MissingTool,
        Crash,
        Timeout,
        Refused,
        StaticAssert,
        Internal,
    };

    Cause cause = Cause::Internal;
    QString message;
    QString detail{};
    QString argument{}; ///< The one that could not be evaluated.
    int site = 0;
    bool isLocated = false;        ///< A search for the statement that causes it has ended.
    std::vector<Layout> layouts{}; ///< Those that the message prints.
};

/// With the place in front, if that is not in the document.
QString describeRefusal(const QString& message, const Site& site, const QString& document);

/// What the compilers have said so far about one kernel with one set of arguments and one target.
struct Compiled {
    Stage stage = Stage::None;
    QString path;         ///< Of the file that defines the kernel.
    StatementMarks marks; ///< That file's statements, in the text that the sites' lines refer to.
    std::vector<Site> sites{Site()};
    QMap<QString, QByteArray> otherFiles; ///< The user's other files that sites name, with the text that was compiled.
    std::vector<CompiledBuffer> buffers;
    std::vector<CompiledLoop> loops;
    std::vector<CompiledLaunch> launches;
    std::optional<Macros> macros;    ///< Those that a C++ file uses and does not define itself.
    QMap<int, QString> instructions; ///< By site: what its statement became.
    std::vector<std::shared_ptr<const Listing>> listings;
    QByteArray rawPtx; ///< As ptxas numbers its lines. It is kept until ptxas has run.
    std::vector<MemoryAccess> memoryAccesses;
    /// By the Python code of a `target=`: why the compiler rejects it, or nothing if it does not.
    QHash<QString, QString> targetVerdicts;
    std::vector<Finding> programFindings;         ///< Those that later stages do not change.
    std::optional<std::vector<Finding>> findings; ///< All of them. Absent until the kernel has been checked.
    std::optional<Failure> failure;
    std::vector<std::pair<QString, Site>> refusals; ///< What the user's code was kept from doing, and where.
    QStringList degraded; ///< Facts that the probe could not read from this version of the compiler.

    QJsonObject manifest; ///< What the compile read; see analysis/runtime/jobs/manifest.h. Empty until it has ended.
    bool isFromCache = false;

    std::shared_ptr<const Listing> listing(const QString& kind) const
    {
        const auto found = std::ranges::find(listings, kind, &Listing::kind);
        return found == listings.end() ? nullptr : *found;
    }
};

} // namespace tilescope
