#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// The variant that others are compared with: the selected kernel of a snapshot that is kept.
class Baseline {
public:
    /// The next result of that document that has generated source and has ended will be kept.
    void await(const QString& path)
    {
        m_awaited = path;
        m_kept = nullptr;
    }
    void offer(const SnapshotPtr& snapshot)
    {
        const KernelState* kernel = snapshot->path == m_awaited ? snapshot->selected() : nullptr;
        if (kernel && kernel->current && kernel->current->stage >= Stage::Source && !kernel->isBusy()) {
            m_kept = snapshot;
            m_awaited.clear();
        }
    }

    /// The document whose result is awaited, if any.
    const QString& awaited() const { return m_awaited; }
    /// Null if there is none.
    const SnapshotPtr& snapshot() const { return m_kept; }

private:
    QString m_awaited;
    SnapshotPtr m_kept;
};

} // namespace tilescope
