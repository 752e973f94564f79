#pragma once

#include "debugger/simulator/machine/counts.h"
#include "debugger/simulator/machine/journal.h"

#include <atomic>
#include <memory>

namespace tilescope::simulator {

class Device;

// What a launch is given and what comes of it. All but the lists are plain enough for ctypes.

/// A tensor that a kernel may reach. Several may be views of one storage.
struct Buffer {
    static constexpr int mostDimensions = 8;

    std::byte* storage = nullptr;
    uint64_t storageBytes = 0;
    uint64_t start = 0;     ///< Of the view, in bytes from the storage's.
    int64_t parameter = -1; ///< The one that points into it, if any.
    int64_t elementBytes = 1;
    int64_t exponentBits = 0; ///< 0 for integers.
    int64_t dimensions = 0;   ///< With none, the view is all of the storage.
    std::array<int64_t, mostDimensions> shape{};
    std::array<int64_t, mostDimensions> strides{}; ///< In elements.
    uint64_t unwritten = 0;                        ///< If not 0, an element with these bits has never been written.
};

/// It does not overflow, and is too large if the true product is.
uint64_t volumeOf(const std::array<uint32_t, 3>& sizes);

struct LaunchShape {
    std::array<uint32_t, 3> grid{1, 1, 1};
    std::array<uint32_t, 3> block{1, 1, 1};
    std::array<uint32_t, 3> cluster{1, 1, 1};
    uint32_t dynamicSharedBytes = 0;
    uint32_t residentBlocks = 1; ///< How many the GPU would run at once, which is all that can wait for each other.
    uint32_t workers = 1;

    std::array<uint32_t, 3> placeOf(uint32_t cluster, uint32_t rank) const;
    /// Counted along x first.
    uint64_t blockOf(uint32_t cluster, uint32_t rank) const;
    uint32_t clusterOf(uint64_t block) const;
    /// With the kernel's own cluster. Throws `Unmodelled` if it cannot be run.
    LaunchShape checkedFor(const Kernel& kernel) const;
};

/// A compiler may merge its buffers in dynamic shared memory. A line that has such limits must stay inside one of them.
struct SharedLimit {
    uint32_t line = 0;
    uint32_t start = 0; ///< In the dynamic part.
    uint32_t end = 0;
};

struct Finding {
    enum class Kind : int32_t {
        OutOfBounds,
        OutOfView, ///< Yet inside its storage.
        Misaligned,
        Overflow,      ///< The other line wraps in 32 bits, and this one then leaves its buffer.
        Uninitialized, ///< This line reads it, and the other stores what came of it.
        NotFinite,     ///< This line makes it, and the other stores what came of it.
        Race,
        EarlyResult,     ///< An accumulator is used before the wait for the other line's `wgmma`.
        WaitsAtBarrier,  ///< For ever. `offset` is the barrier's number.
        WaitsAtMbarrier, ///< The other line made it. `bytes` are those that it still expects.
        WaitsForLanes,
        Spins,
        SkippedBarrier, ///< Some warps went past it, and paired with it at the other line.
        NoMbarrier,
        Trap,
    };
    /// For `buffer`.
    static constexpr int32_t inShared = -1, inLocal = -2, inParameters = -3, inVariable = -4, nowhere = -5;

    Kind kind = Kind::Trap;
    uint32_t line = 0; ///< Of the PTX.
    uint32_t otherLine = 0;
    int32_t buffer = nowhere;
    uint64_t block = 0; ///< Counted along x first.
    uint64_t otherBlock = 0;
    uint32_t thread = 0;
    uint32_t otherThread = 0; ///< The first of the other's warp.
    int64_t offset = 0;       ///< In bytes, from the start of the view or of the block's memory.
    int64_t farthest = 0;     ///< The offset of the repeat that is farthest from 0.
    int64_t bytes = 0;
    uint64_t count = 1; ///< Of accesses, or of waiting threads.
    int32_t expected = 0;
    int32_t arrived = 0;
    int32_t isWrite = 0;
    int32_t isOtherWrite = 0;
    int32_t isOtherAsync = 0;
    uint64_t time = 0; ///< Of a debugged launch, just before the instruction.
};

/// Of an element of global memory.
struct Writer {
    int64_t block = -1; ///< If the launch has not written it, -1.
    uint32_t line = 0;
    uint32_t warp = 0;
};

struct Outcome {
    enum class Status : int32_t { Ran, Faulted, Incomplete, Stopped };

    Status status = Status::Ran;
    std::vector<Finding> findings{};
    std::string printed{};
    std::string reason{}; ///< What is not modelled, or what an assertion says.
    uint32_t line = 0;
    uint64_t instructions = 0;              ///< Each counts once for its warp.
    std::vector<uint32_t> writtenOnLines{}; ///< For each buffer, a line that wrote it, or 0.
    uint32_t dynamicSharedStart = 0;        ///< As a finding's offset.
    std::shared_ptr<const Device> device{}; ///< With `keepsWriters`, to be asked for those and nothing else.
    Counts counts{};
};

/// Another thread may read and write it during a launch.
struct Control {
    std::atomic<uint64_t> blocksDone = 0;
    std::atomic<uint64_t> isStopWanted = 0;
};

struct Launch {
    LaunchShape shape;
    std::vector<std::byte> parameters;
    std::vector<Buffer> buffers;
    std::vector<SharedLimit> sharedLimits{};
    std::vector<uint64_t> chosenBlocks{}; ///< Empty for all. With each goes the rest of its cluster.
    std::vector<uint64_t> firstBlocks{};  ///< These run before the others.
    size_t ownBuffers = 0;                ///< Those before the module's variables.
    Journal* journal = nullptr;
    bool keepsWriters = false;
    Counting counting{};
};

/// Whatever the kernel does, it touches no memory but the buffers' storage.
Outcome run(const Kernel& kernel, Launch launch, Control& control);

} // namespace tilescope::simulator
