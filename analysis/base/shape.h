#pragma once

#include <QString>

#include <optional>
#include <vector>

namespace tilescope {

/// A number, or the name of one that is not known.
struct Size {
    std::optional<qint64> value;
    QString text;

    static Size of(qint64 number) { return {number, QString::number(number)}; }
    static Size unknown() { return {{}, QStringLiteral("?")}; }
    bool operator==(const Size&) const = default;
};

using Shape = std::vector<Size>;

std::optional<qint64> elementCount(const Shape& shape);
std::optional<qint64> byteCount(const Shape& shape, const QString& dtype);

/// Filled up to x, y and z with ones.
Shape threeAxes(Shape axes);

} // namespace tilescope
