#pragma once

#include "analysis/profile/timeline.h"

#include <QWidget>

namespace tilescope {

/// One block's course, with a row for each role of its warps. The wheel zooms, a drag pans and a double click fits it.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    void setStamps(gpu::Stamps stamps);
    /// Null where nothing is drawn.
    const gpu::Stamps::Stretch* stretchAt(const QPoint& point) const;
    QRect rowRect(int role) const;
    QSize minimumSizeHint() const override;

signals:
    void placeChosen(const tilescope::Location& place);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    double cyclesAt(double x) const;
    void show(double from, double length);
    void zoomAt(double x, double factor);
    void paintRow(QPainter& painter, int role) const;
    void paintScaleAndLegend(QPainter& painter) const;

    gpu::Stamps m_stamps;
    std::vector<TimelineRole> m_roles;
    int m_titleWidth = 0;
    double m_from = 0; ///< The cycles that are in sight.
    double m_length = 1;
    QPoint m_dragFrom;
    bool m_hasDragged = false;
};

} // namespace tilescope
