#include "analysis/arguments/space.h"

#include "analysis/base/format.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace tilescope {
namespace {

class SpaceText {
    Q_DECLARE_TR_FUNCTIONS(Space)
};

QString tooMany(double count)
{
    return SpaceText::tr("That is %1 variants, and a sweep takes at most %2")
        .arg(count < 1e18 ? formatCount(std::llround(count)) : QString::number(count), formatCount(mostVariants));
}

/// At the separators that stand outside brackets and strings.
QStringList splitOutside(const QString& text, const QRegularExpression& separator)
{
    QStringList parts{QString()};
    QChar quote;
    int depth = 0;
    for (qsizetype at = 0; at < text.size();) {
        const auto match = separator.match(text, at, {}, QRegularExpression::AnchorAtOffsetMatchOption);
        if (depth == 0 && quote.isNull() && match.hasMatch()) {
            parts.append(QString());
            at = match.capturedEnd();
            continue;
        }
        const QChar next = text[at];
        const qsizetype length = next == '\\' ? 2 : 1;
        parts.back() += text.mid(at, length);
        at += length;
        if (next == quote)
            quote = {};
        else if (quote.isNull() && (next == '"' || next == '\''))
            quote = next;
        else if (quote.isNull())
            depth += int{QStringView(u"([{").contains(next)} - int{QStringView(u")]}").contains(next)};
    }
    return parts;
}

/// Returns why, if it is no value and no range.
QString addValues(const QString& part, Axis& axis)
{
    static const QRegularExpression dotted(R"(^(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})(?:\s*([+*])\s*(\d{1,15}))?$)");
    static const QRegularExpression python(
        R"(^range\(\s*(?:(-?\d{1,15})\s*,\s*)?(-?\d{1,15})\s*(?:(,)\s*(\d{1,15})\s*)?\)$)");
    const auto range = (part.startsWith("range") ? python : dotted).match(part);
    if (axis.name == targetAxis || !range.hasMatch()) {
        axis.values.append(part);
        if (axis.name == targetAxis && !part.isEmpty())
            return parseTarget(part).error;
        return Tree::ofExpression(part) && !part.contains('#')
                   ? QString()
                   : SpaceText::tr("'%1' is neither a Python value nor a range such as 2..4, 32..128+32 or 16..256*2")
                         .arg(part);
    }
    const qint64 first = range.captured(1).toLongLong();
    const qint64 last = range.captured(2).toLongLong() - int{part.startsWith("range")};
    const qint64 step = range.hasCaptured(4) ? range.captured(4).toLongLong() : 1;
    const bool multiplies = range.captured(3) == "*";
    if (last < first || step < 1 + int{multiplies} || (multiplies && first < 1))
        return SpaceText::tr("The range %1 does not lead upwards").arg(part);
    if (const qint64 count = (last - first) / step + 1; !multiplies && count > mostVariants)
        return tooMany(static_cast<double>(count));
    for (qint64 value = first;; value = multiplies ? value * step : value + step) {
        axis.values.append(QString::number(value));
        if (value > (multiplies ? last / step : last - step))
            return {};
    }
}

} // namespace

ParsedAxes parseAxes(const QString& text)
{
    static const QRegularExpression beforeName(R"([\s,;]+(?=\w+\s*=(?!=)))",
                                               QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression comma(",");
    ParsedAxes parsed;
    for (const QString& setting : text.trimmed().isEmpty() ? QStringList() : splitOutside(text.trimmed(), beforeName)) {
        Axis axis{setting.section('=', 0, 0).trimmed(), {}};
        const auto name = Tree::ofExpression(axis.name);
        if (!setting.contains('=') || !name || !name->expression().is(Kind::Identifier))
            return {{}, SpaceText::tr("'%1' is not NAME=VALUE,VALUE,...").arg(setting)};
        if (std::ranges::count(parsed.axes, axis.name, &Axis::name) > 0)
            return {{}, SpaceText::tr("%1 is given twice").arg(axis.name)};
        for (const QString& part : splitOutside(setting.section('=', 1), comma)) {
            if (const QString error = addValues(part.trimmed(), axis); !error.isEmpty())
                return {{}, axis.name + ": " + error};
        }
        axis.values.removeDuplicates();
        parsed.axes.push_back(std::move(axis));
    }
    return parsed;
}

Space spaceOf(const std::vector<probe::Configuration>& configurations, const std::vector<Axis>& axes)
{
    Space space;
    QSet<QString> seen;
    for (probe::Configuration point : configurations.empty() ? std::vector<probe::Configuration>(1) : configurations) {
        for (const Axis& axis : axes)
            point.values.remove(axis.name);
        space.names += point.values.keys();
        const qsizetype before = seen.size();
        seen.insert((point.values.keys() + point.values.values()).join('\n'));
        if (seen.size() > before)
            space.points.push_back(std::move(point));
    }
    space.names.removeDuplicates();
    auto count = static_cast<double>(space.points.size());
    for (const Axis& axis : axes)
        count *= static_cast<double>(axis.values.size());
    if (count > mostVariants)
        return {{}, {}, tooMany(count)};

    for (const Axis& axis : axes) {
        space.names.append(axis.name);
        for (const probe::Configuration& point : std::exchange(space.points, {})) {
            for (const QString& value : axis.values) {
                probe::Configuration& next = space.points.emplace_back(point);
                next.values.insert(axis.name, value);
                next.extras.remove(axis.name == targetAxis ? QString() : "grid"); // it was for the values that were
            }
        }
    }
    return space;
}

} // namespace tilescope
