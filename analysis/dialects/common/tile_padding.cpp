#include "analysis/dialects/common/tile_checks.h"

#include "analysis/dialects/common/tile_types.h"

#include <QCoreApplication>

#include <cmath>

namespace tilescope {
namespace {

class PaddingChecks : public TileChecks {
    Q_DECLARE_TR_FUNCTIONS(TileChecks)

public:
    using TileChecks::TileChecks;

    void passed(const QString& /*name*/, const Value& argument, const Value& inKernel) override
    {
        if (argument.integer() && inKernel.tensor())
            m_known[inKernel.tensor()].number = argument.integer();
    }

    void stepped(const TileStep& step) override
    {
        if (step.result.tensor() && step.result.tensor()->shape)
            m_known[step.result.tensor()] = follow(step);
    }

private:
    /// The last lanes of a tile along one axis, which hold no data.
    struct Padding {
        int axis = 0; ///< From the last, which is 1.
        qint64 lanes = 0;
        enum class Holds { Constant, Shifted, Garbage } holds = Holds::Constant;
        double value = 0;
        Range load{};
    };
    struct Known {
        std::optional<qint64> number{};
        enum class Index { None, FromZero, FromMultiple } index = Index::None;
        std::vector<Padding> masked{}; ///< Where it is false.
        std::vector<Padding> padded{};
        bool isNeverNegative = false;
        std::optional<std::pair<Padding, qint64>> sumOver{}; ///< With the size that includes the padding.
        qint64 factor = 0;                                   ///< A scalar is a multiple of it.
    };
    using Holds = Padding::Holds;

    Known of(const Value& value) const
    {
        return value.tensor() ? m_known.value(value.tensor())
                              : Known{.number = value.integer(), .factor = value.integer().value_or(0)};
    }
    static int rankOf(const Value& value)
    {
        return value.tensor() && value.tensor()->shape ? static_cast<int>(value.tensor()->shape->size()) : 0;
    }

    /// 1 where it is broadcast, and 0 if it is not known.
    static qint64 sizeAlong(const Value& value, int axis)
    {
        if (!value.number() && (!value.tensor() || !value.tensor()->shape))
            return 0;
        return axis > rankOf(value) ? 1 : value.tensor()->shape->end()[-axis].integer().value_or(0);
    }

    /// Of a tile that extends along one alone.
    static int onlyAxisOf(const Value& value)
    {
        int found = 0;
        for (int axis = 1; axis <= rankOf(value); ++axis)
            found = sizeAlong(value, axis) == 1 ? found : found == 0 ? axis : -1;
        return std::max(found, 0);
    }

    std::vector<Padding> beyond(const Value& indices, std::optional<qint64> bound) const
    {
        const int axis = onlyAxisOf(indices);
        const qint64 size = axis > 0 ? sizeAlong(indices, axis) : 0;
        const Known::Index index = of(indices).index;
        if (size == 0 || bound <= 0 || index == Known::Index::None || *bound % size == 0
            || (index == Known::Index::FromZero && bound > size))
            return {};
        return {{axis, size - *bound % size}};
    }

    Known loaded(const TileStep& step) const
    {
        const Tensor* array = step.operand(0).tensor();
        const bool isArray = array && array->scope == MemoryScope::Global && array->shape;
        Known known{.padded = isArray ? std::vector<Padding>() : of(step.call.get(1, u"mask")).masked};
        Value fill = step.call.get(isArray ? -1 : 2, isArray ? u"padding_value" : u"other", qint64{0});
        Holds holds = Holds::Constant;
        if (isArray && step.name == "gather" && !step.call.find(-1, u"mask")) {
            const std::vector<Value> indices = dimensionsOf(step.call.get(1, u"indices"));
            for (size_t axis = 0; axis < std::min(indices.size(), array->shape->size()); ++axis)
                std::ranges::copy(beyond(indices[axis], (*array->shape)[axis].integer()),
                                  std::back_inserter(known.padded));
        } else if (isArray && step.name == "load" && !step.call.find(-1, u"order")
                   && rankOf(step.result) == rankOf(step.operand(0))) {
            const QString mode = step.call.get(-1, u"padding_mode", QStringLiteral("UNDETERMINED")).text();
            holds = mode.contains("UNDETERMINED") ? Holds::Garbage : holds;
            fill = holds == Holds::Garbage || mode.endsWith("ZERO") ? Value(0.0)
                   : mode.endsWith("NEG_INF")                       ? Value(-HUGE_VAL)
                                                                    : Value();
            for (int axis = 1; axis <= rankOf(step.result); ++axis) {
                const qint64 size = sizeAlong(step.result, axis);
                if (const qint64 rest = size > 0 ? sizeAlong(step.operand(0), axis) % size : 0; rest > 0)
                    known.padded.push_back({axis, size - rest});
            }
        }
        for (Padding& padding : known.padded)
            padding = {padding.axis, padding.lanes, holds, fill.number().value_or(0), step.statement};
        return fill.number() ? known : Known();
    }

