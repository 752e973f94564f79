#pragma once

#include "analysis/layout/footprint.h"

#include <QWidget>

namespace tilescope {

/// Each global tensor as a rectangle of its two largest dimensions, with what one block reads and writes of it.
class FootprintView : public QWidget {
    Q_OBJECT

public:
    explicit FootprintView(QWidget* parent = nullptr);

    /// `placeholder` is shown when there are none.
    void setFootprints(std::vector<Footprint> footprints, const QString& placeholder);
    /// `reads A[0:128, :]`, for each box.
    QStringList describe(size_t index) const;
    size_t count() const { return m_footprints.size(); }

signals:
    /// The first statement that touches the tensor clicked.
    void siteChosen(int site);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRect cardRect(size_t index) const;
    std::optional<size_t> cardAt(const QPoint& point) const;
    void paintCard(QPainter& painter, size_t index) const;

    std::vector<Footprint> m_footprints;
    QString m_placeholder;
};

} // namespace tilescope
