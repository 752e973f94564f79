#pragma once

#include "analysis/ide/sweep_table.h"

#include <QWidget>

namespace tilescope {

/// A dot for each variant, by two of its figures. The best trade-offs are marked, and joined.
class SweepPlot : public QWidget {
    Q_OBJECT

public:
    explicit SweepPlot(QWidget* parent = nullptr);

    void plot(const SweepTable& table, const QList<int>& rows, const SweepColumn& x, const SweepColumn& y);
    void clear();
    void setSelected(const QList<int>& rows);
    /// Empty if the row has no dot.
    std::optional<QPointF> placeOf(int row) const;
    const QList<int>& best() const { return m_best; }
    QSize minimumSizeHint() const override { return {160, 90}; }

signals:
    void rowChosen(int row);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Dot {
        SweepCell x;
        SweepCell y;
        QString name;
        bool isViable = true;
    };
    /// The dots at the ends of an axis.
    using Span = std::pair<SweepCell, SweepCell>;

    QRectF frame() const;
    /// The nearest first.
    QList<int> rowsAt(const QPointF& point) const;

    QMap<int, Dot> m_dots;
    Span m_across;
    Span m_up;
    QList<int> m_best;
    QList<int> m_selected;
};

} // namespace tilescope
