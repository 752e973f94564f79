// What GdbEngine makes of the stops that gdb reports.

#include "debugger/gdb/frames.h"
#include "debugger/gdb/gdb_engine.h"
#include "debugger/gdb/gdb_setup.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {

void GdbEngine::receive(const mi::Record& event)
{
    if (event.name == "thread-group-started" && m_settings.process == 0) {
        m_pid = event.fields["pid"].toString().toLongLong();
    } else if (event.name == "running") {
        m_isOnTheMove = true;
        m_isStopped = false;
        if (m_traps.isStepping() && m_stop.focus && !m_stepWatch.isActive())
            m_stepWatch.start();
        emit running();
        if (m_wantsPause)
            interrupt();
    } else if (event.name == "stopped") {
        m_isOnTheMove = false;
        handleStop(event.fields);
    } else if (event.isError()) {
        m_isOnTheMove = false;
        emit noticed(event.error());
        announce(m_stop);
    }
}

void GdbEngine::handleStop(const QJsonObject& event)
{
    const QString reason = event["reason"].toString();
    const QString signal = event["signal-name"].toString();
    if (reason.startsWith("exited")) {
        if (!signal.isEmpty())
            emit noticed(tr("The program was ended by %1").arg(signal));
        m_isAlive = false;
        emit ended(signal.isEmpty() ? event["exit-code"].toString().toInt(nullptr, 8) : -1);
        return;
    }

    const auto hit =
        std::ranges::find(m_installed, event["bkptno"].toString("none"), &decltype(m_installed)::value_type::second);
    const bool isInterrupt = signal == "SIGINT" && std::exchange(m_hasInterrupted, false);
    if (signal == "SIGWINCH")
        readReports();
    if (reason == "solib-event")
        m_gdb.console("sharedlibrary " + libraryPattern(m_settings));
    if (signal == "SIGWINCH" || reason == "solib-event" || std::exchange(m_isAttaching, false)
        || (hit != m_installed.end() && isStray(hit->first, event)) || (signal == "SIGTERM" && m_isTerminating))
        return resume();
    if (isInterrupt && !m_wantsPause)
        return dropStepOfEndedThread();

    Stop stop{Stop::Reason::Step, {}, focusIn(event)};
    if (signal.startsWith("CUDA_EXCEPTION")
        || (stop.focus && signal == "SIGTRAP" && event.contains("exception_name"))) {
        stop.reason = Stop::Reason::Fault;
        stop.description = event["signal-meaning"].toString();
    } else if (isInterrupt) {
        stop.reason = Stop::Reason::Pause;
    } else if (!signal.isEmpty()) {
        stop.reason = Stop::Reason::Signal;
        stop.description = signal + ": " + event["signal-meaning"].toString();
    } else if (hit != m_installed.end() && hit->first.purpose == Trap::Purpose::Launch) {
        stop.reason = Stop::Reason::Launch;
    } else if (reason == "breakpoint-hit" && (hit == m_installed.end() || hit->first.purpose == Trap::Purpose::User)) {
        stop.reason = Stop::Reason::Breakpoint;
    }
    if (hit != m_installed.end())
        m_traps.pass(hit->first);
    announce(stop, stop.reason == Stop::Reason::Fault ? event : QJsonObject());
}

void GdbEngine::readReports()
{
    for (const QFileInfo& entry : QDir(m_reports).entryInfoList({"*.json"}, QDir::Files, QDir::Time | QDir::Reversed)) {
        QFile file(entry.filePath());
        const QByteArray report = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        file.remove();
        learnOfCompile(QJsonDocument::fromJson(report).object(), m_traps);
    }
}

bool GdbEngine::isStray(const Trap& trap, const QJsonObject& event) const
{
    if (!m_traps.isGenerated(trap.file)) {
        // gdb moves the breakpoint of a line with no code, perhaps onto the line that the step began on.
        const Location here{event["frame"]["fullname"].toString(), event["frame"]["line"].toString().toInt()};
        return trap.purpose == Trap::Purpose::Step && std::ranges::count(m_stop.place.own, here) > 0;
    }
    // One line can have several addresses, as a `for` has. Unoptimised, it begins at the lowest.
    if (m_settings.isFull)
        return event["locno"].toString("1") != "1";
    // gdb moves a breakpoint whose line has been optimised away to a later line, which may be another statement's.
    const Place place = placeOf(QJsonArray{event["frame"]}, m_traps.codes());
    const auto isThere = [&place](const auto& entry) { return entry.first.line == place.line; };
    return place.code && place.code->listing().sites[trap.line - 1] != place.code->listing().sites[place.line - 1]
           && trap.purpose != Trap::Purpose::Launch && std::ranges::none_of(m_installed, isThere);
}

