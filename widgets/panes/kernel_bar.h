#pragma once

#include "analysis/snapshot/snapshot.h"

#include <QElapsedTimer>
#include <QToolBar>

class QComboBox;
class QLabel;
class QProgressBar;

namespace tilescope {

/// The kernel and target pickers, and how the compile is getting on.
class KernelBar : public QToolBar {
    Q_OBJECT

public:
    /// `commands` stand between the pickers and the status; `cancel` is shown beside the progress.
    KernelBar(const QList<QAction*>& commands, QAction* cancel, QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);

signals:
    void kernelChosen(const QString& name);
    /// Empty to follow the file again.
    void targetChosen(const std::optional<tilescope::Target>& target);
    void targetRejected(const QString& reason);

private:
    void chooseTarget(const QString& text);
    void showKernel(const Snapshot* snapshot, const KernelState* selected);
    void showProgress(const Snapshot* snapshot, const KernelState* kernel);

    QComboBox* m_kernels;
    QComboBox* m_targets;
    QLabel* m_targetOrigin;
    QLabel* m_status;
    QProgressBar* m_progress;
    QList<QAction*> m_whileBusy;
    QElapsedTimer m_clock;
    QString m_timed; ///< The document and kernel that the clock and the duration are for.
    QString m_duration;
};

} // namespace tilescope
