#pragma once

#include <QHash>
#include <QString>

#include <optional>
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
/// unknown, `(a OP b)` with `+ - * // % & | ^ << >> < <= > >= == != && ||`, and the functions
/// `min`, `max`, `truncdiv`, `truncmod` and `select`. Text that is none of these reads as `?`.
class Formula {
public:
    explicit Formula(const QString& text = {});

    /// Bounds on the value, exact when all variables are points. Empty if it depends on an unknown.
    std::optional<Interval> bounds(const Bindings& bindings) const;
    bool uses(const QString& name) const;
    /// With no more brackets than Python needs.
    QString text() const;

private:
    struct Term {
        QByteArray op; ///< Empty for a number or a name.
        QString name;
        qint64 number = 0;
        std::vector<int> operands{};
    };
    class Parser;

    std::optional<Interval> bounds(const Term& term, const Bindings& bindings) const;
    QString text(const Term& term, int context) const;

    std::vector<Term> m_terms; ///< Operands come before their user; the last is the whole.
};

} // namespace tilescope