void GdbEngine::dropStepOfEndedThread()
{
    if (!m_traps.isStepping() || !m_stop.focus)
        return resume();
    send(switchTo(*m_stop.focus), [this](const mi::Record& reply) {
        if (reply.isError()) {
            m_traps.endStep();
            emit noticed(tr("The thread that was being stepped has ended, so the program runs on"));
        }
        resume();
    });
}

void GdbEngine::announce(Stop stop, const QJsonObject& fault)
{
    m_isStopped = false;
    emit stopping();
    m_stop = std::move(stop);
    m_wantsPause = false;
    m_traps.endStep();
    m_stepWatch.stop();
    synchronise([this, fault] {
        locate([this, fault] {
            // A warp runs on for a few instructions after the one that faults, perhaps into the next statement.
            if (Place& place = m_stop.place;
                place.code && fault["filename"] == QFileInfo(place.code->file()).fileName()) {
                place.line = fault["line"].toString().toInt();
                place.address =
                    QStringLiteral("0x%1").arg(fault["pc"].toString().toULongLong(nullptr, 0), 16, 16, QChar('0'));
            }
            m_isStopped = true;
            emit stopped();
        });
    });
}

void GdbEngine::locate(const std::function<void()>& then)
{
    send("-stack-list-frames 0 " + QString::number(mostFrames - 1), [this, then](const mi::Record& reply) {
        m_stop.place = placeOf(reply.fields["stack"].toArray(), m_traps.codes());
        if (m_stop.place.frame > 0)
            m_gdb.send("-stack-select-frame " + QString::number(m_stop.place.frame));
        m_stop.stack.clear();
        if (m_stop.place.code)
            return then();
        if (!m_stop.focus) {
            for (const QJsonValue frame : reply.fields["stack"].toArray())
                m_stop.stack.push_back({frame["func"].toString(), frame["fullname"].toString(),
                                        frame["line"].toString().toInt(), false, static_cast<int>(m_stop.stack.size()),
                                        frame["addr"].toString()});
            m_stop.selectedFrame = static_cast<size_t>(m_stop.place.frame);
            return forbidUnsafeCalls([this, then] { addPythonStack(then); });
        }
        send("-cuda-info-kernels", [this, then](const mi::Record& kernels) {
            for (const QJsonValue row : kernels.fields["InfoCudaKernelsTable"]["body"].toArray()) {
                if (row["current"] == "*")
                    m_stop.blockSize = parseIndex(row["blockDim"].toString());
            }
            then();
        });
    });
}

void GdbEngine::forbidUnsafeCalls(const std::function<void()>& then)
{
    if (std::exchange(m_hasCheckedCalls, true))
        return then();
    const QString flipTwice = "$xmm15.v2_int64[0] ^= 1, $xmm15.v2_int64[0] ^= 1";
    send("-data-evaluate-expression --language c " + mi::quoted(flipTwice), [this, then](const mi::Record& reply) {
        if (reply.isError() && reply.error().contains("extended state")) {
            m_gdb.send("-gdb-set may-call-functions off");
            emit noticed(tr("On this processor, this gdb would damage the program by calling into it, so TVM's dumps, "
                            "Python's frames in C++ and calls in watches are off. Use gdb 14 or later."));
        }
        then();
    });
}

void GdbEngine::addPythonStack(const std::function<void()>& then)
{
    // debugpy is stopped along with the rest, so the interpreter is asked in the way that needs no lock.
    QFile number(m_reports + "/stack-descriptor");
    if (!m_settings.isHybrid || !number.open(QIODevice::ReadOnly) || !QFile::resize(m_reports + "/stack", 0))
        return then();
    const QString call = QStringLiteral("%1 ? ((int(*)(int, void*))_Py_DumpTraceback)(%2, %1) : 0")
                             .arg("((void*(*)())PyGILState_GetThisThreadState)()")
                             .arg(number.readAll().toInt());
    const auto read = [this, then](const mi::Record&) {
        if (QFile file(m_reports + "/stack"); file.open(QIODevice::ReadOnly))
            std::ranges::move(readTraceback(QString::fromLatin1(file.readAll())), std::back_inserter(m_stop.stack));
        then();
    };
    send("-gdb-show scheduler-locking", [=, this](const mi::Record& before) {
        // Not `with`, because cuda-gdb refuses the setting, and the call is then made with the other threads running.
        m_gdb.console("set scheduler-locking on");
        m_gdb.console("with unwindonsignal on -- with language c -- output " + call);
        send("-gdb-set scheduler-locking " + before.fields["value"].toString("off"), read);
    });
}

} // namespace tilescope
