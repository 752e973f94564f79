#pragma once

#include <QStringList>

#include <vector>

namespace tilescope {

/// The limits that all GPUs of one architecture share.
struct Architecture {
    QString name;     ///< `sm_90`, `gfx942`
    QString family;   ///< Hopper
    QString suffixes; ///< The letters that may follow the name: `a` for features of this architecture alone.
    int warpSize = 32;
    int threadsPerBlock = 0;
    int threadsPerSm = 0;
    int blocksPerSm = 0;
    int registersPerSm = 0;
    int sharedPerBlock = 0;
    int sharedPerSm = 0;
    int sharedReserved = 0; ///< What the driver adds to each block.
    int sharedGranularity = 0;

    bool isNvidia() const { return name.startsWith("sm_"); }
    /// `9.0` for sm_90.
    QString computeCapability() const;
    /// The spelling under which a compiler may use every instruction of the architecture.
    QString fullName() const { return suffixes.contains('a') ? name + 'a' : name; }
};

struct Gpu {
    QString name;
    const Architecture* architecture = nullptr;
    int smCount = 0;
};

const std::vector<Architecture>& architectures();
const std::vector<Gpu>& gpus();

/// Accepts the suffixes that the architecture has: `sm_90a`. Null if there is none such.
const Architecture* findArchitecture(const QString& name);

} // namespace tilescope
