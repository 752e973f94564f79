#pragma once

#include "analysis/model/program.h"

#include <functional>

namespace tilescope {

/// The times that a statement runs: the values of its block, its thread and its loops' variables for which the
/// conditions around it hold. Checks look among them for one that proves a mistake. Only the variables that
/// something uses are varied, and where those have too many values, the ends and the middle stand for the rest.
class Instances {
public:
    /// What to make of a condition that depends on data.
    enum class Unknown {
        Fails,
        HoldsOutsideParallel, ///< Unless it also depends on the thread: then it is the same for a whole parallel loop.
        Holds,
    };

    Instances(const Program& program, int control, const std::vector<Formula>& guards = {},
              Unknown unknown = Unknown::Fails);

    /// Makes the formula's variables vary.
    CompiledFormula use(const Formula& formula);
    std::vector<CompiledFormula> use(const std::vector<Formula>& formulas);
    /// Keeps to the first iteration of each loop that runs in order.
    void keepToFirstIterations();
    /// Leaves a variable at its first value.
    void pin(const QString& name);

    /// Stops when `visit` returns true, and says whether it did. About `budget` points are tried.
    bool any(const std::function<bool(Point)>& visit, qint64 budget = 4096) const;

    /// Bounds that leave the conditions aside.
    std::optional<Interval> bounds(const Formula& formula) const { return formula.bounds(m_bounds); }
    const QStringList& variables() const { return m_names; }
    /// `p=127, k=3` for the variables of the formulas.
    QString describe(Point point, const std::vector<Formula>& formulas) const;

private:
    struct Level {
        std::optional<CompiledFormula> start{}; ///< Absent for a condition.
        std::optional<CompiledFormula> extent{};
        std::optional<CompiledFormula> condition{};
        int variable = 0;
        QStringList needs{};
        qint64 size = 1;
        bool isSerial = false;
        bool passesIfUnknown = false;
        bool isUsed = false;
        bool isPinned = false;
    };

    void addVariable(const QString& name, const Formula& start, const Formula& extent, bool isSerial);
    void addCondition(const Formula& condition, bool passesIfUnknown);
    void markUsed(const QStringList& names, size_t before);
    bool descend(size_t depth, const std::vector<qint64>& samples, std::vector<qint64>& point,
                 const std::function<bool(Point)>& visit) const;

    std::vector<Level> m_levels;
    QStringList m_names;
    Bindings m_bounds;
};

/// The element that compiled indices give at a point; empty if one is unknown.
std::optional<Element> elementAt(const std::vector<CompiledFormula>& indices, Point point);

} // namespace tilescope
