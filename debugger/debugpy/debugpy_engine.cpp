#include "debugger/debugpy/debugpy_engine.h"

#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/save_file.h"
#include "analysis/syntax/source_file.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

Variable fromPython(const QString& name, const QJsonValue& json)
{
    const int reference = json["variablesReference"].toInt();
    return {name,
            json["value"].toString(json["result"].toString()),
            json["type"].toString(),
            {},
            reference > 0 ? QString::number(reference) : QString()};
}

} // namespace

DebugpyEngine::DebugpyEngine(const Traps& traps, QObject* parent)
    : Engine(parent), Inspector(tr("The program is stopped in Python, which has none of these")), m_traps(traps)
{
}

void DebugpyEngine::start(const PreparedLaunch& launch)
{
    m_reports = launch.reports;
    // That folder holds nothing that Python could import.
    m_host = launch.host;
    ProcessSpec spec{launch.program, {"-m", "debugpy.adapter"}, m_host->placeOf(m_reports)};
    spec.remote.isVerbatim = true; // its messages say how long they are
    m_adapter = std::make_unique<Process>(*m_host, spec, this);
    connect(m_adapter.get(), &Process::printed, this, [this] {
        m_buffer.append(m_adapter->output().readAll());
        for (std::optional<MessageBuffer::Message> message; m_adapter && (message = m_buffer.take());)
            receive(QJsonDocument::fromJson(m_host->here(QJsonDocument(message->object).toJson())).object());
    });
    connect(m_adapter.get(), &Process::ended, this, [this, python = launch.program](const Exit& exit) {
        if (m_isConnected)
            return;
        const QString said = QString::fromUtf8(m_adapter->takeErrors()).trimmed().section('\n', -1);
        emit noticed(exit.way == Exit::Way::Lost
                         ? exit.error
                         : tr("Breakpoints in host Python need debugpy: %1 -m pip install debugpy. %2")
                               .arg(python, said)
                               .trimmed());
        emit ended(-1);
    });

    request("initialize", {{"adapterID", "tilescope"}, {"pathFormat", "path"}, {"supportsVariableType", true}});
    // The compiler's own Python is as much of interest as the script.
    const QJsonObject grouping{{"special", "hide"}, {"function", "hide"}, {"class", "inline"}};
    request("attach", {{"listen", QJsonObject{{"host", "127.0.0.1"}, {"port", 0}}},
                       {"justMyCode", false},
                       {"subProcess", false},
                       {"redirectOutput", false},
                       {"variablePresentation", grouping}});
}

void DebugpyEngine::end()
{
    m_adapter.reset();
}

void DebugpyEngine::request(const QString& command, const QJsonObject& arguments, const Answer<QJsonObject>& reply)
{
    m_replies.insert(++m_lastNumber, reply);
    const QJsonObject message{
        {"seq", m_lastNumber}, {"type", "request"}, {"command", command}, {"arguments", arguments}};
    if (m_adapter)
        m_adapter->write(framed(QJsonDocument(message).toJson(QJsonDocument::Compact)));
}

void DebugpyEngine::receive(const QJsonObject& message)
{
    const QJsonObject body = message["body"].toObject();
    if (const auto reply = m_replies.take(message["request_seq"].toInt())) {
        reply(body,
              message["success"].toBool() ? QString() : message["message"].toString(tr("debugpy refused")).trimmed());
    } else if (message["event"] == "debugpyWaitingForServer") {
        if (const QString error = saveFile(m_reports + "/debugpy-port", QByteArray::number(body["port"].toInt()));
            !error.isEmpty())
            emit noticed(error);
        auto* remote = qobject_cast<RemoteHost*>(m_host);
        if (!remote)
            return emit ready();
        remote->send({.temporary = {m_reports}}, this, [this](const QString& error) {
            if (error.isEmpty())
                return emit ready();
            emit noticed(error);
            emit ended(-1);
        });
    } else if (message["event"] == "initialized") {
        m_isConnected = true;
        for (const QString& file : m_traps.breakpoints().keys())
            updateTraps(file);
        request("configurationDone", {});
    } else if (message["event"] == "stopped") {
        handleStop(body);
    }
}

void DebugpyEngine::updateTraps(const QString& file)
{
    if (!m_isConnected || file.isEmpty() || isCppPath(file))
        return;
    QJsonArray wanted;
    for (const Breakpoint& breakpoint : m_traps.inHostPython(file)) {
        QJsonObject json{{"line", breakpoint.line}};
        if (!breakpoint.condition.isEmpty())
            json["condition"] = breakpoint.condition;
        wanted.append(json);
    }
    request("setBreakpoints", {{"source", QJsonObject{{"path", m_host->there(file)}}}, {"breakpoints", wanted}});
}

void DebugpyEngine::handleStop(const QJsonObject& event)
{
    const int thread = event["threadId"].toInt();
    request("stackTrace", {{"threadId", thread}}, [=, this](const QJsonObject& body, const QString&) {
        Stop stop{event["reason"] == "breakpoint" ? Stop::Reason::Breakpoint : Stop::Reason::Step};
        for (const QJsonValue frame : body["stackFrames"].toArray())
            stop.stack.push_back({frame["name"].toString(), frame["source"]["path"].toString(), frame["line"].toInt(),
                                  true, frame["id"].toInt()});
        dropLauncher(stop.stack);
        if (stop.stack.empty()) // a step has left the script
            return request("continue", {{"threadId", thread}});
        stop.place.function = stop.stack.front().function;
        stop.place.own = {{stop.stack.front().file, stop.stack.front().line}};
        m_stop = std::move(stop);
        m_thread = thread;
        emit stopped();
    });
}

void DebugpyEngine::step(Step step)
{
    run(step == Step::PythonLine ? "next" : step == Step::Out ? "stepOut" : "stepIn");
}

void DebugpyEngine::locals(const Answer<Variables>& answer)
{
    request("scopes", {{"frameId", selectedFrame()}}, [this, answer](const QJsonObject& body, const QString& error) {
        if (!error.isEmpty())
            return answer({}, error);
        children(QString::number(body["scopes"][0]["variablesReference"].toInt()), answer);
    });
}

void DebugpyEngine::children(const QString& handle, const Answer<Variables>& answer)
{
    request("variables", {{"variablesReference", handle.toInt()}},
            [answer](const QJsonObject& body, const QString& error) {
                Variables variables;
                for (const QJsonValue variable : body["variables"].toArray())
                    variables.push_back(fromPython(variable["name"].toString(), variable));
                answer(std::move(variables), error);
            });
}

void DebugpyEngine::evaluateIn(const QString& context, const QString& expression, const Answer<Variable>& answer)
{
    request("evaluate", {{"expression", expression}, {"frameId", selectedFrame()}, {"context", context}},
            [=](const QJsonObject& body, const QString& error) {
                answer(fromPython(expression, body), error.section('\n', -1));
            });
}

void DebugpyEngine::console(const QString& command, const Answer<QString>& answer)
{
    evaluateIn("repl", command,
               [answer](const Variable& result, const QString& error) { answer(result.value + '\n', error); });
}

} // namespace tilescope
