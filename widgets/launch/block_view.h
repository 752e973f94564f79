#pragma once

#include "analysis/ide/kernel_summary.h"

#include <QWidget>

namespace tilescope {

/// One block: a row for each warp and a cell for each thread, coloured by role.
class BlockView : public QWidget {
    Q_OBJECT

public:
    explicit BlockView(QWidget* parent = nullptr);

    void setLaunch(const LaunchSummary& launch);
    /// If only some warps run that line, the others fade.
    void setSelectedLine(int line);
    void setSelectedThread(int thread);

    /// -1 if there is none.
    int threadAt(const QPointF& point) const;
    QRectF threadRect(int thread) const;
    QString describeThread(int thread) const;

signals:
    void threadChosen(int thread);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    static QString roleName(WarpRole role);
    bool runsSelectedLine(const Warp& warp) const;
    int lanes() const;

    LaunchSummary m_launch;
    int m_line = 0;
    int m_thread = -1;
};

} // namespace tilescope
