#pragma once

#include "debugger/breakpoints.h"
#include "debugger/gdb.h"
#include "debugger/launch.h"
#include "debugger/own_lines.h"

#include <QTemporaryDir>
#include <QTimer>

namespace tilescope {

class PythonDebugger;
class Terminal;

struct Focus {
    BlockIndex block{};
    BlockIndex thread{};

    bool operator==(const Focus&) const = default;
};

/// The MI command that moves the focus.
QString switchTo(const Focus& focus);

/// Where a thread stands, in all three languages.
struct Place {
    DeviceCodePtr code; ///< Null outside the script's own kernels.
    int line = 0;       ///< Of that code, even while the thread is inside a header's function.
    int frame = 0;      ///< The kernel's own.
    QString address{};
    QString function{};
    QString file{}; ///< Of the innermost frame, with its line.
    int fileLine = 0;
    Site own{}; ///< With no `code`: the frames that are in the user's files, the outermost first.

    /// The kernel's statement first, then each macro's. Empty if there is none.
    Site python() const { return code ? code->pythonAt(line) : own; }
};

/// `gemm.py:24, CUDA line 69`, or a function of the host.
QString describePlace(const Place& place);

/// Endless recursion would take gdb minutes to list.
inline constexpr int mostFrames = 10'000;

/// A frame of the host.
struct StackFrame {
    QString function;
    QString file;
    int line = 0;
    bool isPython = false;
    int number = 0; ///< gdb's level, or debugpy's id. A Python frame of a native stop has neither.
    QString address{};
};

struct Stop {
    enum class Reason { Breakpoint, Launch, Step, Pause, Fault, Signal };

    Reason reason = Reason::Pause;
    QString description{};
    std::optional<Focus> focus{}; ///< Absent on the host.
    Place place{};
    std::optional<BlockIndex> blockSize{}; ///< As cuda-gdb has it, for a kernel that no report tells of.
    /// On the host, the innermost first. A native stop of a hybrid run has Python's frames after its own.
    std::vector<StackFrame> stack{};
    size_t selectedFrame = 0;
    std::optional<int> pythonThread{}; ///< Set if it is debugpy that has stopped, while gdb lets the process run.
    int number = 0;                    ///< It counts up each time that the program has run.
};

/// One program under cuda-gdb: session.cpp runs and steps it, session_traps.cpp keeps its breakpoints, and
/// session_python.cpp is debugpy's side of a hybrid run. Inspector reads its state.
class Session : public QObject {
    Q_OBJECT

public:
    enum class State { Idle, Running, Stopped };
    enum class Step { PythonLine, SourceLine, Instruction, Out }; ///< On the host, the first two step over and into.

    explicit Session(QObject* parent = nullptr);
    ~Session() override;

    /// Ends any earlier run. Returns why, if it cannot start.
    QString start(const LaunchSettings& settings);
    /// Asks the program to end, by SIGTERM, and lets it run to do so.
    void terminate();
    QString restart() { return start(LaunchSettings(m_settings)); }
    /// Leaves no process behind but one that was attached to.
    void end();
    void resume();
    void pause();
    void step(Step step);
    /// `done` gets the error, if there is one; with no `done`, `noticed` does. Otherwise `focusChanged` is emitted.
    void setFocus(const Focus& focus, const std::function<void(const QString&)>& done = {});
    /// Whose variables are read, by its index in the stop's stack.
    void selectFrame(size_t index);
    /// After a command at the console, which may have moved it.
    void refreshFocus();
    void type(const QString& input) const;

    /// They last from one run to the next.
    void setBreakpoints(const QString& file, const std::vector<Breakpoint>& breakpoints);
    /// By the names of C++ functions, with the condition of each.
    void setFunctionBreakpoints(const QStringList& functions, const QStringList& conditions = {});
    const Breakpoints& breakpoints() const { return m_breakpoints; }
    /// Empty if it is in place.
    QString problemWith(const QString& file, const Breakpoint& breakpoint) const;

