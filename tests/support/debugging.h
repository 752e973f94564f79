#pragma once

#include "debugger/session/tile_reading.h"
#include "tests/support/support.h"

namespace tilescope::test {

/// A session that keeps all it has said, with ways to wait for it.
class Debugged : public Session {
public:
    Debugged();

    /// These return whether the program has stopped, or ended, rather than done the other.
    [[nodiscard]] bool waitForStop();
    [[nodiscard]] bool waitForEnd();
    /// The innermost Python line of the stop; 0 if it has none.
    int pythonLine() const;

    /// Calls `ask` with an Answer, and waits for it. The error goes to `lastError`.
    template<typename T>
    T answerTo(const std::function<void(const Answer<T>&)>& ask)
    {
        std::optional<T> result;
        ask([&](T value, const QString& error) {
            result = std::move(value);
            lastError = error;
        });
        if (!QTest::qWaitFor([&] { return result.has_value(); }, patience))
            qFatal("The debugger did not answer");
        return *result;
    }
    QString valueOf(const QString& expression);
    std::vector<Variable> locals();
    /// The console's answer.
    QString said(const QString& command);
    std::vector<TileSource> tiles();
    LiveTile tile(const QString& name, int stage = 0);

    QString output;
    QString notices;
    QString lastError;
    std::optional<int> status;
};

/// The matrices a.npy, of 1024 x 128, and b.npy, of 128 x 1024. Small whole numbers keep every product exact.
struct Factors {
    Factors();

    /// Where NumPy has saved the value of an expression in `a` and `b`.
    QString saved(const QString& expression) const;
    std::vector<double> expected(const QString& expression) const;

    QString folder;
};

/// A host program in the place of Python: it reports tests/data/programs/host_kernel.txt as a generated source, and
/// runs it. Its argument is `run`, `spin` (with a child process) or `crash`.
LaunchSettings hostLaunch(const QString& mode = "run");
/// A hybrid run of a script whose line 9 calls, through line 5, a function on lines 5 to 8 of native.cpp beside it.
LaunchSettings extensionLaunch();
/// The number of its process; 0 if there is none.
qint64 debuggerOf(const Session& session);
/// False if none is running.
[[nodiscard]] bool killDebugger(const Session& session);
/// Zombies are not.
bool isAlive(qint64 pid);
/// Whether one began with `value` in its environment.
bool anyProcessHas(const QString& value);

} // namespace tilescope::test
