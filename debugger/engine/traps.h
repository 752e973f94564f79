#pragma once

#include "debugger/engine/own_lines.h"
#include "debugger/engine/stop.h"

#include <map>

namespace tilescope {

/// A place at which an engine is to stop.
struct Trap {
    enum class Purpose { User, Launch, Step };

    QString file; ///< With the line 0, a function.
    int line = 0;
    QString condition;
    Purpose purpose = Purpose::User;

    auto operator<=>(const Trap& other) const
    {
        return std::tuple(file.toStdU16String(), line, condition.toStdU16String(), purpose)
               <=> std::tuple(other.file.toStdU16String(), other.line, other.condition.toStdU16String(), other.purpose);
    }
    bool operator==(const Trap&) const = default;
};

/// Where a program is to stop: it turns breakpoints, launches and steps into lines of the code that really runs.
class Traps {
public:
    /// Forgets all of the last run but the breakpoints.
    void beginRun(bool breaksOnLaunch, bool isHybrid);

    void setBreakpoints(const QString& file, const std::vector<Breakpoint>& breakpoints)
    {
        m_breakpoints[file] = breakpoints;
    }
    void setFunctionBreakpoints(const QStringList& functions, const QStringList& conditions);
    const Breakpoints& breakpoints() const { return m_breakpoints; }
    /// Empty if it is in place.
    QString problemWith(const QString& file, const Breakpoint& breakpoint) const;

    /// Each file is read once in a run. One that has not been has no lines.
    void addOwnLines(const QString& file, OwnLines lines, bool isScript);
    bool hasOwnLines(const QString& file) const { return m_ownLines.contains(file); }
    /// Replaces an earlier code of the same file.
    void addCode(const DeviceCodePtr& code);
    const std::vector<DeviceCodePtr>& codes() const { return m_codes; }
    bool isGenerated(const QString& file) const { return std::ranges::count(m_codes, file, &DeviceCode::file) > 0; }

    /// Awaits the stop's thread wherever that step can end. Returns false if the engine must make the step itself.
    bool beginStep(const Stop& stop, Step step);
    bool isStepping() const { return !m_steps.empty(); }
    void endStep() { m_steps.clear(); }
    /// A launch stops the program only once.
    void pass(const Trap& trap) { m_launches.erase({trap.file, trap.line, {}, Trap::Purpose::Launch}); }

    /// Those in machine code.
    std::set<Trap> native() const;
    /// Whether a breakpoint in that file could be one of them.
    bool mayBeNative(const QString& file) const;
    /// The breakpoints that the interpreter is to stop at.
    std::vector<Breakpoint> inHostPython(const QString& file) const;

private:
    const OwnLines& ownLines(const QString& file) const;
    bool isHostPython(const QString& file, int line) const;

    Breakpoints m_breakpoints;
    std::set<Trap> m_functions;
    std::set<Trap> m_launches;
    std::set<Trap> m_steps;
    std::vector<DeviceCodePtr> m_codes;
    std::map<QString, OwnLines> m_ownLines;
    bool m_breaksOnLaunch = false;
    bool m_isHybrid = false;
};

} // namespace tilescope
