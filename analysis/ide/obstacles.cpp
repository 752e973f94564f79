#include "analysis/ide/obstacles.h"

#include "analysis/base/format.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class LaunchCheck {
    Q_DECLARE_TR_FUNCTIONS(Obstacles)

public:
    LaunchCheck(const LaunchSummary& launch, const Architecture& architecture)
        : m_launch(launch),
          m_architecture(architecture),
          m_demands(launch.launch ? launch.launch->demands : Demands()),
          m_mayOptIn(!launch.declared || launch.declared->mayOptIn || !architecture.isNvidia())
    {
    }

    std::vector<Obstacle> run()
    {
        checkBlock();
        checkGrid();
        checkCluster();
        checkShared();
        if (m_architecture.tensorColumns > 0 && m_demands.tensorColumns > m_architecture.tensorColumns)
            add(tr("It allocates %1 columns of tensor memory, but %2 has %3. Use a smaller accumulator.")
                    .arg(formatCount(m_demands.tensorColumns), m_architecture.name,
                         formatCount(m_architecture.tensorColumns)));
        return std::move(m_obstacles);
    }

private:
    static QString axisName(size_t axis) { return QChar(static_cast<int>('x' + axis)); }
    void add(const QString& message, bool isAboutShared = false) { m_obstacles.push_back({message, isAboutShared}); }

    void checkBlock()
    {
        constexpr qint64 deepestBlock = 64;
        const qint64 threads = elementCount(m_launch.block).value_or(0);
        const qint64 asked = m_launch.declared ? elementCount(m_launch.declared->block).value_or(threads) : threads;
        if (threads > m_architecture.threadsPerBlock) {
            QString message =
                tr("A block has %1 threads, but %2 allows %3.")
                    .arg(formatCount(threads), m_architecture.name, formatCount(m_architecture.threadsPerBlock));
            if (threads > asked)
                message +=
                    ' '
                    + tr("The compiler adds %1 producer threads to the %2 asked for.").arg(threads - asked).arg(asked);
            add(message);
        } else if (m_demands.mostThreads && threads > *m_demands.mostThreads) {
            add(tr("A block has %1 threads, but the kernel's launch bounds allow %2.")
                    .arg(formatCount(threads), formatCount(*m_demands.mostThreads)));
        } else if (m_architecture.isNvidia() && m_launch.block.size() == 3 && m_launch.block[2].value > deepestBlock) {
            add(tr("A block has %1 threads along z, where %2 is the most.")
                    .arg(*m_launch.block[2].value)
                    .arg(deepestBlock));
        } else if (m_architecture.isNvidia() && threads > 0 && m_launch.resources
                   && m_launch.resources->registers > mostRegistersPerThread(threads, m_architecture)) {
            add(tr("It uses %1 registers per thread, but a block of %2 threads leaves each %3.")
                    .arg(m_launch.resources->registers)
                    .arg(formatCount(threads))
                    .arg(mostRegistersPerThread(threads, m_architecture)));
        }
    }

    void checkGrid()
    {
        constexpr qint64 longestAxis = std::numeric_limits<qint32>::max();
        constexpr qint64 longestOtherAxis = 65535;
        for (size_t axis = 0; axis < m_launch.grid.size(); ++axis) {
            const qint64 blocks = m_launch.grid[axis].value.value_or(1);
            if (blocks < 0 || (blocks == 0 && m_launch.declared && !m_launch.declared->mayBeEmpty))
                add(tr("The grid has %1 blocks along %2, where 1 is the least.")
                        .arg(formatCount(blocks), axisName(axis)));
            else if (blocks > longestAxis)
                add(tr("The grid has %1 blocks along %2, where %3 is the most.")
                        .arg(formatCount(blocks), axisName(axis), formatCount(longestAxis)));
            else if (axis > 0 && m_architecture.isNvidia() && blocks > longestOtherAxis)
                add(tr("The grid has %1 blocks along %2, but only x may have more than %3, so it compiles but cannot "
                       "be launched. Put the long axis first.")
                        .arg(formatCount(blocks), axisName(axis), formatCount(longestOtherAxis)));
        }
    }

    void checkCluster()
    {
        constexpr qint64 portable = 8;
        // Where only the compiler knows of a cluster, as in Triton, the grid in the text counts clusters.
        const bool gridCountsBlocks = m_launch.declared && !m_launch.declared->cluster.empty();
        const Shape& cluster = gridCountsBlocks ? m_launch.declared->cluster : m_demands.cluster;
        const qint64 blocks = elementCount(cluster).value_or(0);
        if (blocks <= 1 || !m_architecture.isNvidia())
            return;
        if (m_architecture.blocksPerCluster == 0)
            add(tr("It asks for clusters of %1 blocks, and %2 has no clusters.").arg(blocks).arg(m_architecture.name));
        else if (blocks > m_architecture.blocksPerCluster)
            add(tr("A cluster has %1 blocks, but %2 allows %3.")
                    .arg(blocks)
                    .arg(m_architecture.name)
                    .arg(m_architecture.blocksPerCluster));
        else if (blocks > portable && !m_mayOptIn)
            add(tr("A cluster has %1 blocks, and more than %2 need cudaFuncAttributeNonPortableClusterSizeAllowed.")
                    .arg(blocks)
                    .arg(portable));
        for (size_t axis = 0; gridCountsBlocks && axis < std::min(cluster.size(), m_launch.grid.size()); ++axis) {
            const qint64 size = *cluster[axis].value;
            if (const auto along = m_launch.grid[axis].value; size > 0 && along && *along % size != 0)
                add(tr("The grid has %1 blocks along %2, which is no multiple of the cluster's %3.")
                        .arg(formatCount(*along), axisName(axis), formatCount(size)));
        }
    }

    void checkShared()
    {
        const qint64 fixed = m_launch.resources ? m_launch.resources->staticSharedBytes : 0;
        const qint64 dynamic = m_launch.declared ? m_launch.declared->dynamicSharedBytes.value_or(0) : 0;
        const qint64 shared = m_launch.sharedBytes.value_or(fixed + dynamic);
        if (shared > m_architecture.sharedPerBlock)
            add(tr("It needs %1 bytes of shared memory, and %2 allows %3, so it compiles but cannot be launched. Use "
                   "smaller tiles or fewer stages.")
                    .arg(formatCount(shared), m_architecture.name, formatCount(m_architecture.sharedPerBlock)),
                true);
        else if (const auto raised = m_launch.declared ? m_launch.declared->raisedSharedBytes : std::nullopt;
                 raised && dynamic > *raised && m_architecture.isNvidia())
            add(tr("It is launched with %1 bytes of dynamic shared memory, but cudaFuncSetAttribute has allowed %2.")
                    .arg(formatCount(dynamic), formatCount(*raised)),
                true);
        else if (shared > sharedWithoutOptIn && !m_mayOptIn)
            add(tr("It needs %1 bytes of shared memory, and more than %2 can be launched only after "
                   "cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize.")
                    .arg(formatCount(shared), formatCount(sharedWithoutOptIn)),
                true);
    }

    const LaunchSummary& m_launch;
    const Architecture& m_architecture;
    Demands m_demands;
    bool m_mayOptIn;
    std::vector<Obstacle> m_obstacles;
};

} // namespace

std::vector<Obstacle> obstaclesTo(const LaunchSummary& launch, const Architecture& architecture)
{
    return LaunchCheck(launch, architecture).run();
}

} // namespace tilescope
