#pragma once

#include <initializer_list>

class QComboBox;
class QLabel;
class QWidget;

namespace tilescope {

/// Lays a pane of tiles out: `picker` and `tool` above, then `body`, then a caption, which it returns.
QLabel* frameTiles(QWidget* pane, QComboBox* picker, QWidget* tool, std::initializer_list<QWidget*> body);

} // namespace tilescope
