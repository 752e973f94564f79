#pragma once

#include <QStringList>

#include <vector>

namespace tilescope {

/// What a block on an NVIDIA GPU may have until its kernel's attribute is raised.
inline constexpr int sharedWithoutOptIn = 48 << 10;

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
    int barriersPerSm = 0;    ///< 0 where they limit nothing.
    int blocksPerCluster = 0; ///< 0 where there are no clusters.
    int tensorColumns = 0;

    bool isNvidia() const { return name.startsWith("sm_"); }
    /// `9.0` for sm_90.
    QString computeCapability() const;
    /// The spelling under which a compiler may use every instruction of the architecture.
    QString fullName() const { return suffixes.contains('a') ? name + 'a' : name; }
};

struct Gpu {
    QString name;
    const Architecture* architecture = nullptr;
    int smCount = 0; ///< For AMD, compute units.
    qint64 l2Bytes = 0;
    qint64 memoryBytes = 0; ///< Of the commonest variant.
};

const std::vector<Architecture>& architectures();
const std::vector<Gpu>& gpus();

/// Accepts the suffixes that the architecture has: `sm_90a`. Null if there is none such.
const Architecture* findArchitecture(const QString& name);
/// By the table's name or the driver's: `NVIDIA A100-SXM4-80GB`. Null for a model that the table lacks.
const Gpu* findGpu(const QString& name);
/// The table's first of that architecture, if it has one.
const Gpu* typicalGpu(const Architecture* architecture);

} // namespace tilescope
