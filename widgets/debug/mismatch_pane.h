#pragma once

#include "analysis/model/mismatch.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedWidget;
class QToolButton;
class QTreeWidget;

namespace tilescope {

class TileView;

/// After a failed `assert_close`: a map of the wrong elements, and the blocks and lines that wrote them.
class MismatchPane : public QWidget {
    Q_OBJECT

public:
    MismatchPane();

    void present(const std::vector<simulation::Mismatch>& mismatches);

signals:
    /// With what a debugged run needs to stop at that write.
    void debugWanted(const QJsonObject& destination);

private:
    const simulation::Mismatch& picked() const;
    void showPicked();
    void describe(qint64 cell);
    void debug(int writer);

    std::vector<simulation::Mismatch> m_mismatches;
    QComboBox* m_picker;
    QToolButton* m_debug;
    QStackedWidget* m_pages;
    TileView* m_map;
    QTreeWidget* m_writers;
    QLabel* m_caption;
};

} // namespace tilescope
