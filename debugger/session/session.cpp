#include "debugger/session/session.h"

#include "analysis/runtime/storage/storage.h"
#include "debugger/debugpy/debugpy_engine.h"
#include "debugger/gdb/gdb_engine.h"
#include "debugger/gdb/gdb_setup.h"
#include "debugger/launch/delivery.h"
#include "debugger/launch/terminal.h"
#include "debugger/session/commands.h"
#include "debugger/simulated/simulator_engine.h"

#include <QDir>
#include <QPointer>

namespace tilescope {

Session::~Session()
{
    blockSignals(true);
    end();
}

QString Session::start(const LaunchSettings& settings)
{
    end();
    if (settings.simulation && settings.isHybrid)
        return tr("A hybrid run needs gdb, so it cannot be on the simulator.");
    m_settings = settings;
    m_traps.beginRun(settings.breaksOnLaunch, settings.isHybrid);
    m_reports = std::make_unique<QTemporaryDir>(QDir::tempPath() + "/tilescope-XXXXXX");
    if (!m_reports->isValid())
        return tr("Cannot make a temporary folder: %1").arg(m_reports->errorString());
    if (settings.host) {
        deliver();
    } else {
        auto terminal = std::make_unique<Terminal>(this);
        const PreparedLaunch launch = prepareLaunch(settings, m_reports->path(), false, terminal->path());
        if (!launch.error.isEmpty())
            return launch.error;
        startEngine(launch, terminal.release());
    }
    return {};
}

void Session::deliver()
{
    LaunchOrder order{m_reports->path(), false, m_reports->filePath("terminal")};
    if (!m_settings.simulation)
        order.ownFolders.append(QFileInfo(installGdbScript().path).path());
    m_delivery = std::make_unique<QObject>();
    deliverLaunch(m_settings, order, m_delivery.get(), [this](const PreparedLaunch& launch) {
        m_sourceFolder = launch.cargo.outputs.value(0);
        if (launch.error.isEmpty())
            return startEngine(launch, new Terminal(*launch.host, launch.terminal, this));
        emit noticed(launch.error);
        finish(-1);
    });
    emit started();
    setState(State::Running);
}

void Session::startEngine(const PreparedLaunch& launch, Terminal* terminal)
{
    m_terminal = terminal;
    connect(m_terminal, &Terminal::printed, this, &Session::programPrinted);
    m_runner = m_settings.simulation ? adopt(new SimulatorEngine(m_settings, m_traps, this))
                                     : adopt(new GdbEngine(m_settings, launch, m_traps, this));
    resolveShim(launch, m_runner, [this, runner = QPointer(m_runner)](const PreparedLaunch& resolved) {
        whenFilesAreRead([=, this] {
            if (runner && runner == m_runner)
                begin(resolved);
        });
    });
    if (m_state == State::Idle)
        emit started();
    setState(State::Running);
    for (const QString& notice : launch.notices)
        emit noticed(notice);
}

void Session::begin(const PreparedLaunch& launch)
{
    if (!m_settings.isHybrid || !launch.runsPython)
        return m_runner->start(launch);
    m_python = adopt(new DebugpyEngine(m_traps, this));
    connect(m_python, &Engine::ready, this, [this, launch] { m_runner->start(launch); });
    m_python->start(launch);
}

Engine* Session::adopt(Engine* engine)
{
    connect(engine, &Engine::codeLoaded, this, [this] {
        if (m_settings.host)
            keepSource(*codes().back());
        emit codeLoaded();
    });
    connect(engine, &Engine::printed, this, &Session::debuggerPrinted);
    connect(engine, &Engine::noticed, this, &Session::noticed);
    connect(engine, &Engine::progressed, this, &Session::progressed);
    connect(engine, &Engine::reported, this, &Session::reported);
    connect(engine, &Engine::ended, this, &Session::finish);
    connect(engine, &Engine::focusChanged, this, [this] {
        copyStop();
        emit focusChanged();
    });
    connect(engine, &Engine::running, this, [this] {
        if (isStoppedInPython())
            return;
        setState(State::Running);
        if (m_isPythonWaiting)
            show(m_python);
    });
    connect(engine, &Engine::stopping, this,
            [this] { setState(State::Running); }); // it may have been stopped in Python
    connect(engine, &Engine::stopped, this, [this, engine] {
        m_isPythonWaiting = m_isPythonWaiting || engine == m_python;
        if (engine == m_runner || m_state != State::Stopped)
            show(engine);
    });
    return engine;
}

// The launcher has saved it on the host, and an editor needs it here.
void Session::keepSource(const DeviceCode& code)
{
    if (QFileInfo(code.file()).path() != m_sourceFolder || !code.file().endsWith(".cu"))
        return;
    if (const QString error = storeFile(code.file(), code.listing().text + '\n'); !error.isEmpty())
        emit noticed(error);
}

void Session::show(Engine* engine)
{
    setState(State::Running);
    m_shown = engine;
    ++m_stop.number;
    copyStop();
    m_terminal->drain();
    setState(State::Stopped);
    emit stopped();
}

void Session::copyStop()
{
    const int number = m_stop.number;
    m_stop = m_shown->stop();
    m_stop.number = number;
}

QString Session::scriptPath() const
{
    const QString subject = subjectOf(m_settings);
    return QFileInfo(subject).isDir() ? QString() : subject;
}

void Session::whenFilesAreRead(const std::function<void()>& then)
{
    QStringList files = breakpoints().keys() << scriptPath();
    for (const Location& frame : m_stop.focus ? m_stop.place.own : Site())
        files.append(frame.file);
    files.removeDuplicates();
    files.removeIf([this](const QString& file) { return file.isEmpty() || m_traps.hasOwnLines(file); });
    if (files.isEmpty())
        return then();

    m_afterReading.push_back(then);
    const auto read = [files](const std::stop_token&) {
        std::map<QString, OwnLines> found;
        for (const QString& file : files)
            found[file] = findOwnLines(file);
        return found;
    };
    m_reading.start(read, [this](const std::map<QString, OwnLines>& found) {
        for (const auto& [file, lines] : found)
            m_traps.addOwnLines(file, lines, file == scriptPath());
        for (const auto& waiting : std::exchange(m_afterReading, {}))
            waiting();
    });
}

void Session::end()
{
    if (m_runner || m_delivery)
        finish(-1);
}

void Session::terminate()
{
    if (m_runner && m_runner->terminate())
        resume();
    else
        end();
}

void Session::finish(int status)
{
    m_state = m_state == State::Stopped ? State::Running : m_state; // there will be no engine to read from
    for (Engine* engine : {std::exchange(m_runner, nullptr), std::exchange(m_python, nullptr)}) {
        if (engine) {
            engine->disconnect(this);
            engine->end();
            engine->deleteLater();
        }
    }
    if (m_terminal) {
        m_terminal->drain();
        m_terminal->disconnect(this);
        std::exchange(m_terminal, nullptr)->deleteLater();
    }
    m_delivery.reset();
    m_reports.reset();
    m_shown = nullptr;
    m_isPythonWaiting = false;
    setState(State::Idle);
    emit ended(status);
}

void Session::setState(State state)
{
    if (std::exchange(m_state, state) != state)
        emit stateChanged();
}

void Session::leaveStop(const std::function<void(Engine&)>& how)
{
    if (m_state != State::Stopped)
        return;
    m_isPythonWaiting = m_isPythonWaiting && m_shown != m_python;
    setState(State::Running);
    whenFilesAreRead([this, how, engine = QPointer(m_shown)] {
        if (engine && engine == m_shown)
            how(*engine);
    });
}

void Session::resume()
{
    leaveStop(&Engine::resume);
}

void Session::step(Step step)
{
    leaveStop([step](Engine& engine) { engine.step(step); });
}

void Session::stepBack(Step step)
{
    if (replay())
        leaveStop([step](Engine& engine) { engine.replay()->stepBack(step); });
}

void Session::reverse()
{
    if (replay())
        leaveStop([](Engine& engine) { engine.replay()->reverse(); });
}

void Session::goToWriter(const ElementPlace& element)
{
    if (replay())
        leaveStop([element](Engine& engine) { engine.replay()->goToWriter(element); });
}

void Session::pause()
{
    if (m_state == State::Running && m_runner)
        m_runner->pause();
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
    m_shown->setFocus(focus, finished);
}

void Session::selectFrame(size_t index)
{
    const size_t frames = replay() ? m_stop.place.own.size() : m_stop.stack.size();
    if (m_state != State::Stopped || index >= frames || index == m_stop.selectedFrame)
        return;
    m_shown->selectFrame(index);
    copyStop();
    emit frameChanged();
}

void Session::console(const QString& command, const Answer<QString>& answer)
{
    if (!m_runner)
        return answer({}, tr("Nothing is being debugged"));
    if (m_runner->replay())
        return runCommand(*this, command, answer);
    (m_state == State::Stopped ? m_shown : m_runner)->console(command, answer);
}

bool Session::isCommand(const QString& text) const
{
    if (m_runner && m_runner->replay())
        return isSimulatorCommand(text);
    return m_runner && (m_state == State::Stopped ? m_shown : m_runner)->isCommand(text);
}

void Session::setBreakpoints(const QString& file, const std::vector<Breakpoint>& breakpoints,
                             const std::function<void()>& done)
{
    m_traps.setBreakpoints(file, breakpoints);
    whenFilesAreRead([this, file, done] {
        for (Engine* engine : {m_python, m_runner}) {
            if (engine)
                engine->updateTraps(file);
        }
        if (done)
            done();
    });
}

void Session::setFunctionBreakpoints(const QStringList& functions, const QStringList& conditions)
{
    m_traps.setFunctionBreakpoints(functions, conditions);
    if (m_runner)
        m_runner->updateTraps({});
}

} // namespace tilescope
