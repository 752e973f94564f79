#pragma once

#include <QByteArray>

#include <functional>
#include <optional>

namespace tilescope::cuda {

/// The value of a name, or nothing if it has none that is known.
using NameLookUp = std::function<std::optional<qint64>(const QByteArray& name)>;

/// Folds a C++ integer expression with its casts, `sizeof` of the plain types, `min` and `max`.
std::optional<qint64> fold(const QByteArray& expression, const NameLookUp& lookUp);

/// The canonical dtype of a type such as `const unsigned int` or `float4`; empty for any other.
QString dtypeOf(const QByteArray& type);

/// Splits at the commas that are outside brackets, and trims the parts.
QByteArrayList splitArguments(const QByteArray& text);

} // namespace tilescope::cuda
