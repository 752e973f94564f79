#include "analysis/runtime/hosts/capacity.h"

#include <QFile>
#include <QThread>

#include <unistd.h>

namespace tilescope {
namespace {

// docs/performance.md has the measurements behind these.
constexpr qint64 serverBytes = qint64{2048} << 20;
constexpr qint64 workerBytes = qint64{512} << 20;

QString textOf(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()).trimmed() : QString();
}

/// No limit is spelt `max` or -1, and so is not positive.
void cutTo(const QString& group, Capacity& capacity)
{
    for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
        if (const qint64 bytes = textOf(group + name).toLongLong(); bytes > 0)
            capacity.memoryBytes = capacity.memoryBytes > 0 ? std::min(capacity.memoryBytes, bytes) : bytes;
    }
    for (const QString& share : {textOf(group + "/cpu.max"),
                                 textOf(group + "/cpu.cfs_quota_us") + ' ' + textOf(group + "/cpu.cfs_period_us")}) {
        const qint64 quota = share.section(' ', 0, 0).toLongLong();
        const qint64 period = share.section(' ', 1, 1).toLongLong();
        if (quota > 0 && period > 0)
            capacity.cores = static_cast<int>(std::min<qint64>(capacity.cores, (quota + period - 1) / period));
    }
}

} // namespace

Capacity withinControlGroups(Capacity whole, const QString& root)
{
    for (const QString& line : textOf(root + "/proc/self/cgroup").split('\n', Qt::SkipEmptyParts)) {
        // A container may see its own group at the top, under a path that names it from outside.
        QStringList path = line.section(':', 2).split('/', Qt::SkipEmptyParts);
        for (qsizetype depth = path.size(); depth >= 0; --depth)
            cutTo(root + "/sys/fs/cgroup/" + line.section(':', 1, 1) + '/' + path.first(depth).join('/'), whole);
    }
    return whole;
}

const Capacity& localCapacity()
{
    static const Capacity capacity =
        withinControlGroups({QThread::idealThreadCount(), qint64{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE)});
    return capacity;
}

int workersWithin(const Capacity& capacity, qint64 memoryBytes)
{
    const qint64 budget = memoryBytes > 0 ? memoryBytes : capacity.memoryBytes / 4 * 3;
    const qint64 fitting = budget > 0 ? (budget - serverBytes) / workerBytes : capacity.cores;
    return static_cast<int>(std::clamp<qint64>(fitting, 1, std::max(capacity.cores, 1)));
}

} // namespace tilescope
