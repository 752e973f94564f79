#include "debugger/session.h"

#include "analysis/listing/device_listings.h"
#include "debugger/python_debugger.h"
#include "debugger/terminal.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

#include <csignal>

namespace tilescope {
namespace {

std::optional<Focus> focusIn(const QJsonObject& fields)
{
    const auto block = parseIndex(fields["CudaFocus"]["blockIdx"].toString());
    const auto thread = parseIndex(fields["CudaFocus"]["threadIdx"].toString());
    return block && thread ? std::optional(Focus{*block, *thread}) : std::nullopt;
}

} // namespace

QString switchTo(const Focus& focus)
{
    return QStringLiteral("-cuda-focus-switch block %1 thread %2")
        .arg(formatIndex(focus.block), formatIndex(focus.thread));
}

QString describePlace(const Place& place)
{
    const Site python = place.python();
    if (!place.code && !python.empty())
        return QFileInfo(python.back().file).fileName() + ':' + QString::number(python.back().line);
    if (!place.code)
        return place.function.isEmpty() || place.function == "??" ? place.address : place.function;
    const QString source = Session::tr("CUDA line %1").arg(place.line);
    return python.empty()
               ? source
               : QFileInfo(python.back().file).fileName() + ':' + QString::number(python.back().line) + ", " + source;
}

Session::Session(QObject* parent) : QObject(parent)
{
    m_stepWatch.setSingleShot(true);
    m_stepWatch.setInterval(std::chrono::seconds(2));
    connect(&m_stepWatch, &QTimer::timeout, this, [this] {
        if (!m_stepTraps.empty())
            interruptToPatch();
    });
}

Session::~Session()
{
    blockSignals(true);
    end();
}

QString Session::start(const LaunchSettings& settings)
{
    end();
    m_settings = settings;
    m_codes.clear();
    m_ownLines.clear();
    m_reports = std::make_unique<QTemporaryDir>(QDir::tempPath() + "/tilescope-XXXXXX");
    if (!m_reports->isValid())
        return tr("Cannot make a temporary folder: %1").arg(m_reports->errorString());
    const PreparedLaunch launch = prepareLaunch(settings, m_reports->path(), false);
    if (!launch.error.isEmpty())
        return launch.error;

    m_terminal = new Terminal(this);
    m_gdb = new Gdb(launch.gdb, launch.workingFolder, launch.environment, settings.process != 0, this);
    connect(m_terminal, &Terminal::printed, this, &Session::programPrinted);
    connect(m_gdb, &Gdb::said, this, [this](const QString& text) {
        // PyTorch probes for a context several times as it starts, and cuda-gdb takes each for a mistake.
        if (!text.contains("No CUDA context is current") && !text.contains("from cuCtxGetDevice"))
            emit debuggerPrinted(text);
    });
    connect(m_gdb, &Gdb::received, this, &Session::receive);
    connect(m_gdb, &Gdb::died, this, [this](const QString& reason) {
        emit noticed(reason);
        finish(-1);
    });

    m_gdb->send("-gdb-set mi-async on");
    for (const QString& command : commonGdbSettings(settings)
                                      + QStringList{"handle SIGWINCH stop print nopass", "set print elements unlimited",
                                                    "set print repeats 0", "set max-value-size unlimited",
                                                    "set print frame-arguments none", "set debuginfod enabled off"})
        m_gdb->console(command);
    m_gdb->console("source " + installGdbScript().path, [this](const mi::Record& reply) {
        if (reply.isError() && m_gdb && m_settings.isHybrid)
            emit noticed(tr("tvm_dump and TVM's variables need a debugger that has Python: %1").arg(reply.error()));
    });
    resolveShim(launch, m_gdb, [this, gdb = m_gdb](const PreparedLaunch& resolved) {
        if (gdb == m_gdb)
            begin(resolved);
    });
    const QString script = QFileInfo(settings.script).absoluteFilePath();
    for (const int line : settings.breaksOnLaunch ? ownLines(script).entries : std::set<int>())
        m_launchTraps.insert({script, line, {}, Trap::Purpose::Launch});
    emit started();
    setState(State::Running);
    for (const QString& notice : launch.notices)
        emit noticed(notice);
    return {};
}

void Session::begin(const PreparedLaunch& launch)
{
    const auto orGiveUp = [this](const std::function<void()>& then) {
        return [this, then](const mi::Record& reply) {
            if (!reply.isError())
                return then();
            emit noticed(reply.error());
            finish(-1);
        };
    };
    if (m_isAttaching = m_settings.process != 0; m_isAttaching)
        return send("-target-attach " + QString::number(m_settings.process), orGiveUp([] {}));

    QStringList words;
    std::ranges::transform(launch.arguments, std::back_inserter(words), shellQuoted);
    m_gdb->console("set args " + words.join(' '));
    if (!m_terminal->path().isEmpty())
        m_gdb->send("-inferior-tty-set " + m_terminal->path());
    send("-file-exec-and-symbols " + mi::quoted(launch.program), orGiveUp([this, launch] {
             const auto go = [this] { synchronise([this] { run("-exec-run"); }); };
             if (!m_settings.isHybrid || !launch.runsPython)
                 return go();
             // Reading every library's symbols takes a gigabyte, and a breakpoint fires only in those that are read.
             m_gdb->console("catch load " + libraryPattern(m_settings));
             startPython(launch.program, go);
         }));
}

void Session::end()
{
    if (m_gdb)
        finish(-1);
}

void Session::terminate()
{
    if (m_pid <= 0)
        return end();
    m_isTerminating = true;
    kill(static_cast<pid_t>(m_pid), SIGTERM);
    resume();
}

void Session::finish(int status)
{
    // With a terminal of its own the program leads a process group, which holds whatever it has started.
    if (const auto pid = static_cast<pid_t>(std::exchange(m_pid, 0)); pid > 0) {
        kill(-pid, SIGKILL);
        if (status < 0)
            kill(pid, SIGKILL);
    }
    m_terminal->drain();
    for (QObject* helper : std::initializer_list<QObject*>{
             std::exchange(m_gdb, nullptr), std::exchange(m_terminal, nullptr), std::exchange(m_python, nullptr)}) {
        if (!helper)
            continue;
        helper->disconnect(this);
        helper->deleteLater();
    }
    m_reports.reset();
    m_waitingPythonStop.reset();
    m_installed.clear();
    m_launchTraps.clear();
    m_stepTraps.clear();
    m_isOnTheMove = m_isTerminating = m_wantsPause = m_hasInterrupted = m_hasCheckedCalls = false;
    setState(State::Idle);
    emit ended(status);
}

void Session::setState(State state)
{
    if (std::exchange(m_state, state) != state)
        emit stateChanged();
}

void Session::showRunning()
{
    if (!isStoppedInPython())
        setState(State::Running);
}

void Session::send(const QString& command, const Gdb::Reply& reply)
{
    m_gdb->send(command, [this, gdb = m_gdb, reply](const mi::Record& record) {
        if (gdb == m_gdb)
            reply(record);
    });
}

void Session::run(const QString& command)
{
    showRunning();
    send(command, [this, command](const mi::Record& reply) {
        if (!reply.isError())
            return;
        emit noticed(reply.error());
        if (command == "-exec-run")
            finish(-1);
        else
            announce(m_stop);
    });
}

void Session::resume()
{
    if (isStoppedInPython()) {
        runPython("continue");
    } else if (m_state == State::Stopped) {
        setState(State::Running);
        synchronise([this] { run("-exec-continue"); });
    }
}

void Session::pause()
{
    m_wantsPause = m_state == State::Running;
    if (m_wantsPause && m_isOnTheMove && !std::exchange(m_hasInterrupted, true))
        m_gdb->send("-exec-interrupt");
}

void Session::step(Step step)
{
    if (m_state != State::Stopped)
        return;
    const Place& place = m_stop.place;
    if (isStoppedInPython())
        return runPython(step == Step::PythonLine ? "next" : step == Step::Out ? "stepOut" : "stepIn");
    const bool isInCpp = !place.code && (!m_stop.focus || place.own.empty() || isCppPath(place.own.back().file));
    if (step == Step::Instruction || isInCpp) {
        // In the order of Step.
        static const QStringList commands{"-exec-next", "-exec-step", "-exec-step-instruction", "-exec-finish"};
        return run(commands[static_cast<int>(step)]);
    }
    // gdb's own `next` takes most of a minute over a T.gemm, and then stops in a header.
    const auto& focus = m_stop.focus;
    const QString condition = focus ? conditionOf({0, {}, focus->block, focus->thread}) : QString();
    if (!place.code)
        return stepInOwnLines(condition);
    for (const int line :
         step == Step::SourceLine ? place.code->nextLines(place.line) : place.code->nextStatements(place.line))
        m_stepTraps.insert({place.code->file(), line, condition, Trap::Purpose::Step});
    resume();
}

/// An optimising compiler may put any statement next, so all the others of these files are awaited.
void Session::stepInOwnLines(const QString& condition)
{
    const Site& own = m_stop.place.own;
    for (const Frame& frame : own) {
        for (const int line : ownLines(frame.file).lines) {
            if (std::ranges::count(own, Frame{frame.file, line}) == 0)
                m_stepTraps.insert({frame.file, line, condition, Trap::Purpose::Step});
        }
    }
    resume();
}

void Session::type(const QString& input) const
{
    if (m_terminal)
        m_terminal->type(input);
}

void Session::setFocus(const Focus& focus, const std::function<void(const QString&)>& done)
{
    const auto finished = [this, done](const QString& error) {
        if (done)
            done(error);
        else if (!error.isEmpty())
            emit noticed(error);
    };
    if (m_state != State::Stopped)
        return finished(tr("The program is not stopped"));
    // It is answered even if the run ends first.
    m_gdb->send(switchTo(focus), [=, this](const mi::Record& reply) {
        if (reply.isError() || m_state != State::Stopped)
            return finished(tr("Thread %1 of block %2 is not on the GPU now")
                                .arg(formatIndex(focus.thread), formatIndex(focus.block)));
        m_stop.focus = focus;
        locate([=, this] {
            emit focusChanged();
            finished({});
        });
    });
}

void Session::selectFrame(size_t index)
{
    if (m_state != State::Stopped || index >= m_stop.stack.size()
        || std::exchange(m_stop.selectedFrame, index) == index)
        return;
    if (!m_stop.stack[index].isPython)
        m_gdb->send("-stack-select-frame " + QString::number(m_stop.place.frame = m_stop.stack[index].number));
    emit frameChanged();
}

void Session::refreshFocus()
{
    if (m_state == State::Stopped && !isStoppedInPython())
        send("-cuda-focus-query block thread", [this](const mi::Record& reply) {
            if (const auto focus = focusIn(reply.fields); focus && focus != m_stop.focus)
                setFocus(*focus);
        });
}

void Session::readReports()
{
    for (const QFileInfo& entry :
         QDir(m_reports->path()).entryInfoList({"*.json"}, QDir::Files, QDir::Time | QDir::Reversed)) {
        QFile file(entry.filePath());
        const DeviceCodePtr code = file.open(QIODevice::ReadOnly)
                                       ? DeviceCode::fromReport(QJsonDocument::fromJson(file.readAll()).object())
                                       : nullptr;
        file.remove();
        if (!code) {
            emit noticed(tr("The launcher's report of a compile could not be read, so that kernel has no breakpoints"));
            continue;
        }
        std::erase_if(m_codes, [&code](const DeviceCodePtr& other) { return other->file() == code->file(); });
        m_codes.push_back(code);
        for (const int line : m_settings.breaksOnLaunch ? code->kernelEntries() : std::vector<int>())
            m_launchTraps.insert({code->file(), line, {}, Trap::Purpose::Launch});
        emit codeLoaded();
    }
}

void Session::receive(const mi::Record& event)
{
    if (event.name == "thread-group-started" && m_settings.process == 0) {
        m_pid = event.fields["pid"].toString().toLongLong();
    } else if (event.name == "running") {
        m_isOnTheMove = true;
        if (!m_stepTraps.empty() && m_stop.focus && !m_stepWatch.isActive())
            m_stepWatch.start();
        showRunning();
        if (m_waitingPythonStop && !isStoppedInPython())
            showPythonStop();
        if (m_wantsPause)
            pause();
    } else if (event.name == "stopped") {
        m_isOnTheMove = false;
        handleStop(event.fields);
    } else if (event.isError()) {
        m_isOnTheMove = false;
        emit noticed(event.error());
        announce(m_stop);
    }
}

void Session::handleStop(const QJsonObject& event)
{
    const QString reason = event["reason"].toString();
    const QString signal = event["signal-name"].toString();
    if (reason.startsWith("exited")) {
        if (!signal.isEmpty())
            emit noticed(tr("The program was ended by %1").arg(signal));
        finish(signal.isEmpty() ? event["exit-code"].toString().toInt(nullptr, 8) : -1);
        return;
    }

    const auto hit =
        std::ranges::find(m_installed, event["bkptno"].toString("none"), &decltype(m_installed)::value_type::second);
    const bool isInterrupt = signal == "SIGINT" && std::exchange(m_hasInterrupted, false);
    if (signal == "SIGWINCH")
        readReports();
    if (reason == "solib-event")
        m_gdb->console("sharedlibrary " + libraryPattern(m_settings));
    const auto goOn = [this] { synchronise([this] { run("-exec-continue"); }); };
    if (signal == "SIGWINCH" || reason == "solib-event" || std::exchange(m_isAttaching, false)
        || (hit != m_installed.end() && isStray(hit->first, event)) || (signal == "SIGTERM" && m_isTerminating))
        return goOn();
    if (isInterrupt && !m_wantsPause)
        return dropStepOfEndedThread(goOn);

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
        m_launchTraps.erase({hit->first.file, hit->first.line, {}, Trap::Purpose::Launch});
    announce(stop, stop.reason == Stop::Reason::Fault ? event : QJsonObject());
}

void Session::announce(Stop stop, const QJsonObject& fault)
{
    stop.number = m_stop.number + 1;
    setState(State::Running); // it may have been stopped in Python
    m_stop = std::move(stop);
    m_wantsPause = false;
    m_stepTraps.clear();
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
            m_terminal->drain();
            setState(State::Stopped);
            emit stopped();
        });
    });
}

