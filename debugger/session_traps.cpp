#include "debugger/session.h"

#include <QFileInfo>
#include <QJsonArray>

namespace tilescope {

const OwnLines& Session::ownLines(const QString& file) const
{
    const auto found = m_ownLines.find(file);
    return found != m_ownLines.end() ? found->second : m_ownLines[file] = findOwnLines(file);
}

void Session::setBreakpoints(const QString& file, const std::vector<Breakpoint>& breakpoints)
{
    m_breakpoints[file] = breakpoints;
    sendPythonBreakpoints(file);
    if (m_gdb && (!m_codes.empty() || ownLines(file).isWholeFile || !ownLines(file).lines.empty()))
        interruptToPatch();
}

void Session::setFunctionBreakpoints(const QStringList& functions, const QStringList& conditions)
{
    m_functionTraps.clear();
    for (qsizetype i = 0; i < functions.size(); ++i)
        m_functionTraps.insert({functions[i], 0, conditionOf(parseBreakpoint(0, conditions.value(i)))});
    interruptToPatch();
}

/// Code cannot be patched while it runs. A stopped program gets its breakpoints when it resumes.
void Session::interruptToPatch()
{
    if (m_isOnTheMove && !std::exchange(m_hasInterrupted, true))
        m_gdb->send("-exec-interrupt");
}

QString Session::problemWith(const QString& file, const Breakpoint& breakpoint) const
{
    return ownLines(file).contains(breakpoint.line) || isHostPython(file, breakpoint.line)
               ? QString()
               : whyUnplaced(m_codes, file, breakpoint);
}

std::set<Session::Trap> Session::wantedTraps() const
{
    std::set<Trap> traps = m_launchTraps;
    traps.insert(m_stepTraps.begin(), m_stepTraps.end());
    traps.insert(m_functionTraps.begin(), m_functionTraps.end());
    for (auto file = m_breakpoints.begin(); file != m_breakpoints.end(); ++file) {
        const bool isGenerated = std::ranges::count(m_codes, file.key(), &DeviceCode::file) > 0;
        for (const Breakpoint& breakpoint : *file) {
            if (!isGenerated && ownLines(file.key()).contains(breakpoint.line))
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

void Session::synchronise(const std::function<void()>& then)
{
    const std::set<Trap> wanted = wantedTraps();
    std::erase_if(m_installed, [&](const auto& entry) {
        if (!wanted.contains(entry.first) && !entry.second.isEmpty())
            m_gdb->send("-break-delete " + entry.second);
        return !wanted.contains(entry.first);
    });
    for (const Trap& trap : wanted) {
        if (!m_installed.emplace(trap, QString()).second)
            continue;
        const QString condition = trap.condition.isEmpty() ? QString() : "-c " + mi::quoted(trap.condition) + ' ';
        const QString place = trap.line == 0
                                  ? "--function " + mi::quoted(trap.file)
                                  : "--source " + mi::quoted(trap.file) + " --line " + QString::number(trap.line);
        send("-break-insert -f " + condition + place, [this, trap](const mi::Record& reply) {
            if (reply.isError())
                emit noticed(tr("No breakpoint at %1: %2")
                                 .arg(trap.line == 0
                                          ? trap.file
                                          : QFileInfo(trap.file).fileName() + ':' + QString::number(trap.line),
                                      reply.error()));
            else
                m_installed[trap] = reply.fields["bkpt"]["number"].toString();
        });
    }
    send("-gdb-show confirm", [then](const mi::Record&) { then(); });
}

void Session::dropStepOfEndedThread(const std::function<void()>& then)
{
    if (m_stepTraps.empty() || !m_stop.focus)
        return then();
    send(switchTo(*m_stop.focus), [this, then](const mi::Record& reply) {
        if (reply.isError()) {
            m_stepTraps.clear();
            emit noticed(tr("The thread that was being stepped has ended, so the program runs on"));
        }
        then();
    });
}

bool Session::isStray(const Trap& trap, const QJsonObject& event) const
{
    if (std::ranges::count(m_codes, trap.file, &DeviceCode::file) == 0) {
        // gdb moves the breakpoint of a line with no code, perhaps onto the line that the step began on.
        const Frame here{event["frame"]["fullname"].toString(), event["frame"]["line"].toString().toInt()};
        return trap.purpose == Trap::Purpose::Step && std::ranges::count(m_stop.place.own, here) > 0;
    }
    // One line can have several addresses, as a `for` has. Unoptimised, it begins at the lowest.
    if (m_settings.isFull)
        return event["locno"].toString("1") != "1";
    // gdb moves a breakpoint whose line has been optimised away to a later line, which may be another statement's.
    const Place place = placeOf({.fields = {{"stack", QJsonArray{event["frame"]}}}});
    const auto isThere = [&place](const auto& entry) { return entry.first.line == place.line; };
    return place.code && place.code->listing().sites[trap.line - 1] != place.code->listing().sites[place.line - 1]
           && trap.purpose != Trap::Purpose::Launch && std::ranges::none_of(m_installed, isThere);
}

} // namespace tilescope
