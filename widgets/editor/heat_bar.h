#pragma once

#include "analysis/ide/heat.h"

#include <QObject>

class QPainter;

namespace tilescope {

class CodeView;

/// A margin of a view of code, with each line's share of what the last run counted. It has no width without counts.
class HeatBar : public QObject {
    Q_OBJECT

public:
    /// `sourceLineOf` gives the document's line for one of the view's, or 0.
    HeatBar(CodeView* view, std::function<int(int)> sourceLineOf);

    void setHeat(Heat heat);
    /// `42%`, for a line of the view; empty if it has no bar.
    QString labelOn(int line) const;
    /// Empty unless `x` is on the bar.
    QString toolTipAt(int x, int line) const;
    void paint(QPainter& painter, int firstLine, int lastLine) const;

private:
    int keyOf(int line) const { return m_heat.isOfListing ? line : m_sourceLineOf(line); }
    const Heat::Line* heatOn(int line) const;
    int left() const;
    void fit();

    CodeView* m_view;
    std::function<int(int)> m_sourceLineOf;
    Heat m_heat;
};

} // namespace tilescope
