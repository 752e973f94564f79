#pragma once

#include <QStringList>

namespace tilescope {

/// The candidate that takes the fewest edits to reach from `word`, ignoring case; empty if there are none.
QString nearestSpelling(const QString& word, const QStringList& candidates);

/// Whether `word` is just one of the candidates but for case, or for one letter too many or too few.
bool isSlip(const QString& word, const QStringList& candidates);

} // namespace tilescope
