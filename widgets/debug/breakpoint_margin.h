#pragma once

#include "debugger/engine/breakpoints.h"

#include <QObject>

namespace tilescope {

class CodeView;

/// The breakpoints and the stopped line in a view's margin of line numbers. Breakpoints move with edits.
class BreakpointMargin : public QObject {
    Q_OBJECT

public:
    /// It becomes a child of the view.
    explicit BreakpointMargin(CodeView* view);

    std::vector<Breakpoint> breakpoints() const;
    void setBreakpoints(const std::vector<Breakpoint>& breakpoints);
    void toggle(int line);
    /// Asks for the condition and the filters of the line's breakpoint, making one if there is none.
    void edit(int line);
    /// Those with a problem are drawn hollow.
    void showProblems(const std::function<bool(const Breakpoint&)>& hasProblem);
    /// 0 for none.
    void setStoppedLine(int line);
    int stoppedLine() const;

signals:
    void changed();

private:
    void add(Breakpoint breakpoint, bool isHollow);
    std::optional<Breakpoint> take(int line);

    CodeView* m_view;
    std::map<int, Breakpoint> m_byHandle;
};

} // namespace tilescope
