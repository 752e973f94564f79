#pragma once

#include "analysis/ide/run_report.h"
#include "debugger/engine/replay.h"
#include "debugger/engine/traps.h"
#include "debugger/launch/launch.h"

#include <QObject>

namespace tilescope {

/// Runs a program, or a part of one, for a session: it stops at the session's traps, steps, and reads. No signal
/// comes from inside its constructor or after `end`.
class Engine : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    virtual void start(const PreparedLaunch& launch) = 0;
    /// Leaves no process behind but one that was attached to.
    virtual void end() = 0;
    /// Asks the program to end when it next runs. Returns false if there is none to ask.
    virtual bool terminate() { return false; }
    virtual void resume() = 0;
    virtual void pause() {}
    virtual void step(Step step) = 0;
    /// The traps of that file have changed; with no file, those of functions. The program may be running.
    virtual void updateTraps(const QString& file) = 0;

    /// `done` gets the error. If there is none, `focusChanged` has come first.
    virtual void setFocus(const Focus& /*focus*/, const std::function<void(const QString&)>& done)
    {
        done(tr("The program is not stopped in a kernel"));
    }
    /// By its index in the stop's stack.
    virtual void selectFrame(size_t index) { m_stop.selectedFrame = index; }
    /// A command in the engine's own language. The answer is what it printed.
    virtual void console(const QString& /*command*/, const Answer<QString>& answer) { answer({}, {}); }
    /// Whether the text can only be such a command, and no expression.
    virtual bool isCommand(const QString& /*text*/) const { return false; }

    virtual Inspector& inspector() = 0;
    virtual Replay* replay() { return nullptr; }
    /// Its latest.
    const Stop& stop() const { return m_stop; }

signals:
    /// The program may be started: this engine is there to meet it.
    void ready();
    /// It runs, whoever has asked for that.
    void running();
    /// It has halted, and `stopped` follows once it is known where.
    void stopping();
    void stopped();
    void focusChanged();
    /// It has added a compiled kernel to the traps.
    void codeLoaded();
    void printed(const QString& text);
    void noticed(const QString& text);
    /// How far a long launch has got; empty once it is over.
    void progressed(const QString& text);
    /// The simulator's findings so far, or the final ones.
    void reported(const tilescope::RunReport& report);
    /// With the program's exit status, or -1 if it did not get to exit.
    void ended(int status);

protected:
    /// From the launcher's report: a generated source, or a table of marks.
    void learnOfCompile(const QJsonObject& report, Traps& traps);

    Stop m_stop;
};

} // namespace tilescope
