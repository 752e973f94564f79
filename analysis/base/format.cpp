#include "analysis/base/format.h"

#include "analysis/base/dtype.h"

#include <QCoreApplication>
#include <QLocale>

namespace tilescope {
namespace {

QStringList textsOf(const Shape& shape)
{
    QStringList texts;
    std::ranges::transform(shape, std::back_inserter(texts), &Size::text);
    return texts;
}

} // namespace

QString formatBytes(qint64 bytes)
{
    static const QStringList units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    int unit = 0;
    for (; amount >= 1024; ++unit)
        amount /= 1024;
    return QString::number(amount, 'g', amount >= 999.5 ? 4 : 3) + ' ' + units[unit];
}

QString formatCount(qint64 count)
{
    return QLocale(QLocale::English).toString(count);
}

QString formatElements(qint64 count)
{
    return count == 1 ? QCoreApplication::translate("Format", "1 element")
                      : QCoreApplication::translate("Format", "%1 elements").arg(formatCount(count));
}

QString formatType(const QString& dtype, const Shape& shape)
{
    const QString element = dtype.startsWith('*') ? '*' + shortDtype(dtype.mid(1)) : shortDtype(dtype);
    return element + '[' + textsOf(shape).join(", ") + ']';
}

QString formatExtents(const Shape& extents)
{
    const bool areNumbers = std::ranges::all_of(extents, [](const Size& size) { return size.value.has_value(); });
    return textsOf(extents).join(areNumbers ? "x" : " x ");
}

QString formatAxes(Shape axes)
{
    while (axes.size() > 1 && axes.back().value == 1)
        axes.pop_back();
    return formatExtents(axes);
}

} // namespace tilescope
