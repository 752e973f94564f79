#pragma once

#include "analysis/layout/formula.h"
#include "analysis/model/kernel.h"
#include "analysis/syntax/slice.h"

#include <QJsonObject>
#include <QMap>

namespace tilescope {

/// In the order in which their facts arrive.
enum class Stage { None, Shapes, Layouts, Source, Ptx, Resources, Sass };

struct Frame {
    QString file; ///< Empty for the document itself.
    int line = 0;
};

/// A place in the user's code with its chain of inlining: the kernel's statement first, then each
/// macro's. Facts name a site by its index in Compiled::sites; index 0 is nowhere.
using Site = std::vector<Frame>;

/// Where each element lives. The formulas are in i0, i1, ... and, for a thread, `replica`.
struct Layout {
    Shape shape;
    std::vector<Formula> index; ///< The register slot, or the position in shared memory.
    Shape indexShape;
    std::optional<Formula> thread; ///< Counted from `firstThread`. Absent for shared memory.
    int threads = 0;
    int firstThread = 0;
    int replicas = 1;
};

struct CompiledBuffer {
    QString name;
    int site = 0;
    Shape shape; ///< As declared, without the stages.
    QString dtype;
    MemoryScope scope = MemoryScope::Global;
    bool isParameter = false;
    qint64 stages = 1;
    std::optional<Layout> layout{};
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

/// A statement after warp specialisation, with the conditions that say which threads run it.
struct Work {
    int site = 0;
    bool fillsShared = false;
    bool computes = false;
    std::vector<Formula> guards{};
};

/// As ptxas reports them.
struct Resources {
    int registers = 0;
    int spillStoreBytes = 0;
    int spillLoadBytes = 0;
    int stackBytes = 0;
    int staticSharedBytes = 0;
};

struct CompiledLaunch {
    int site = 0;
    Shape grid;
    Shape tracedBlock; ///< As the code asks for it; `accesses` count threads this way.
    std::vector<GlobalAccess> accesses{};
    Shape block{}; ///< As it is really launched. Empty until the compiler has chosen it.
    std::vector<Work> work{};
    QString symbol{};
    std::optional<qint64> dynamicSharedBytes{};
    std::optional<Resources> resources{};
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
        Internal,
    };

    Cause cause = Cause::Internal;
    QString message;
    QString detail{};
    int site = 0;
};

/// What the compilers have said so far about one kernel with one set of arguments and one target.
struct Compiled {
    Stage stage = Stage::None;
    std::vector<StatementMark> marks; ///< The statements of the text that the sites' lines refer to.
    std::vector<Site> sites{Site()};
    std::vector<CompiledBuffer> buffers;
    std::vector<CompiledLoop> loops;
    std::vector<CompiledLaunch> launches;
    QMap<int, QString> instructions; ///< By site: what its statement became.
    std::vector<std::shared_ptr<const Listing>> listings;
    std::optional<Failure> failure;
    QStringList degraded; ///< Facts that the probe could not read from this version of the compiler.

    QJsonObject manifest; ///< What the compile read; see analysis/compile/manifest.h. Empty until it has ended.
    bool isFromCache = false;

    std::shared_ptr<const Listing> listing(const QString& kind) const
    {
        const auto found = std::ranges::find(listings, kind, &Listing::kind);
        return found == listings.end() ? nullptr : *found;
    }
};

} // namespace tilescope
