#include "app/dap/adapter.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/storage.h"
#include "debugger/launch/run_settings.h"

#include <QDir>
#include <QJsonArray>

namespace tilescope {
namespace {

LaunchSettings launchSettings(const QJsonObject& arguments)
{
    LaunchSettings settings{
        arguments["program"].toString(),  toStringList(arguments["args"]),       {},
        arguments["cwd"].toString(),      arguments["pythonPath"].toString(),    arguments["cudaGdbPath"].toString(),
        arguments["debugDir"].toString(), arguments["deviceDebug"].toBool(true), arguments["breakOnLaunch"].toBool(),
        arguments["hybrid"].toBool(),     toStringList(arguments["libraries"])};
    const QJsonObject environment = arguments["env"].toObject();
    for (auto variable = environment.begin(); variable != environment.end(); ++variable)
        settings.environment.insert(variable.key(), variable->toVariant().toString());
    settings.module = arguments["module"].toString();
    settings.isDebugged = !arguments["noDebug"].toBool();
    return settings;
}

LaunchSettings attachSettings(const QJsonObject& arguments)
{
    // An editor's process picker gives it as text.
    return {.script = {},
            .cudaGdb = arguments["cudaGdbPath"].toString(),
            .process = arguments["processId"].toVariant().toLongLong()};
}

bool namesProgram(const QJsonObject& arguments)
{
    return !arguments["program"].toString().isEmpty() || !arguments["module"].toString().isEmpty();
}

} // namespace

Adapter::Adapter()
{
    connect(&m_stream, &MessageStream::received, this, &Adapter::handle);
    connect(&m_stream, &MessageStream::rejected, this,
            [this](const QString& reason) { print("important", reason + '\n'); });
    connect(&m_stream, &MessageStream::closed, this, &Adapter::finished);
    connect(&m_session, &Session::programPrinted, this, [this](const QString& text) { print("stdout", text); });
    connect(&m_session, &Session::debuggerPrinted, this, [this](const QString& text) { print("console", text); });
    connect(&m_session, &Session::noticed, this, [this](const QString& text) { print("important", text + '\n'); });
    connect(&m_session, &Session::codeLoaded, this, &Adapter::announceBreakpoints);
    connect(&m_session, &Session::stopped, this, &Adapter::announceStop);
    connect(&m_session, &Session::focusChanged, this, [this] {
        // A command at the console has moved it. Only a new stop makes a client show another thread.
        if (std::exchange(m_knownThread, -1) != focusedThread())
            announceStop();
    });
    connect(&m_session, &Session::stateChanged, this, [this] {
        if (m_session.state() != Session::State::Stopped) {
            m_references.clear();
            m_rowStarts.clear();
            m_runs.clear();
            m_earlierTiles.insert(std::exchange(m_tiles, {}));
        }
    });
    connect(&m_session, &Session::ended, this, &Adapter::announceEnd);
}

void Adapter::configure(const QJsonObject& arguments, const Respond& respond, const std::function<void()>& then)
{
    LaunchSettings settings = arguments.contains("processId") && !namesProgram(arguments) ? attachSettings(arguments)
                                                                                          : launchSettings(arguments);
    if (!settings.script.isEmpty() && !settings.module.isEmpty())
        return respond({}, tr("The launch configuration has both a \"program\" and a \"module\": take one out"));
    const QString subject =
        settings.process != 0 ? QDir(arguments["cwd"].toString()).absolutePath() : subjectOf(settings);
    const ProjectPtr project = readProject(projectFolderOf(subject), true);
    if (settings.python.isEmpty())
        settings.python = project->python.isEmpty() ? Settings().value("python").toString() : project->python;
    settings.host = resolveHost(namedHost(arguments["on"].toString()), project.get());
    const auto finish = [=, this](QString error) {
        if (error.isEmpty() && settings.process != 0)
            m_settings = settings;
        else if (error.isEmpty())
            error = chooseEngine(arguments, settings, *project);
        error.isEmpty() ? then() : respond({}, error);
    };
    RemoteHost* host = RemoteHost::of(settings.host);
    if (!host)
        return finish({});
    host->forgetFailure();
    host->whenReady(this, finish);
}

QString Adapter::chooseEngine(const QJsonObject& arguments, LaunchSettings settings, const Project& project)
{
    const QString place = arguments["on"].toString();
    const QString target = arguments["target"].toString();
    const QJsonObject destination = arguments["stopAt"].toObject();
    const bool needsSimulator = !target.isEmpty() || !destination.isEmpty();
    if (place == "gpu" && needsSimulator)
        return tr("\"target\" and \"stopAt\" are for the simulator");
    // On a host, a run with no debugger goes where `tilescope run --on` would.
    const bool isChosenForIt = settings.host || (place.isEmpty() && settings.isDebugged);
    if (place == "simulator" || needsSimulator || (isChosenForIt && suitsSimulator(settings))) {
        for (const auto& [line, message] : project.problems)
            return project.file + ':' + QString::number(line) + ": " + message;
        const ParsedTarget parsed = parseTarget(target);
        if (!target.isEmpty() && !parsed.error.isEmpty())
            return parsed.error;
        settings.simulation = {
            target.isEmpty() ? simulatedTarget(subjectOf(settings), project) : parsed.target, {}, destination};
    }
    // Tests must reach the files that have the breakpoints, and not a copy that is installed.
    settings.prefersOwnModules = settings.module == "pytest";
    addProject(settings, project);
    m_settings = settings;
    return {};
}

void Adapter::announceEnd(int status)
{
    m_earlierTiles.clear();
    if (status >= 0)
        notify("exited", {{"exitCode", status}});
    if (!m_isRestarting)
        notify("terminated");
}

void Adapter::send(QJsonObject message)
{
    message["seq"] = ++m_sequence;
    MessageStream::send(message);
}

void Adapter::notify(const QString& event, const QJsonObject& body)
{
    send({{"type", "event"}, {"event", event}, {"body", body}});
}

void Adapter::print(const char* category, const QString& text)
{
    notify("output", {{"category", category}, {"output", text}});
}

void Adapter::handle(const QJsonObject& request)
{
    static const QHash<QString, Handler> handlers{{"initialize", &Adapter::initialize},
                                                  {"launch", &Adapter::launch},
                                                  {"restart", &Adapter::restart},
                                                  {"attach", &Adapter::attach},
                                                  {"setFunctionBreakpoints", &Adapter::setFunctionBreakpoints},
                                                  {"configurationDone", &Adapter::configurationDone},
                                                  {"setBreakpoints", &Adapter::setBreakpoints},
                                                  {"dataBreakpointInfo", &Adapter::dataBreakpointInfo},
                                                  {"setDataBreakpoints", &Adapter::setDataBreakpoints},
                                                  {"threads", &Adapter::threads},
                                                  {"stackTrace", &Adapter::stackTrace},
                                                  {"scopes", &Adapter::scopes},
                                                  {"variables", &Adapter::variables},
                                                  {"evaluate", &Adapter::evaluate},
                                                  {"disassemble", &Adapter::disassemble},
                                                  {"readMemory", &Adapter::readMemory}};
    const QString command = request["command"].toString();
    const Respond respond = [this, command, sequence = request["seq"].toInt()](const QJsonObject& body,
                                                                               const QString& error) {
        QJsonObject response{
            {"type", "response"}, {"request_seq", sequence}, {"command", command}, {"success", error.isEmpty()}};
        response[error.isEmpty() ? "body" : "message"] = error.isEmpty() ? QJsonValue(body) : QJsonValue(error);
        send(response);
    };
    if (const Handler handler = handlers.value(command))
        (this->*handler)(request["arguments"].toObject(), respond);
    else if (request["type"] != "response")
        control(command, request["arguments"].toObject(), respond);
}

void Adapter::initialize(const QJsonObject& arguments, const Respond& respond)
{
    m_firstLine = arguments["linesStartAt1"].toBool(true) ? 1 : 0;
    QJsonObject capabilities;
    for (const char* name : {"ConfigurationDoneRequest", "ConditionalBreakpoints", "FunctionBreakpoints",
                             "EvaluateForHovers", "RestartRequest", "TerminateRequest", "DisassembleRequest",
                             "ReadMemoryRequest", "SteppingGranularity", "StepBack", "DataBreakpoints"})
        capabilities["supports" + QString(name)] = true;
    respond(capabilities, {});
    notify("initialized");
}

void Adapter::launch(const QJsonObject& arguments, const Respond& respond)
{
    if (!namesProgram(arguments))
        return respond({}, tr("The launch configuration needs a \"program\", the script or executable to run, or a "
                              "\"module\" such as pytest"));
    startWith(arguments, respond);
}

void Adapter::attach(const QJsonObject& arguments, const Respond& respond)
{
    if (attachSettings(arguments).process <= 0)
        return respond({}, tr("The configuration needs a \"processId\": the number of the process to attach to"));
    QJsonObject own = arguments;
    own["program"] = own["module"] = QJsonValue();
    startWith(own, respond);
}

void Adapter::startWith(const QJsonObject& arguments, const Respond& respond)
{
    configure(arguments, respond, [this, respond] {
        m_launchResponse = respond;
        startIfReady();
    });
}

void Adapter::restart(const QJsonObject& arguments, const Respond& respond)
{
    const auto startAgain = [this, respond] {
        m_isRestarting = true;
        respond({}, start());
        m_isRestarting = false;
    };
    const QJsonObject latest = arguments["arguments"].toObject();
    if (namesProgram(latest))
        return configure(latest, respond, startAgain);
    if (m_settings && latest.contains("processId"))
        m_settings->process = attachSettings(latest).process;
    m_settings ? startAgain() : respond({}, tr("Nothing has been launched yet"));
}

void Adapter::setFunctionBreakpoints(const QJsonObject& arguments, const Respond& respond)
{
    QStringList names;
    QStringList conditions;
    QJsonArray described;
    for (const QJsonValue breakpoint : arguments["breakpoints"].toArray()) {
        names.append(breakpoint["name"].toString());
        conditions.append(breakpoint["condition"].toString());
        described.append(QJsonObject{{"id", ++m_lastId}, {"verified", true}});
    }
    m_session.setFunctionBreakpoints(names, conditions);
    respond({{"breakpoints", described}}, {});
}

void Adapter::configurationDone(const QJsonObject& /*arguments*/, const Respond& respond)
{
    m_isConfigured = true;
    respond({}, {});
    startIfReady();
}

void Adapter::startIfReady()
{
    if (m_isConfigured && m_launchResponse)
        std::exchange(m_launchResponse, {})({}, start());
}

QString Adapter::start()
{
    m_plainRun.reset();
    const bool canReplay = m_settings->isDebugged && m_settings->simulation;
    notify("capabilities",
           {{"capabilities", QJsonObject{{"supportsStepBack", canReplay}, {"supportsDataBreakpoints", canReplay}}}});
    if (m_settings->isDebugged)
        return m_session.start(*m_settings);
    m_session.end();
    m_plainRun = std::make_unique<Run>();
    connect(m_plainRun.get(), &Run::printed, this, [this](const QString& text) { print("stdout", text); });
    connect(m_plainRun.get(), &Run::ended, this, [this](int status) {
        if (m_settings->simulation)
            print("console", m_plainRun->report().toText([](const QString& path) { return path; }));
        announceEnd(status);
    });
    return m_plainRun->start(*m_settings);
}

QJsonObject Adapter::describe(const QString& file, const Breakpoint& breakpoint, int id) const
{
    const QString problem = m_session.problemWith(file, breakpoint);
    QJsonObject json{{"id", id}, {"verified", problem.isEmpty()}, {"line", breakpoint.line - 1 + m_firstLine}};
    if (!problem.isEmpty())
        json["message"] = problem;
    return json;
}

void Adapter::setBreakpoints(const QJsonObject& arguments, const Respond& respond)
{
    const QString file = arguments["source"]["path"].toString();
    if (file.isEmpty())
        return respond({}, tr("A breakpoint's source needs a path"));
    const std::vector<Breakpoint> wanted = readEach(arguments["breakpoints"], [this](const QJsonValue& value) {
        return parseBreakpoint(value["line"].toInt() + 1 - m_firstLine, value["condition"].toString());
    });
    const int firstId = m_firstIds[file] = m_lastId + 1;
    m_lastId += static_cast<int>(wanted.size());
    m_session.setBreakpoints(file, wanted, [=, this] {
        QJsonArray described;
        for (int id = firstId; const Breakpoint& breakpoint : wanted)
            described.append(describe(file, breakpoint, id++));
        respond({{"breakpoints", described}}, {});
    });
}

void Adapter::announceBreakpoints()
{
    for (const auto& [file, breakpoints] : m_session.breakpoints().asKeyValueRange()) {
        for (int id = m_firstIds[file]; const Breakpoint& breakpoint : breakpoints)
            notify("breakpoint", {{"reason", "changed"}, {"breakpoint", describe(file, breakpoint, id++)}});
    }
}

void Adapter::announceStop()
{
    // In the order of Stop::Reason.
    static const QStringList reasons{"breakpoint", "entry",     "step",           "pause",
                                     "exception",  "exception", "data breakpoint"};
    const Stop& stop = m_session.stop();
    QJsonObject body{
        {"reason", reasons[static_cast<int>(stop.reason)]}, {"threadId", focusedThread()}, {"allThreadsStopped", true}};
    if (!stop.description.isEmpty()) {
        body["description"] = stop.description;
        body["text"] = stop.description;
    }
    m_runs.clear();
    notify("stopped", body);
}

void Adapter::control(const QString& command, const QJsonObject& arguments, const Respond& respond)
{
    static const QHash<QString, Step> steps{{"next", Step::PythonLine},
                                            {"stepIn", Step::SourceLine},
                                            {"stepOut", Step::Out},
                                            {"stepBack", Step::PythonLine}};
    const bool isStep = steps.contains(command);
    const bool isBackwards = command == "stepBack" || command == "reverseContinue";
    if (command == "disconnect") {
        m_plainRun.reset();
        m_session.end();
        respond({}, {});
        emit finished();
    } else if (command == "terminate") {
        respond({}, {});
        m_plainRun ? m_plainRun->stop() : m_session.terminate();
    } else if (command == "pause") {
        respond({}, {});
        m_session.pause();
    } else if (command == "setExceptionBreakpoints") {
        respond({}, {});
    } else if (command != "continue" && !isStep && !isBackwards) {
        respond({}, tr("Tilescope has no request '%1'").arg(command));
    } else if (isBackwards && !m_session.replay()) {
        respond({}, tr("Going backwards needs a stop on the simulator"));
    } else {
        withThread(isStep ? arguments["threadId"].toInt() : 0, respond, [=, this] {
            respond({{"allThreadsContinued", true}}, {});
            const Step step = arguments["granularity"] == "instruction" ? Step::Instruction : steps[command];
            if (isStep)
                isBackwards ? m_session.stepBack(step) : m_session.step(step);
            else
                isBackwards ? m_session.reverse() : m_session.resume();
        });
    }
}

} // namespace tilescope
