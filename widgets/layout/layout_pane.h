#pragma once

#include "analysis/ide/layouts.h"
#include "analysis/ide/tile_picture.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedWidget;

namespace tilescope {

class Notice;
class Selection;
class TileView;

/// Where each element of a fragment, shared buffer or parallel loop is. It follows the selected line and thread.
class LayoutPane : public QWidget {
    Q_OBJECT

public:
    explicit LayoutPane(Selection& selection, QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);
    void showConflict();

protected:
    void changeEvent(QEvent* event) override;

private:
    const LayoutSubject* subject() const;
    void followLine();
    void followThread();
    void showSubject();
    void paintCells();
    void choose(qint64 element, int panel);
    void describe(qint64 hovered);

    Selection& m_selection;
    SnapshotPtr m_snapshot;
    std::vector<LayoutSubject> m_subjects;
    std::optional<LayoutSubject> m_shown; ///< What the pictures are of.
    std::vector<TilePicture> m_pictures;
    qint64 m_element = -1;

    QStackedWidget* m_pages;
    Notice* m_empty;
    QComboBox* m_picker;
    QComboBox* m_colouring;
    TileView* m_view;
    QLabel* m_caption;
};

} // namespace tilescope
