#include "debugger/engine/traps.h"

#include "analysis/syntax/source_file.h"

namespace tilescope {

void Traps::beginRun(bool breaksOnLaunch, bool isHybrid)
{
    m_breaksOnLaunch = breaksOnLaunch;
    m_isHybrid = isHybrid;
    m_launches.clear();
    m_steps.clear();
    m_codes.clear();
    m_ownLines.clear();
}

void Traps::setFunctionBreakpoints(const QStringList& functions, const QStringList& conditions)
{
    m_functions.clear();
    for (qsizetype i = 0; i < functions.size(); ++i)
        m_functions.insert({functions[i], 0, conditionOf(parseBreakpoint(0, conditions.value(i)))});
}

QString Traps::problemWith(const QString& file, const Breakpoint& breakpoint) const
{
    return ownLines(file).contains(breakpoint.line) || isHostPython(file, breakpoint.line)
               ? QString()
               : whyUnplaced(m_codes, file, breakpoint);
}

void Traps::addOwnLines(const QString& file, OwnLines lines, bool isScript)
{
    for (const int line : isScript&& m_breaksOnLaunch ? lines.entries : std::set<int>())
        m_launches.insert({file, line, {}, Trap::Purpose::Launch});
    m_ownLines[file] = std::move(lines);
}

const OwnLines& Traps::ownLines(const QString& file) const
{
    static const OwnLines none;
    return hasOwnLines(file) ? m_ownLines.at(file) : none;
}

void Traps::addCode(const DeviceCodePtr& code)
{
    std::erase_if(m_codes, [&code](const DeviceCodePtr& other) { return other->file() == code->file(); });
    m_codes.push_back(code);
    for (const int line : m_breaksOnLaunch ? code->kernelEntries() : std::vector<int>())
        m_launches.insert({code->file(), line, {}, Trap::Purpose::Launch});
}

bool Traps::beginStep(const Stop& stop, Step step)
{
    const Place& place = stop.place;
    const bool isOnHostOrInCpp = !place.code && (!stop.focus || place.own.empty() || isCppPath(place.own.back().file));
    if (step == Step::Instruction || isOnHostOrInCpp)
        return false;
    // gdb's own `next` takes most of a minute over a T.gemm, and then stops in a header.
    const QString condition = stop.focus ? conditionOf({0, {}, stop.focus->block, stop.focus->thread}) : QString();
    if (place.code) {
        for (const int line :
             step == Step::SourceLine ? place.code->nextLines(place.line) : place.code->nextStatements(place.line))
            m_steps.insert({place.code->file(), line, condition, Trap::Purpose::Step});
    }
    // An optimising compiler may put any statement next, so all the others of these files are awaited.
    for (const Location& frame : place.own) {
        for (const int line : ownLines(frame.file).lines) {
            if (std::ranges::count(place.own, Location{frame.file, line}) == 0)
                m_steps.insert({frame.file, line, condition, Trap::Purpose::Step});
        }
    }
    return true;
}

std::set<Trap> Traps::native() const
{
    std::set<Trap> traps = m_launches;
    traps.insert(m_steps.begin(), m_steps.end());
    traps.insert(m_functions.begin(), m_functions.end());
    for (auto file = m_breakpoints.begin(); file != m_breakpoints.end(); ++file) {
        for (const Breakpoint& breakpoint : *file) {
            if (!isGenerated(file.key()) && ownLines(file.key()).contains(breakpoint.line))
                traps.insert({file.key(), breakpoint.line, conditionOf(breakpoint)});
        }
    }
    for (const DeviceCodePtr& code : m_codes) {
        for (auto file = m_breakpoints.begin(); file != m_breakpoints.end(); ++file) {
            for (const Breakpoint& breakpoint : *file) {
                for (const int line : linesOf(*code, file.key(), breakpoint))
                    traps.insert({code->file(), line, conditionOf(breakpoint)});
            }
        }
    }
    return traps;
}

bool Traps::mayBeNative(const QString& file) const
{
    return !m_codes.empty() || ownLines(file).isWholeFile || !ownLines(file).lines.empty();
}

bool Traps::isHostPython(const QString& file, int line) const
{
    return m_isHybrid && !isCppPath(file) && !ownLines(file).traced.contains(line);
}

std::vector<Breakpoint> Traps::inHostPython(const QString& file) const
{
    std::vector<Breakpoint> found = m_breakpoints.value(file);
    std::erase_if(found, [&](const Breakpoint& breakpoint) { return !isHostPython(file, breakpoint.line); });
    return found;
}

} // namespace tilescope
