#include "analysis/layout/instances.h"

#include "analysis/base/arithmetic.h"

namespace tilescope {
namespace {

using Form = Program::Control::Form;

/// The `index`th of `count` values out of `extent`: first, last, second, last but one, ..., and the middle.
qint64 sample(qint64 index, qint64 count, qint64 extent)
{
    if (count >= extent)
        return index;
    if (count > 4 && index == count - 1)
        return extent / 2;
    return index % 2 == 0 ? index / 2 : extent - 1 - index / 2;
}

} // namespace

Instances::Instances(const Program& program, int control, const std::vector<Formula>& guards, Unknown unknown)
{
    const Formula zero("0");
    for (const auto& [prefix, shape] : {std::pair{"blockIdx.", &program.grid}, {"threadIdx.", &program.block}}) {
        for (size_t axis = 0; axis < std::min<size_t>(shape->size(), 3); ++axis) {
            const Size& size = (*shape)[axis];
            addVariable(prefix + QString(QLatin1Char(static_cast<char>('x' + axis))), zero,
                        Formula(size.value ? size.text : QString()), false);
        }
    }

    bool isInParallel = false;
    const auto passes = [&](const Formula& condition) {
        return unknown == Unknown::Holds
               || (unknown == Unknown::HoldsOutsideParallel && !isInParallel
                   && condition.names().filter("threadIdx.").isEmpty());
    };
    for (const int index : program.around(control)) {
        const Program::Control& each = program.controls[index];
        isInParallel = isInParallel || each.form == Form::Parallel;
        if (each.isLoop())
            addVariable(each.variable, each.start, each.extent, each.form == Form::Serial);
        else
            addCondition(each.condition, passes(each.condition) && !each.isDoubtful);
        if (each.isIrregular)
            addCondition(Formula(), passes(Formula()));
    }
    for (const Formula& guard : guards)
        addCondition(guard, passes(guard));
}

void Instances::addVariable(const QString& name, const Formula& start, const Formula& extent, bool isSerial)
{
    const auto first = start.bounds(m_bounds);
    const auto count = extent.bounds(m_bounds);
    m_levels.push_back({CompiledFormula(start, m_names), CompiledFormula(extent, m_names), std::nullopt,
                        static_cast<int>(m_names.size()), start.names() + extent.names(),
                        count ? std::max<qint64>(count->high, 1) : 1, isSerial});
    const auto last = first && count ? checkedArithmetic("+", first->high, count->high - 1) : std::nullopt;
    if (last)
        m_bounds.insert(name, {first->low, std::max(*last, first->low)});
    else
        m_bounds.remove(name);
    // A variable whose start is unknown is unknown itself, which a name that no formula has brings about.
    m_names.append(first ? name : QString());
    if (count && count->low <= 0)
        markUsed(m_levels.back().needs, m_levels.size() - 1);
}

void Instances::addCondition(const Formula& condition, bool passesIfUnknown)
{
    Level level{.condition = use(condition)};
    level.passesIfUnknown = passesIfUnknown;
    m_levels.push_back(std::move(level));
}

void Instances::markUsed(const QStringList& names, size_t before)
{
    for (size_t depth = 0; depth < before; ++depth) {
        Level& level = m_levels[depth];
        if (level.start && names.contains(m_names[level.variable]) && !std::exchange(level.isUsed, true))
            markUsed(level.needs, depth);
    }
}

CompiledFormula Instances::use(const Formula& formula)
{
    markUsed(formula.names(), m_levels.size());
    return {formula, m_names};
}

std::vector<CompiledFormula> Instances::use(const std::vector<Formula>& formulas)
{
    std::vector<CompiledFormula> compiled;
    for (const Formula& formula : formulas)
        compiled.push_back(use(formula));
    return compiled;
}

void Instances::keepToFirstIterations()
{
    for (Level& level : m_levels)
        level.isPinned = level.isPinned || level.isSerial;
}

void Instances::pin(const QString& name)
{
    for (Level& level : m_levels)
        level.isPinned = level.isPinned || (level.start && m_names[level.variable] == name);
}

bool Instances::any(const std::function<bool(Point)>& visit, qint64 budget) const
{
    std::vector<qint64> samples;
    for (const Level& level : m_levels)
        samples.push_back(level.isUsed && !level.isPinned ? level.size : 1);
    const auto points = [&samples] {
        return std::accumulate(samples.begin(), samples.end(), 1.0,
                               [](double product, qint64 count) { return product * static_cast<double>(count); });
    };
    while (points() > static_cast<double>(budget)) {
        qint64& most = *std::ranges::max_element(samples);
        most = (most + 1) / 2;
    }
    std::vector<qint64> point(m_names.size());
    return descend(0, samples, point, visit);
}

bool Instances::descend(size_t depth, const std::vector<qint64>& samples, std::vector<qint64>& point,
                        const std::function<bool(Point)>& visit) const
{
    if (depth == m_levels.size())
        return visit(point);
    const Level& level = m_levels[depth];
    if (level.condition)
        return level.condition->at(point).value_or(level.passesIfUnknown ? 1 : 0) != 0
               && descend(depth + 1, samples, point, visit);

    // If a loop of unknown length runs at all, its first iteration does.
    const qint64 start = level.start->at(point).value_or(0);
    const qint64 extent = level.extent->at(point).value_or(1);
    for (qint64 index = 0; index < std::min(samples[depth], extent); ++index) {
        point[level.variable] = start + sample(index, samples[depth], extent);
        if (descend(depth + 1, samples, point, visit))
            return true;
    }
    return false;
}

QString Instances::describe(Point point, const std::vector<Formula>& formulas) const
{
    QStringList parts;
    for (qsizetype i = 0; i < m_names.size(); ++i) {
        const auto uses = [&](const Formula& formula) { return formula.uses(m_names[i]); };
        if (!m_names[i].isEmpty() && std::ranges::any_of(formulas, uses))
            parts.append(m_names[i] + '=' + QString::number(point[static_cast<size_t>(i)]));
    }
    return parts.join(", ");
}

std::optional<Element> elementAt(const std::vector<CompiledFormula>& indices, Point point)
{
    Element element;
    element.reserve(indices.size());
    for (const CompiledFormula& index : indices) {
        const auto value = index.at(point);
        if (!value)
            return std::nullopt;
        element.push_back(*value);
    }
    return element;
}

} // namespace tilescope
