#pragma once

#include "analysis/layout/warps.h"
#include "analysis/snapshot/snapshot.h"
#include "analysis/target/occupancy.h"

namespace tilescope {

/// A buffer with the best that is known of it, from the text or from the compiler.
struct BufferSummary {
    Buffer buffer; ///< Its range is empty if it is declared in another file.
    int line = 0;
    qint64 stages = 1;
    std::optional<Layout> layout{};
    bool isSwizzled = false;
    bool isStale = false; ///< The stages and the layout are from an older compile.
};

struct LaunchSummary {
    int line = 0;
    Shape grid;
    Shape block;
    std::vector<Warp> warps{};
    std::optional<qint64> sharedBytes{};
    std::optional<Resources> resources{};
    std::optional<Occupancy> occupancy{};
    CompiledView compiled{}; ///< What `launch` points into, if the compiler has seen it.
    const CompiledLaunch* launch = nullptr;
    const Launch* declared = nullptr; ///< As the text has it.
};

enum class Staleness { Allowed, Excluded };

std::vector<BufferSummary> summariseBuffers(const SourceFile& file, const KernelState& kernel, Staleness staleness);
std::vector<LaunchSummary> summariseLaunches(const SourceFile& file, const KernelState& kernel, Staleness staleness);

/// `f16[128, 32] shared 16 KiB, 2 stages, swizzled`
QString describeBuffer(const BufferSummary& summary);
/// `128 threads`, or `block size num_threads`
QString describeBlock(const Shape& block);
/// `grid 8x8, 256 threads (128 producers, 128 consumers)`
QString describeLaunch(const LaunchSummary& launch);
/// `168 registers, 33 KiB shared, 1 block/SM`; empty until the compiler has said any of it.
QString describeResources(const LaunchSummary& launch);
/// `loads 16 B a thread from tile: 4-way bank conflict`
QString describeAccess(const MemoryAccess& access);
/// The worst of a statement's accesses to each kind of memory: `coalesced, 4-way bank conflict`.
QString summariseAccesses(const std::vector<MemoryAccess>& accesses);
QString describeLimit(Occupancy::Limit limit);
/// `M=1024 (from the directive on line 3)`, for each argument.
QStringList describeArguments(const SourceText& text, const KernelPlan& plan);
/// `sm_90a (assumed: ...)`
QString describeTarget(const SourceText& text, const KernelPlan& plan);

/// `compiled`, `partial` or `static`.
QString statusName(const KernelState& kernel);

} // namespace tilescope
