#include "widgets/style/table.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeView>

namespace tilescope {
namespace {

class Steering : public QObject {
public:
    explicit Steering(QAbstractItemView* view) : QObject(view) {}

    bool eventFilter(QObject* /*field*/, QEvent* event) override
    {
        const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
        if (key != Qt::Key_Up && key != Qt::Key_Down && key != Qt::Key_PageUp && key != Qt::Key_PageDown)
            return false;
        QKeyEvent move(QEvent::KeyPress, key, {});
        parent()->event(&move);
        return true;
    }
};

} // namespace

void flatten(QTreeView* view)
{
    view->setObjectName("table");
    view->setRootIsDecorated(false);
    view->setUniformRowHeights(true);
    view->setAllColumnsShowFocus(true);
    view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void steerFrom(QLineEdit* field, QAbstractItemView* view)
{
    field->installEventFilter(new Steering(view));
}

} // namespace tilescope
