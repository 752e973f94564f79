#pragma once

#include <QMap>
#include <QString>

namespace tilescope::test {

/// Gives bytes to one parser. Returns the promise that its result breaks, if any.
using FuzzTarget = QString (*)(const QByteArray& input);

/// By the name of their folder in corpus/.
const QMap<QString, FuzzTarget>& fuzzTargets();

} // namespace tilescope::test