    State state() const { return m_state; }
    /// The latest, with the present focus.
    const Stop& stop() const { return m_stop; }
    const std::vector<DeviceCodePtr>& codes() const { return m_codes; }
    const LaunchSettings& settings() const { return m_settings; }
    /// Null while idle.
    Gdb* gdb() const { return m_gdb; }
    /// Null unless the run is hybrid.
    PythonDebugger* python() const { return m_python; }
    bool isStoppedInPython() const { return m_state == State::Stopped && m_stop.pythonThread; }
    /// `frames` is the reply to `-stack-list-frames`.
    Place placeOf(const mi::Record& frames) const;

signals:
    void started();
    void stateChanged();
    void stopped();
    void focusChanged();
    void frameChanged();
    /// A kernel has been compiled, so breakpoints may have found their places.
    void codeLoaded();
    void programPrinted(const QString& text);
    void debuggerPrinted(const QString& text);
    /// What is missing or has gone wrong, in a sentence.
    void noticed(const QString& text);
    /// With the program's exit status, or -1 if it did not get to exit.
    void ended(int status);

private:
    /// One of gdb's breakpoints.
    struct Trap {
        enum class Purpose { User, Launch, Step };

        QString file; ///< With the line 0, a function.
        int line = 0;
        QString condition;
        Purpose purpose = Purpose::User;

        auto operator<=>(const Trap& other) const
        {
            return std::tuple(file.toStdU16String(), line, condition.toStdU16String(), purpose) <=> std::tuple(
                       other.file.toStdU16String(), other.line, other.condition.toStdU16String(), other.purpose);
        }
        bool operator==(const Trap&) const = default;
    };

    void receive(const mi::Record& event);
    void handleStop(const QJsonObject& event);
    /// `fault` is the event of a device fault, if it is one.
    void announce(Stop stop, const QJsonObject& fault = {});
    bool isStray(const Trap& trap, const QJsonObject& event) const;
    void locate(const std::function<void()>& then);
    /// Before version 14, gdb cannot write vector registers on a processor with AMX, and finds out only after a call.
    void forbidUnsafeCalls(const std::function<void()>& then);
    void readReports();
    /// Makes gdb's breakpoints those that are wanted, and then calls `then`.
    void synchronise(const std::function<void()>& then);
    std::set<Trap> wantedTraps() const;
    const OwnLines& ownLines(const QString& file) const;
    void stepInOwnLines(const QString& condition);
    /// Every block that is left would pass a step's breakpoints, slowly, so they go once its thread has ended.
    void dropStepOfEndedThread(const std::function<void()>& then);
    /// The reply is dropped if that run has ended meanwhile.
    void send(const QString& command, const Gdb::Reply& reply);
    void run(const QString& command);
    void finish(int status);
    void setState(State state);
    /// gdb is running the program, which need not end a stop in Python.
    void showRunning();
    void interruptToPatch();
    void begin(const PreparedLaunch& launch);

    // session_python.cpp
    void startPython(const QString& python, const std::function<void()>& then);
    bool isHostPython(const QString& file, int line) const;
    void sendPythonBreakpoints(const QString& file);
    void handlePythonStop(const QJsonObject& event);
    void showPythonStop();
    void runPython(const QString& command);
    void addPythonStack(const std::function<void()>& then);

    LaunchSettings m_settings;
    Breakpoints m_breakpoints;
    std::set<Trap> m_functionTraps;
    State m_state = State::Idle;
    Stop m_stop;
    std::vector<DeviceCodePtr> m_codes;

    Gdb* m_gdb = nullptr;
    PythonDebugger* m_python = nullptr;
    std::optional<Stop> m_waitingPythonStop; ///< It outlasts a native stop of another thread.
    Terminal* m_terminal = nullptr;
    std::unique_ptr<QTemporaryDir> m_reports;
    qint64 m_pid = 0;
    std::map<Trap, QString> m_installed; ///< With gdb's number for each; empty until it has answered.
    std::set<Trap> m_launchTraps;
    std::set<Trap> m_stepTraps;
    mutable std::map<QString, OwnLines> m_ownLines; ///< By file, as each was when this run first needed it.
    bool m_isOnTheMove = false;                     ///< gdb has the program running, whatever the state that we show.
    bool m_isAttaching = false;
    QTimer m_stepWatch;
    bool m_isTerminating = false;
    bool m_wantsPause = false;
    bool m_hasInterrupted = false;
    bool m_hasCheckedCalls = false;
};

} // namespace tilescope
