#pragma once

// What the files of the library's C interface share.

#include "debugger/simulator/module.h"

#include <memory>

#define TILESCOPE_EXPORT extern "C" __attribute__((visibility("default")))

template<typename T>
struct TilescopeList {
    const T* first;
    uint64_t count;

    std::vector<T> copy() const { return {first, first + count}; }
};

/// Its pointers hold until the module's next launch, or the stepper's next outcome.
struct TilescopeOutcome {
    tilescope::simulator::Outcome::Status status;
    uint32_t line;
    uint64_t instructions;
    const char* reason;
    const char* printed;
    const tilescope::simulator::Finding* findings;
    uint64_t findingCount;
    const uint32_t* writtenOnLines; ///< Null if it did not start.
    uint32_t dynamicSharedStart;
    tilescope::simulator::Totals totals;
    TilescopeList<tilescope::simulator::Tally> groups;
    TilescopeList<tilescope::simulator::Stripes> footprints;

    static TilescopeOutcome of(const tilescope::simulator::Outcome& outcome);
};

struct TilescopeLaunch {
    const char* kernel;
    tilescope::simulator::LaunchShape shape;
    TilescopeList<TilescopeList<std::byte>> arguments;
    TilescopeList<tilescope::simulator::Buffer> buffers;
    TilescopeList<tilescope::simulator::SharedLimit> sharedLimits;
    TilescopeList<uint64_t> chosenBlocks;
    TilescopeList<uint64_t> firstBlocks;
    uint32_t isUndoable;
    uint32_t keepsWriters;
    TilescopeList<uint32_t> groups;
    int64_t lastFootprint;

    /// Throws `Unmodelled` if it does not suit the kernel.
    tilescope::simulator::Launch read(const tilescope::simulator::Kernel& decoded) const;
};

struct TilescopeModule {
    std::unique_ptr<tilescope::simulator::Module> module;
    std::string error;
    tilescope::simulator::Outcome last;
    std::unique_ptr<tilescope::simulator::Journal> journal; ///< Of the last launch, if that can be undone.
};
