#include "debugger/gdb/gdb_engine.h"

#include "debugger/gdb/frames.h"
#include "debugger/gdb/gdb_setup.h"

#include <QFileInfo>
#include <csignal>

namespace tilescope {

GdbEngine::GdbEngine(const LaunchSettings& settings, const PreparedLaunch& launch, Traps& traps, QObject* parent)
    : Engine(parent),
      m_settings(settings),
      m_host(*launch.host),
      m_reports(launch.reports),
      m_traps(traps),
      m_gdb(launch, settings.process != 0),
      m_inspector(m_gdb, traps, m_stop, m_isStopped)
{
    m_gdb.setParent(this);
    m_stepWatch.setSingleShot(true);
    m_stepWatch.setInterval(std::chrono::seconds(2));
    connect(&m_stepWatch, &QTimer::timeout, this, [this] {
        if (m_traps.isStepping())
            interrupt();
    });
    connect(&m_gdb, &Gdb::said, this, [this](const QString& text) {
        // PyTorch probes for a context several times as it starts, and cuda-gdb takes each for a mistake.
        if (!text.contains("No CUDA context is current") && !text.contains("from cuCtxGetDevice"))
            emit printed(text);
    });
    connect(&m_gdb, &Gdb::received, this, &GdbEngine::receive);
    connect(&m_gdb, &Gdb::died, this, &GdbEngine::giveUp);

    m_gdb.send("-gdb-set mi-async on");
    for (const QString& command : commonGdbSettings(settings)
                                      + QStringList{"handle SIGWINCH stop print nopass", "set print elements unlimited",
                                                    "set print repeats 0", "set max-value-size unlimited",
                                                    "set print frame-arguments none", "set debuginfod enabled off"})
        m_gdb.console(command);
    m_gdb.console("source " + m_host.placeOf(installGdbScript().path), [this](const mi::Record& reply) {
        if (reply.isError() && !m_hasEnded && m_settings.isHybrid)
            emit noticed(tr("tvm_dump and TVM's variables need a debugger that has Python: %1").arg(reply.error()));
    });
}

void GdbEngine::start(const PreparedLaunch& launch)
{
    if (m_isAttaching = m_settings.process != 0; m_isAttaching) {
        return send("-target-attach " + QString::number(m_settings.process), [this](const mi::Record& reply) {
            if (reply.isError())
                giveUp(reply.error());
        });
    }

    QStringList words;
    std::ranges::transform(launch.arguments, std::back_inserter(words), shellQuoted);
    m_gdb.console("set args " + words.join(' '));
    if (!launch.terminal.isEmpty())
        m_gdb.send("-inferior-tty-set " + (m_settings.host ? mi::quoted(launch.terminal) : launch.terminal));
    send("-file-exec-and-symbols " + mi::quoted(launch.program), [this, launch](const mi::Record& reply) {
        if (reply.isError())
            return giveUp(reply.error());
        // Reading every library's symbols takes a gigabyte, and a breakpoint fires only in those that are read.
        if (m_settings.isHybrid && launch.runsPython)
            m_gdb.console("catch load " + libraryPattern(m_settings));
        synchronise([this] { run("-exec-run"); });
    });
}

void GdbEngine::end()
{
    m_hasEnded = true;
    m_isStopped = m_isOnTheMove = false;
    m_gdb.disconnect(this);
    // With a terminal of its own the program leads a process group, which holds whatever it has started.
    m_host.killGroup(m_pid);
    if (m_isAlive)
        m_host.signal(m_pid, SIGKILL);
}

bool GdbEngine::terminate()
{
    m_host.signal(m_pid, SIGTERM);
    return m_isTerminating = m_pid > 0;
}

void GdbEngine::giveUp(const QString& reason)
{
    emit noticed(reason);
    emit ended(-1);
}

void GdbEngine::send(const QString& command, const Gdb::Reply& reply)
{
    m_gdb.send(command, [this, reply](const mi::Record& record) {
        if (!m_hasEnded)
            reply(record);
    });
}

void GdbEngine::run(const QString& command)
{
    m_isStopped = false;
    send(command, [this, command](const mi::Record& reply) {
        if (!reply.isError())
            return;
        if (command == "-exec-run")
            return giveUp(reply.error());
        emit noticed(reply.error());
        announce(m_stop);
    });
}

void GdbEngine::resume()
{
    m_isStopped = false;
    synchronise([this] { run("-exec-continue"); });
}

void GdbEngine::pause()
{
    m_wantsPause = true;
    interrupt();
}

void GdbEngine::interrupt()
{
    if (m_isOnTheMove && !std::exchange(m_hasInterrupted, true))
        m_gdb.send("-exec-interrupt");
}

void GdbEngine::step(Step step)
{
    if (m_traps.beginStep(m_stop, step))
        return resume();
    // In the order of Step.
    static const QStringList commands{"-exec-next", "-exec-step", "-exec-step-instruction", "-exec-finish"};
    run(commands[static_cast<int>(step)]);
}

/// Code cannot be patched while it runs. A stopped program gets its breakpoints when it resumes.
void GdbEngine::updateTraps(const QString& file)
{
    if (file.isEmpty() || m_traps.mayBeNative(file))
        interrupt();
}

void GdbEngine::synchronise(const std::function<void()>& then)
{
    const std::set<Trap> wanted = m_traps.native();
    std::erase_if(m_installed, [&](const auto& entry) {
        if (!wanted.contains(entry.first) && !entry.second.isEmpty())
            m_gdb.send("-break-delete " + entry.second);
        return !wanted.contains(entry.first);
    });
    for (const Trap& trap : wanted) {
        if (!m_installed.emplace(trap, QString()).second)
            continue;
        const QString condition = trap.condition.isEmpty() ? QString() : "-c " + mi::quoted(trap.condition) + ' ';
        const QString place = trap.line == 0 ? "--function " + mi::quoted(trap.file)
                                             : "--source " + mi::quoted(m_host.there(trap.file)) + " --line "
                                                   + QString::number(trap.line);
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

void GdbEngine::setFocus(const Focus& focus, const std::function<void(const QString&)>& done)
{
    // It is answered even if the run ends first.
    m_gdb.send(switchTo(focus), [=, this](const mi::Record& reply) {
        if (reply.isError() || !m_isStopped)
            return done(tr("Thread %1 of block %2 is not on the GPU now")
                            .arg(formatIndex(focus.thread), formatIndex(focus.block)));
        m_stop.focus = focus;
        locate([=, this] {
            emit focusChanged();
            done({});
        });
    });
}

void GdbEngine::selectFrame(size_t index)
{
    Engine::selectFrame(index);
    if (!m_stop.stack[index].isPython)
        m_gdb.send("-stack-select-frame " + QString::number(m_stop.place.frame = m_stop.stack[index].number));
}

void GdbEngine::console(const QString& command, const Answer<QString>& answer)
{
    m_gdb.console(command, [this, answer](const mi::Record& reply) {
        // The command may have moved the focus.
        if (m_isStopped)
            send("-cuda-focus-query block thread", [this](const mi::Record& now) {
                if (const auto focus = focusIn(now.fields); focus && focus != m_stop.focus)
                    setFocus(*focus, [](const QString&) {});
            });
        answer(reply.isError() ? QString() : reply.text, reply.error());
    });
}

bool GdbEngine::isCommand(const QString& text) const
{
    return isTvmCommand(text);
}

} // namespace tilescope
