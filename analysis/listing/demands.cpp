#include "analysis/listing/demands.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

Shape sizesAfter(const QString& entry, const QString& directive)
{
    const QString sizes = QRegularExpression(R"(\n\s*\.)" + directive + R"( +([\d, ]+))").match(entry).captured(1);
    Shape shape;
    for (const QString& size : sizes.split(',', Qt::SkipEmptyParts))
        shape.push_back(Size::of(size.toLongLong()));
    return shape.empty() ? shape : threeAxes(shape);
}

/// The most that is held at once, reading from top to bottom.
qint64 tensorColumns(const QString& entry)
{
    static const QRegularExpression step(R"(\bmov\.\w+\s+(%\w+), *(\d+);|tcgen05\.(de)?alloc\.[^;]*, *(%?\w+) *;)");
    QHash<QString, qint64> constants;
    qint64 held = 0;
    qint64 most = 0;
    for (const QRegularExpressionMatch& match : step.globalMatch(entry)) {
        const qint64 columns = constants.value(match.captured(4), match.captured(4).toLongLong(nullptr, 0));
        if (!match.captured(1).isEmpty())
            constants.insert(match.captured(1), match.captured(2).toLongLong());
        else
            held = match.captured(3).isEmpty() ? held + columns : 0;
        most = std::max(most, held);
    }
    return most;
}

} // namespace

Demands readDemands(const QString& ptx, const QString& symbol)
{
    const qsizetype start = ptx.indexOf(".entry " + symbol + '(');
    if (start < 0)
        return {};
    const qsizetype next = ptx.indexOf(".entry ", start + 1);
    const QString entry = ptx.mid(start, next < 0 ? -1 : next - start);
    const Shape bounds = sizesAfter(entry, "(?:max|req)ntid");
    return {sizesAfter(entry, "reqnctapercluster"), bounds.empty() ? std::nullopt : elementCount(bounds),
            entry.contains("tcgen05.alloc") ? tensorColumns(entry) : 0};
}

} // namespace tilescope
