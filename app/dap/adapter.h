#pragma once

#include "analysis/project/project.h"
#include "app/protocol/message_stream.h"
#include "debugger/launch/run.h"
#include "debugger/session/tile_reading.h"

namespace tilescope {

/// The Debug Adapter Protocol over a Session. docs/debugging.md lists its options.
/// adapter.cpp runs the program, adapter_state.cpp shows it, and adapter_tiles.cpp has its tiles.
class Adapter : public QObject {
    Q_OBJECT

public:
    Adapter();

signals:
    void finished();

private:
    /// Sends the response: its body, or else an error.
    using Respond = std::function<void(const QJsonObject& body, const QString& error)>;
    using Handler = void (Adapter::*)(const QJsonObject& arguments, const Respond& respond);
    /// Answers a `variables` request for what a reference stands for.
    using Expander = std::function<void(const Respond& respond)>;

    void handle(const QJsonObject& request);
    void send(QJsonObject message);
    void notify(const QString& event, const QJsonObject& body = {});
    void print(const char* category, const QString& text);
    void announceStop();
    void announceBreakpoints();
    QJsonObject describe(const QString& file, const Breakpoint& breakpoint, int id) const;
    /// Reads the settings, for which a host must say what it has. If they are wrong it responds, in place of `then`.
    void configure(const QJsonObject& arguments, const Respond& respond, const std::function<void()>& then);
    /// Returns what is wrong with them.
    QString chooseEngine(const QJsonObject& arguments, LaunchSettings settings, const Project& project);
    void startWith(const QJsonObject& arguments, const Respond& respond);
    void startIfReady();
    /// Ends any earlier run. Returns why, if it cannot start.
    QString start();
    void announceEnd(int status);

    void initialize(const QJsonObject& arguments, const Respond& respond);
    void launch(const QJsonObject& arguments, const Respond& respond);
    void restart(const QJsonObject& arguments, const Respond& respond);
    void attach(const QJsonObject& arguments, const Respond& respond);
    void setFunctionBreakpoints(const QJsonObject& arguments, const Respond& respond);
    void configurationDone(const QJsonObject& arguments, const Respond& respond);
    void setBreakpoints(const QJsonObject& arguments, const Respond& respond);
    void control(const QString& command, const QJsonObject& arguments, const Respond& respond);

    // adapter_state.cpp
    void threads(const QJsonObject& arguments, const Respond& respond);
    void stackTrace(const QJsonObject& arguments, const Respond& respond);
    void scopes(const QJsonObject& arguments, const Respond& respond);
    void variables(const QJsonObject& arguments, const Respond& respond);
    void evaluate(const QJsonObject& arguments, const Respond& respond);
    void disassemble(const QJsonObject& arguments, const Respond& respond);
    void readMemory(const QJsonObject& arguments, const Respond& respond);
    int focusedThread() const;
    /// Moves the focus to that warp, unless it is in it already.
    void withThread(int thread, const Respond& respond, const std::function<void()>& then);
    void selectFrame(int frame);
    void withFrame(int frame, const Respond& respond, const std::function<void()>& then);
    int reference(Expander expander);
    QJsonObject describe(const Variable& variable);
    Answer<std::vector<Variable>> listing(const Respond& respond);
    static QJsonObject leaf(const QString& name, const QString& value, int reference = 0)
    {
        return {{"name", name}, {"value", value}, {"variablesReference", reference}};
    }
    QJsonObject sourceOf(const QString& path) const;

    // adapter_tiles.cpp
    void listSources(const Respond& respond);
    void listTile(const TileSource& source, const Respond& respond);
    void dataBreakpointInfo(const QJsonObject& arguments, const Respond& respond);
    void setDataBreakpoints(const QJsonObject& arguments, const Respond& respond);

    MessageStream m_stream;
    Session m_session;
    std::unique_ptr<Run> m_plainRun; ///< In the session's place, with `noDebug`.
    int m_sequence = 0;
    int m_firstLine = 1; ///< As the client counts.
    std::optional<LaunchSettings> m_settings;
    Respond m_launchResponse;
    bool m_isConfigured = false;
    bool m_isRestarting = false;
    int m_knownThread = 0;          ///< The focus that the client was last told of, or has asked for.
    QHash<QString, int> m_firstIds; ///< By file, the id of its first breakpoint.
    int m_lastId = 0;
    std::vector<Expander> m_references; ///< They last until the program runs.
    QHash<int, QString> m_rowStarts;    ///< By a row's reference, what its elements' names lack to be expressions.
    std::vector<ThreadRun> m_runs;
    QHash<QString, LiveTile> m_earlierTiles;
    QHash<QString, LiveTile> m_tiles;
};

} // namespace tilescope
