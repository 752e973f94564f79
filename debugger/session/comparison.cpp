#include "debugger/session/comparison.h"

#include "analysis/base/dtype.h"
#include "analysis/base/format.h"
#include "debugger/session/tile_reading.h"

#include <QRegularExpression>

#include <cmath>

namespace tilescope {
namespace {

class DifferencesText {
    Q_DECLARE_TR_FUNCTIONS(Differences)
};

void add(Differences& sum, const LiveTile& tile, const Reference& reference)
{
    sum.tolerance = reference.toleranceFor(tile.dtype);
    for (qint64 element = 0; element < tile.layout.count(); ++element) {
        ++(tile.isRead[element] ? sum.compared : sum.unread);
        const double expected = reference.expected(tile, element);
        if (const double distance = std::abs(tile.values[element] - expected); std::isfinite(distance))
            sum.largest = std::max(sum.largest, distance);
        if (tile.values[element] == expected || !reference.differs(tile, element))
            continue;
        if (Element index = tile.indexOf(element); sum.different++ == 0 || index < sum.first) {
            sum.first = std::move(index);
            sum.firstValue = tile.valueOf(element);
            sum.firstExpected = formatNumber(expected, tile.dtype);
        }
    }
}

/// Returns false after the last.
bool moveToNextPart(TileSource& source)
{
    const std::vector<qint64> sizes = source.partSizes();
    for (size_t axis = source.origin.size(); axis-- > 0; source.origin[axis] = 0) {
        source.origin[axis] += sizes[axis];
        if (source.origin[axis] < *source.shape[axis].value)
            return true;
    }
    return false;
}

void compareFrom(Session& session, const TileSource& source, const Reference& reference, const Differences& earlier,
                 const Answer<Differences>& answer)
{
    const auto goOn = [=, &session](const LiveTile& tile) {
        Differences sum = earlier;
        add(sum, tile, reference);
        if (TileSource next = source; moveToNextPart(next))
            compareFrom(session, next, reference, sum, answer);
        else
            answer(sum, {});
    };
    readTile(session, source,
             atSameStop<LiveTile>(
                 session, [answer](const QString& error) { answer({}, error); }, goOn));
}

} // namespace

QString Reference::problemWith(const TileSource& source) const
{
    const std::vector<qint64> own = knownSizes(source.shape);
    const std::vector<qint64>& theirs = array->sizes();
    QString shapes = DifferencesText::tr("%1 has the shape %2, and the reference %3.")
                         .arg(source.name, describeElement(own), describeElement(theirs));
    if (own == theirs && std::ranges::count(origin, 0) == std::ssize(origin))
        return {};
    if (own.empty() || own.size() > theirs.size())
        return shapes;
    if (origin.size() != theirs.size())
        return shapes + ' ' + DifferencesText::tr("Say at which of the reference's elements it begins.");
    const size_t further = theirs.size() - own.size();
    for (size_t axis = 0; axis < theirs.size(); ++axis) {
        if (origin[axis] + (axis < further ? 1 : own[axis - further]) > theirs[axis])
            return shapes + ' ' + DifferencesText::tr("It does not fit at %1.").arg(describeElement(origin));
    }
    return {};
}

double Reference::expected(const LiveTile& tile, qint64 element) const
{
    Element index = tile.indexOf(element);
    index.insert(index.begin(), array->sizes().size() - index.size(), 0);
    for (size_t axis = 0; axis < std::min(origin.size(), index.size()); ++axis)
        index[axis] += origin[axis];
    return array->at(index);
}

double Reference::toleranceFor(const QString& dtype) const
{
    const int bits = dtypeBits(dtype).value_or(32);
    return tolerance.value_or(!dtype.contains("float") ? 0 : bits >= 32 ? 1e-4 : bits == 16 ? 1e-2 : 1e-1);
}

bool Reference::differs(const LiveTile& tile, qint64 element) const
{
    const double value = tile.values[element];
    const double wanted = expected(tile, element);
    if (!tile.isRead[element] || value == wanted || (std::isnan(value) && std::isnan(wanted)))
        return false;
    return !std::isfinite(value - wanted)
           || std::abs(value - wanted) > toleranceFor(tile.dtype) * (1 + std::abs(wanted));
}

QString Differences::summary() const
{
    QString text =
        different == 0
            ? DifferencesText::tr("All %1 elements are within %2 of the reference.")
                  .arg(formatCount(compared))
                  .arg(tolerance)
            : DifferencesText::tr("%1 of %2 elements differ by more than %3. The first, %4, is %5 and should be %6.")
                  .arg(formatCount(different), formatCount(compared), QString::number(tolerance),
                       describeElement(first), firstValue, firstExpected);
    text += ' ' + DifferencesText::tr("The largest finite difference is %1.").arg(largest, 0, 'g', 3);
    return unread == 0 ? text
                       : text + ' ' + DifferencesText::tr("Another %1 could not be read.").arg(formatCount(unread));
}

void compare(Session& session, const TileSource& source, const Reference& reference, const Answer<Differences>& answer)
{
    if (const QString problem = reference.problemWith(source); !problem.isEmpty())
        return answer({}, problem);
    compareFrom(session, source.around(Element(source.origin.size())), reference, {}, answer);
}

std::optional<Element> parseElement(const QString& text)
{
    static const QRegularExpression pattern(R"(^\s*[\[(]?\s*(\d{1,12}(?:\s*,\s*\d{1,12})*)\s*[\])]?\s*$)");
    Element index;
    for (const QString& part : pattern.match(text).captured(1).split(',', Qt::SkipEmptyParts))
        index.push_back(part.toLongLong());
    return index.empty() ? std::nullopt : std::optional(index);
}

} // namespace tilescope
