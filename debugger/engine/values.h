#pragma once

#include <QString>

#include <optional>
#include <vector>

namespace tilescope {

/// The number that the low bits stand for in a dtype; empty for a dtype that is not known.
std::optional<double> decodeNumber(quint64 bits, const QString& dtype);
/// With as many digits as tell it from its neighbours in that dtype.
QString formatNumber(double value, const QString& dtype);

/// A variable or a part of one.
struct Variable {
    QString name;
    QString value;
    QString type{};
    std::vector<Variable> children{};
    QString handle{}; ///< If not empty, its children are yet to be read, by `Inspector::children`.
};

} // namespace tilescope
