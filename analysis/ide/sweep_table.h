#pragma once

#include "analysis/ide/sweep.h"

namespace tilescope {

struct SweepCell {
    QString text;
    std::optional<double> number{};
};

struct SweepColumn {
    QString key; ///< As CSV spells it.
    QString title;
    std::function<SweepCell(const SweepRow&)> cell;
    enum class Better { Neither, Lower, Higher } better = Better::Neither;
    bool isFigure = true; ///< Else it is words, and cannot be plotted.
};

/// The values that vary, the figures, and last the reason.
std::vector<SweepColumn> columnsOf(const SweepTable& table);
/// `bm=64, stages=3`
QString describePoint(const SweepTable& table, const SweepRow& row);
/// The same of the plain values that all variants have.
QString describeCommon(const SweepTable& table);
/// How many variants have come how far.
QString describeSweep(const SweepTable& table);

/// Of `rows`, the viable ones that no other beats in both columns. In a column where neither way is better, such as a
/// tile's size, the higher counts as better.
QList<int> bestTradeOffs(const SweepTable& table, const QList<int>& rows, const SweepColumn& x, const SweepColumn& y);
/// Of `rows`, those that are worth an autotuner's time: docs/sweeps.md has the rule.
QList<int> pruned(const SweepTable& table, const QList<int>& rows);
QList<int> allRows(const SweepTable& table);

/// `format` is `csv`, `json` or `autotune`.
QByteArray exportSweep(const SweepTable& table, const QList<int>& rows, const QString& format);
/// Such a one cannot be written down whole.
bool hasUnnamedHook(const probe::Configuration& point);
/// In the dialect's own syntax.
QString spellConfiguration(const SweepTable& table, const probe::Configuration& point);

} // namespace tilescope