void Session::locate(const std::function<void()>& then)
{
    send("-stack-list-frames 0 " + QString::number(mostFrames - 1), [this, then](const mi::Record& reply) {
        m_stop.place = placeOf(reply);
        if (m_stop.place.frame > 0)
            m_gdb->send("-stack-select-frame " + QString::number(m_stop.place.frame));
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

void Session::forbidUnsafeCalls(const std::function<void()>& then)
{
    if (std::exchange(m_hasCheckedCalls, true))
        return then();
    const QString flipTwice = "$xmm15.v2_int64[0] ^= 1, $xmm15.v2_int64[0] ^= 1";
    send("-data-evaluate-expression --language c " + mi::quoted(flipTwice), [this, then](const mi::Record& reply) {
        if (reply.isError() && reply.error().contains("extended state")) {
            m_gdb->send("-gdb-set may-call-functions off");
            emit noticed(tr("On this processor, this gdb would damage the program by calling into it, so TVM's dumps, "
                            "Python's frames in C++ and calls in watches are off. Use gdb 14 or later."));
        }
        then();
    });
}

Place Session::placeOf(const mi::Record& frames) const
{
    const QJsonArray stack = frames.fields["stack"].toArray();
    const auto lineOf = [](const QJsonValue& frame) { return frame["line"].toString().toInt(); };
    Place place{nullptr,
                0,
                0,
                stack[0]["addr"].toString(),
                stack[0]["func"].toString(),
                stack[0]["fullname"].toString(),
                lineOf(stack[0])};
    for (qsizetype level = 0; level < stack.size(); ++level) {
        const QFileInfo file(stack[level]["fullname"].toString());
        for (const DeviceCodePtr& code : m_codes) {
            // A function that the source defines for its kernel leads out to the kernel, as a header's does.
            if (file.fileName() == QFileInfo(code->file()).fileName() && lineOf(stack[level]) > 0
                && lineOf(stack[level]) <= std::ssize(code->listing().sites)
                && (!place.code || code->launchAt(lineOf(stack[level])))) {
                place.code = code;
                place.line = lineOf(stack[level]);
                place.frame = static_cast<int>(level);
            }
        }
    }
    for (qsizetype level = stack.size(); !place.code && level-- > 0;) {
        const Frame frame{stack[level]["fullname"].toString(), lineOf(stack[level])};
        if (frame.line > 0 && !isInstalled(frame.file) && QFileInfo(frame.file).isFile()) {
            place.own.push_back(frame);
            place.frame = static_cast<int>(level);
        }
    }
    return place;
}

} // namespace tilescope
