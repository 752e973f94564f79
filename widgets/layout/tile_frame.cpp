#include "widgets/layout/tile_frame.h"

#include "widgets/style/caption.h"

#include <QBoxLayout>
#include <QComboBox>

namespace tilescope {

QLabel* frameTiles(QWidget* pane, QComboBox* picker, QWidget* tool, std::initializer_list<QWidget*> body)
{
    picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    picker->setMinimumContentsLength(10);
    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(6, 2, 6, 2);
    heading->setSpacing(6);
    heading->addWidget(picker, 1);
    heading->addWidget(tool);

    auto* page = new QFrame;
    page->setProperty("role", "page");
    auto* inside = new QVBoxLayout(page);
    inside->setContentsMargins({});
    inside->setSpacing(0);
    for (QWidget* part : body)
        inside->addWidget(part, part == *std::rbegin(body) ? 1 : 0);
    auto* caption = new Caption("muted", 2);
    caption->setAlignment(Qt::AlignTop);
    caption->setContentsMargins(8, 0, 8, 2);
    inside->addWidget(caption);

    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(page, 1);
    return caption;
}

} // namespace tilescope
