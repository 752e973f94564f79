#pragma once

class QAbstractItemView;
class QLineEdit;
class QTreeView;

namespace tilescope {

/// Makes a tree look like a table, whose rows are all of one height.
void flatten(QTreeView* view);
/// The keys that move through `view` work in `field` as well.
void steerFrom(QLineEdit* field, QAbstractItemView* view);

} // namespace tilescope
