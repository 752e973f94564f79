#pragma once

#include "analysis/runtime/jobs/task.h"
#include "debugger/engine/engine.h"

#include <QTemporaryDir>

namespace tilescope {

class Terminal;

/// One debugged program, for the window and the adapter alike. One engine runs it; in a hybrid run a second has its
/// host Python, and the stop that is shown is that of either.
class Session : public QObject {
    Q_OBJECT

public:
    enum class State { Idle, Running, Stopped };

    using QObject::QObject;
    ~Session() override;

    /// Ends any earlier run. Returns why, if it cannot start. What goes wrong with a host is noticed later, and ends
    /// it.
    QString start(const LaunchSettings& settings);
    /// Asks the program to end, by SIGTERM, and lets it run to do so.
    void terminate();
    QString restart() { return start(LaunchSettings(m_settings)); }
    /// Leaves no process behind but one that was attached to.
    void end();
    void resume();
    void pause();
    void step(Step step);
    // These do nothing unless there is a `replay`.
    void stepBack(Step step);
    void reverse();
    void goToWriter(const ElementPlace& element);
    /// `done` gets the error, if there is one; with no `done`, `noticed` does. Otherwise `focusChanged` is emitted.
    void setFocus(const Focus& focus, const std::function<void(const QString&)>& done = {});
    /// Whose variables are read, by its index in the stop's stack.
    void selectFrame(size_t index);
    /// A command of the stop's engine; while the program runs, of the one that runs it. The answer is what it printed.
    /// The simulator's are in commands.h.
    void console(const QString& command, const Answer<QString>& answer);
    /// Whether the text can only be meant for `console`.
    bool isCommand(const QString& text) const;
    void type(const QString& input) const;

    /// They last from one run to the next. `done` is called once `problemWith` knows the file.
    void setBreakpoints(const QString& file, const std::vector<Breakpoint>& breakpoints,
                        const std::function<void()>& done = {});
    /// By the names of C++ functions, with the condition of each.
    void setFunctionBreakpoints(const QStringList& functions, const QStringList& conditions = {});
    const Breakpoints& breakpoints() const { return m_traps.breakpoints(); }
    /// Empty if it is in place.
    QString problemWith(const QString& file, const Breakpoint& breakpoint) const
    {
        return m_traps.problemWith(file, breakpoint);
    }

    State state() const { return m_state; }
    /// The latest, with the present focus.
    const Stop& stop() const { return m_stop; }
    const std::vector<DeviceCodePtr>& codes() const { return m_traps.codes(); }
    const LaunchSettings& settings() const { return m_settings; }
    bool isStoppedInPython() const { return m_state == State::Stopped && m_shown == m_python; }
    /// Unless the program is stopped, it refuses all. It must not be kept.
    Inspector& inspector() { return m_state == State::Stopped ? m_shown->inspector() : m_noInspector; }
    /// Null unless the program is stopped on the simulator. It must not be kept.
    Replay* replay() const { return m_state == State::Stopped ? m_shown->replay() : nullptr; }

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
    // As the engine's.
    void progressed(const QString& text);
    void reported(const tilescope::RunReport& report);
    /// With the program's exit status, or -1 if it did not get to exit.
    void ended(int status);

private:
    Engine* adopt(Engine* engine);
    void deliver();
    void startEngine(const PreparedLaunch& launch, Terminal* terminal);
    void keepSource(const DeviceCode& code);
    void begin(const PreparedLaunch& launch);
    /// Once the traps know the lines of the script, of the files with breakpoints and of those of the stop.
    void whenFilesAreRead(const std::function<void()>& then);
    QString scriptPath() const;
    /// Lets the stop's engine go on in that way.
    void leaveStop(const std::function<void(Engine&)>& how);
    void show(Engine* engine);
    void copyStop();
    void finish(int status);
    void setState(State state);

    LaunchSettings m_settings;
    Traps m_traps;
    State m_state = State::Idle;
    Stop m_stop;
    Inspector m_noInspector{tr("The program is not stopped")};

    Engine* m_runner = nullptr;
    Engine* m_python = nullptr;
    Engine* m_shown = nullptr;      ///< The one whose stop this is.
    bool m_isPythonWaiting = false; ///< Its stop outlasts a native stop of another thread.
    Terminal* m_terminal = nullptr;
    std::unique_ptr<QTemporaryDir> m_reports;
    std::unique_ptr<QObject> m_delivery; ///< Owns the work of bringing the run to a host.
    QString m_sourceFolder;
    Task m_reading;
    std::vector<std::function<void()>> m_afterReading;
};

} // namespace tilescope
