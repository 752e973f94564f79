#pragma once

#include "debugger/gdb/mi.h"
#include "debugger/launch/launch.h"

#include <QFile>

#include <functional>
#include <set>

namespace tilescope {

/// Whether it is one of those in commands/, with an argument.
bool isTvmCommand(const QString& command);

/// One gdb or cuda-gdb, spoken to through MI. Commands may be sent without waiting for earlier ones.
class Gdb : public QObject {
    Q_OBJECT

public:
    /// For a result, `text` holds what the command printed on the console.
    using Reply = std::function<void(const mi::Record&)>;

    /// With `detaches`, it gets the time to take its breakpoints out of a process that is to live on.
    Gdb(const PreparedLaunch& launch, bool detaches);

    /// Each reply is called exactly once while this lives; with an error, if gdb ends first.
    void send(const QString& command, Reply reply = {});
    void console(const QString& command, Reply reply = {});

signals:
    void received(const tilescope::mi::Record& event);
    /// What is printed outside any command.
    void said(const QString& text);
    void died(const QString& reason);

private:
    void read();
    void end(const QString& reason);

    Process m_process;
    QFile m_log;
    std::map<int, Reply> m_waiting;
    QString m_printed;
    QString m_lastWords;
    std::set<int> m_unwinding; ///< The tokens of commands whose calls into the program are unwound if they crash.
    int m_lastToken = 0;
    bool m_hasEnded = false;
};

} // namespace tilescope