    /// What `padding` of one operand becomes beside `other`; nothing if that may put it right.
    std::optional<Padding> combined(const QString& op, Padding padding, const Value& other, bool isFirst) const
    {
        const std::vector<Padding> others = of(other).padded;
        const auto twin = std::ranges::find(others, padding.axis, &Padding::axis);
        const auto constant =
            twin != others.end() && twin->holds == Holds::Constant ? std::optional(twin->value) : other.number();
        const bool scales = op == "*" || (op == "/" && isFirst);
        if (padding.holds == Holds::Constant && constant) {
            const auto [a, b] = isFirst ? std::pair(padding.value, *constant) : std::pair(*constant, padding.value);
            padding.value = op == "+" ? a + b : op == "-" ? a - b : op == "*" ? a * b : a / b;
            return std::isnan(padding.value) ? std::nullopt : std::optional(padding);
        }
        const bool isZero = padding.holds == Holds::Constant && padding.value == 0;
        if ((isZero && scales) || (op == "*" && constant == 0.0 && padding.holds == Holds::Shifted))
            return Padding{padding.axis, padding.lanes, Holds::Constant, 0, padding.load};
        if (twin == others.end() && sizeAlong(other, padding.axis) != 1)
            return std::nullopt;
        if (padding.holds == Holds::Constant && std::abs(padding.value) >= 1e4)
            return op == "+" || (op == "-" && isFirst) ? std::optional(padding) : std::nullopt;
        padding.holds = std::max(padding.holds, Holds::Shifted);
        return twin != others.end() && constant && std::abs(*constant) >= 1e4 ? std::nullopt : std::optional(padding);
    }

    Known computed(const TileStep& step)
    {
        const std::array operands{step.operand(0), step.operand(1)};
        const std::array known{of(operands[0]), of(operands[1])};
        Known result{.isNeverNegative = step.name == "*" && operands[0].tensor() == operands[1].tensor(),
                     .factor = step.name == "*" ? std::max(known[0].factor, known[1].factor) : 0};
        for (size_t side = 0; side < 2; ++side) {
            const Value& other = operands.at(1 - side);
            const qint64 size = sizeAlong(operands.at(side), std::max(onlyAxisOf(operands.at(side)), 1));
            if (const qint64 factor = of(other).factor; step.name == "+" && known.at(side).index != Known::Index::None
                                                        && size > 0 && rankOf(other) == 0 && factor > 0
                                                        && factor % size == 0)
                result.index = Known::Index::FromMultiple;
            for (const Padding& padding : known.at(side).padded) {
                const auto after = combined(step.name, padding, other, side == 0);
                if (after && std::ranges::count(result.padded, padding.axis, &Padding::axis) == 0)
                    result.padded.push_back(*after);
            }
        }
        if (const auto& sum = known[0].sumOver; sum && step.name == "/" && operands[1].integer() == sum->second)
            report(step, sum->first,
                   tr("This mean divides by %1, which counts %2 lanes of padding. Divide by the real size")
                       .arg(sum->second)
                       .arg(sum->first.lanes));
        return result;
    }

    Known mapped(const TileStep& step, double (*function)(double)) const
    {
        Known known{.padded = of(step.operand(0)).padded, .isNeverNegative = step.name != "-"};
        for (Padding& padding : known.padded)
            padding.value = function(padding.value);
        return known;
    }

