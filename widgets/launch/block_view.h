#pragma once

#include "analysis/ide/kernel_summary.h"

#include <QWidget>

namespace tilescope {

/// One block: a row for each warp and a cell for each thread, coloured by role.
class BlockView : public QWidget {
    Q_OBJECT

public:
    static constexpr int hasExited = -1;

    explicit BlockView(QWidget* parent = nullptr);

    void setLaunch(const LaunchSummary& launch);
    /// If only some warps run that line, the others fade.
    void setSelectedLine(int line);
    void setSelectedThread(int thread);
    /// For each thread of a stopped block, its Python line, 0 or `hasExited`. Empty outside a debug session.
    void setLiveLines(std::vector<int> lines);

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
    int liveLineOf(int thread) const;
    void paintLive(QPainter& painter) const;

    LaunchSummary m_launch;
    std::vector<int> m_liveLines;
    int m_line = 0;
    int m_thread = -1;
};

} // namespace tilescope
