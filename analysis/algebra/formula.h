#pragma once

#include "analysis/base/shape.h"

#include <QHash>
#include <QStringList>

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace tilescope {

/// Both ends are included.
struct Interval {
    qint64 low = 0;
    qint64 high = 0;

    bool isPoint() const { return low == high; }
    auto operator<=>(const Interval&) const = default;
};

using Bindings = QHash<QString, Interval>;

/// An integer expression as the probe prints it: numbers, names (which may hold dots), `?` for an
/// unknown, brackets, `a OP b` with `+ - * // % & | ^ << >> < <= > >= == != && ||`, and the functions
/// `min`, `max`, `truncdiv`, `truncmod` and `select`. Text that is none of these reads as `?`.
class Formula {
public:
    explicit Formula(const QString& text = {});

    /// Bounds on the value, exact when all variables are points. Empty if it depends on an unknown.
    std::optional<Interval> bounds(const Bindings& bindings) const;
    bool uses(const QString& name) const;
    QStringList names() const;
    /// Its value, if that needs no variable.
    std::optional<qint64> constant() const;
    bool operator==(const Formula&) const = default;
    /// With no more brackets than Python needs.
    QString text() const;

private:
    struct Term {
        QByteArray op; ///< Empty for a number or a name.
        QString name;
        qint64 number = 0;
        std::vector<int> operands{};

        bool operator==(const Term&) const = default;
    };
    friend class CompiledFormula;
    class Parser;

    std::optional<Interval> bounds(const Term& term, const Bindings& bindings) const;
    QString text(const Term& term, int context) const;

    QList<Term> m_terms; ///< Operands come before their user; the last is the whole. Copies share them.
};

/// Gives the sizes that `values` settle their number. A bare name is kept beside it, unless the number `standsAlone`.
Shape settled(Shape shape, const Bindings& values, bool standsAlone = false);

/// The values of some variables, in the order of their names.
using Point = std::span<const qint64>;

/// A formula made ready to be evaluated at many points.
class CompiledFormula {
public:
    /// Of two variables with one name the later counts. A name that is not among them is unknown.
    CompiledFormula(const Formula& formula, const QStringList& variables);

    /// Empty if it depends on an unknown, overflows or divides by zero.
    std::optional<qint64> at(Point point) const;

private:
    enum class Operator : quint8;
    struct Step {
        Operator op;
        std::array<int, 3> operands{};
        qint64 number = 0;
    };

    static qint64 apply(Operator op, qint64 a, qint64 b);

    std::vector<Step> m_steps;
};

} // namespace tilescope