    Known reduced(const TileStep& step)
    {
        const Value input = step.operand(0);
        const Value axis = step.call.get(1, u"axis", None());
        const Known known = of(input);
        Known result;
        for (const Padding& padding : known.padded) {
            const auto named = axis.integer();
            if (!axis.isNone() && (!named || (*named < 0 ? -*named : rankOf(input) - *named) != padding.axis))
                continue;
            const bool isConstant = padding.holds == Holds::Constant;
            const QString held = isConstant                        ? QString::number(padding.value)
                                 : padding.holds == Holds::Garbage ? tr("anything")
                                                                   : tr("something other than 0 by now");
            if (step.name == "sum" && isConstant && padding.value == 0)
                result.sumOver = {padding, sizeAlong(input, padding.axis)};
            else if (step.name == "sum")
                report(step, padding,
                       tr("%1 lanes of padding hold %2, and are added to this sum. Set them to 0 first, with where")
                           .arg(padding.lanes)
                           .arg(held));
            else if (const bool isMax = step.name.endsWith("max");
                     !TileTypes::nameOf(input.tensor()->dtype).contains("int")
                     && !(isConstant
                          && (isMax ? padding.value <= -1e4 || (padding.value <= 0 && known.isNeverNegative)
                                    : padding.value >= 1e4)))
                report(step, padding,
                       (isMax ? tr("%1 lanes of padding hold %2, which can win this maximum. Fill them with -inf")
                              : tr("%1 lanes of padding hold %2, which can win this minimum. Fill them with +inf"))
                           .arg(padding.lanes)
                           .arg(held));
        }
        return result;
    }

    /// `x[:, None]`, or a transposition.
    Known moved(const TileStep& step) const
    {
        Known known = of(step.operand(0));
        const bool isTurned = step.name != "[]";
        if (isTurned ? rankOf(step.result) != 2 : rankOf(step.operand(0)) != 1 || onlyAxisOf(step.result) == 0)
            return {};
        for (std::vector<Padding>* paddings : {&known.masked, &known.padded}) {
            for (Padding& padding : *paddings)
                padding.axis = isTurned ? 3 - padding.axis : onlyAxisOf(step.result);
        }
        return known;
    }

    Known follow(const TileStep& step)
    {
        static const QStringList arithmetic{"+", "-", "*", "/"};
        const QString& name = step.name;
        const bool isBinary = step.call.positional.size() == 2;
        if (step.keepsValues())
            return of(step.operand(0));
        if (name == "arange")
            return {.index = !step.call.find(1, u"end") || step.operand(0).integer() == 0 ? Known::Index::FromZero
                                                                                          : Known::Index::None};
        if (name == "range")
            return {.factor = step.operand(0).integer() == 0 ? step.operand(2).integer().value_or(0) : 0};
        if (name == "<" && isBinary)
            return {.masked = beyond(step.operand(0), of(step.operand(1)).number)};
        if (name == "&" && isBinary) {
            Known known{.masked = of(step.operand(0)).masked};
            std::ranges::copy(of(step.operand(1)).masked, std::back_inserter(known.masked));
            return known;
        }
        if (name == "load" || name == "gather")
            return loaded(step);
        if (name == "[]" || ((name == "trans" || name == "transpose") && step.call.positional.size() == 1))
            return moved(step);
        if (arithmetic.contains(name))
            return isBinary      ? computed(step)
                   : name == "-" ? mapped(step, [](double value) { return -value; })
                                 : Known();
        if (name == "abs")
            return mapped(step, std::fabs);
        if (name == "exp" || name == "exp2")
            return mapped(step, name == "exp" ? static_cast<double (*)(double)>(std::exp)
                                              : static_cast<double (*)(double)>(std::exp2));
        if (name == "dot" && !step.call.find(2, u"acc")) {
            Known known{.padded = of(step.operand(1)).padded};
            std::erase_if(known.padded, [](const Padding& each) {
                return each.axis != 1 || each.holds != Holds::Constant || each.value != 0;
            });
            return known;
        }
        return name == "sum" || name == "max" || name == "min" || name == "argmax" || name == "argmin" ? reduced(step)
                                                                                                       : Known();
    }

    void report(const TileStep& step, const Padding& padding, const QString& message)
    {
        if (!step.isDoubtful)
            warn(step.statement, codes::tilePadding, message,
                 {{siteOf(padding.load), tr("the padding comes from this load")}});
    }

    QHash<const Tensor*, Known> m_known;
};

} // namespace

std::unique_ptr<TileChecks> paddingChecks(KernelFacts& facts)
{
    return std::make_unique<PaddingChecks>(facts);
}

} // namespace tilescope
