#include "widgets/debug/breakpoint_margin.h"

#include "widgets/editor/code_view.h"
#include "widgets/style/theme.h"

#include <QInputDialog>

namespace tilescope {
namespace {

enum Marker { Plain = 1, Conditional, Hollow, Arrow, StoppedLine };

} // namespace

BreakpointMargin::BreakpointMargin(CodeView* view) : QObject(view), m_view(view)
{
    const QColor red(0xe0, 0x3e, 0x3e);
    const QColor amber(0xf0, 0xa8, 0x1c);
    for (const auto& [marker, symbol, colour] : {std::tuple{Plain, QsciScintilla::Circle, red},
                                                 {Conditional, QsciScintilla::RightTriangle, red},
                                                 {Hollow, QsciScintilla::Circle, QColor(Qt::lightGray)},
                                                 {Arrow, QsciScintilla::RightArrow, amber},
                                                 {StoppedLine, QsciScintilla::Background, withAlpha(amber, 0.3)}}) {
        view->markerDefine(symbol, marker);
        view->setMarkerForegroundColor(marker == Hollow ? red : colour, marker);
        view->setMarkerBackgroundColor(colour, marker);
    }
    view->setMarginMarkerMask(0, (1 << StoppedLine) - 1);
    view->setMarginMarkerMask(1, 0);
    view->setMarginSensitivity(0, true);
    connect(view, &QsciScintilla::marginClicked, this, [this](int, int line, Qt::KeyboardModifiers modifiers) {
        if (modifiers == Qt::NoModifier)
            toggle(line + 1);
        else
            edit(line + 1);
    });
}

std::vector<Breakpoint> BreakpointMargin::breakpoints() const
{
    std::vector<Breakpoint> result;
    for (const auto& [handle, breakpoint] : m_byHandle) {
        const int line = m_view->markerLine(handle) + 1;
        if (line > 0 && std::ranges::count(result, line, &Breakpoint::line) == 0)
            result.emplace_back(breakpoint).line = line;
    }
    return result;
}

void BreakpointMargin::setBreakpoints(const std::vector<Breakpoint>& breakpoints)
{
    for (const auto& [handle, old] : std::exchange(m_byHandle, {}))
        m_view->markerDeleteHandle(handle);
    for (const Breakpoint& breakpoint : breakpoints)
        add(breakpoint, false);
}

void BreakpointMargin::add(Breakpoint breakpoint, bool isHollow)
{
    const int handle = m_view->markerAdd(breakpoint.line - 1, isHollow                            ? Hollow
                                                              : conditionOf(breakpoint).isEmpty() ? Plain
                                                                                                  : Conditional);
    m_byHandle.emplace(handle, std::move(breakpoint));
}

std::optional<Breakpoint> BreakpointMargin::take(int line)
{
    std::optional<Breakpoint> taken;
    std::erase_if(m_byHandle, [&](const auto& entry) {
        if (m_view->markerLine(entry.first) + 1 != line)
            return false;
        m_view->markerDeleteHandle(entry.first);
        (taken = entry.second)->line = line;
        return true;
    });
    return taken;
}

void BreakpointMargin::toggle(int line)
{
    if (!take(line))
        add({line}, false);
    emit changed();
}

void BreakpointMargin::edit(int line)
{
    const std::vector<Breakpoint> all = breakpoints();
    const auto found = std::ranges::find(all, line, &Breakpoint::line);
    bool isAccepted = false;
    const QString text = QInputDialog::getText(
        m_view, tr("Breakpoint on line %1").arg(line), tr("Stop only for, as in: block (1,2) thread 128 if k == 3"),
        QLineEdit::Normal, found == all.end() ? QString() : describeCondition(*found), &isAccepted);
    if (isAccepted) {
        take(line);
        add(parseBreakpoint(line, text), false);
        emit changed();
    }
}

void BreakpointMargin::showProblems(const std::function<bool(const Breakpoint&)>& hasProblem)
{
    for (const Breakpoint& breakpoint : breakpoints())
        add(*take(breakpoint.line), hasProblem(breakpoint));
}

void BreakpointMargin::setStoppedLine(int line)
{
    for (const int marker : {Arrow, StoppedLine}) {
        m_view->markerDeleteAll(marker);
        if (line > 0)
            m_view->markerAdd(line - 1, marker);
    }
    if (line > 0)
        m_view->reveal(line);
}

int BreakpointMargin::stoppedLine() const
{
    return m_view->markerFindNext(0, 1 << Arrow) + 1;
}

} // namespace tilescope
