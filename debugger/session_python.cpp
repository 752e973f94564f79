#include "analysis/runtime/storage/save_file.h"
#include "debugger/python_debugger.h"
#include "debugger/session.h"
#include "debugger/terminal.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope {
namespace {

constexpr size_t mostPythonFrames = 60;

/// All that lies below the script is the launcher and runpy.
void dropLauncher(std::vector<StackFrame>& frames)
{
    static const QRegularExpression entry(R"(/launcher-\w+/launch\.py$)");
    const auto isOurs = [](const StackFrame& frame) {
        return frame.file.contains("/_tilescope_probe/") || frame.file.endsWith("runpy.py")
               || frame.file.endsWith("runpy>") || frame.file.contains(entry);
    };
    std::erase_if(frames, isOurs);
    frames.resize(std::min(frames.size(), mostPythonFrames));
}

/// What faulthandler prints, with its escapes for all that is not ASCII.
std::vector<StackFrame> readTraceback(const QString& text)
{
    static const QRegularExpression line(R"re(^  File "(.*)", line (\d+) in (.*)$)re",
                                         QRegularExpression::MultilineOption);
    static const QRegularExpression escape(R"(\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8})))");
    const auto plain = [](QString name) {
        for (auto match = escape.match(name); match.hasMatch(); match = escape.match(name, match.capturedStart() + 1)) {
            const char32_t code = match.captured(match.lastCapturedIndex()).toUInt(nullptr, 16);
            name.replace(match.capturedStart(), match.capturedLength(), QString::fromUcs4(&code, 1));
        }
        return name;
    };
    std::vector<StackFrame> frames;
    for (const QRegularExpressionMatch& match : line.globalMatch(text))
        frames.push_back({plain(match.captured(3)), plain(match.captured(1)), match.captured(2).toInt(), true});
    dropLauncher(frames);
    return frames;
}

} // namespace

void Session::startPython(const QString& python, const std::function<void()>& then)
{
    m_python = new PythonDebugger(python, m_reports->path(), this);
    connect(m_python, &PythonDebugger::listening, this, [this, then](int port) {
        if (const QString error = saveFile(m_reports->filePath("debugpy-port"), QByteArray::number(port));
            !error.isEmpty())
            emit noticed(error);
        then();
    });
    connect(m_python, &PythonDebugger::connected, this, [this] {
        for (const QString& file : m_breakpoints.keys())
            sendPythonBreakpoints(file);
        m_python->request("configurationDone", {});
    });
    connect(m_python, &PythonDebugger::stopped, this, &Session::handlePythonStop);
    connect(m_python, &PythonDebugger::failed, this, [this](const QString& reason) {
        emit noticed(reason);
        finish(-1);
    });
}

bool Session::isHostPython(const QString& file, int line) const
{
    return m_settings.isHybrid && !isCppPath(file) && !ownLines(file).traced.contains(line);
}

void Session::sendPythonBreakpoints(const QString& file)
{
    if (!m_python || !m_python->isReady() || isCppPath(file))
        return;
    QJsonArray wanted;
    for (const Breakpoint& breakpoint : m_breakpoints.value(file)) {
        QJsonObject json{{"line", breakpoint.line}};
        if (!breakpoint.condition.isEmpty())
            json["condition"] = breakpoint.condition;
        if (isHostPython(file, breakpoint.line))
            wanted.append(json);
    }
    m_python->request("setBreakpoints", {{"source", QJsonObject{{"path", file}}}, {"breakpoints", wanted}});
}

void Session::handlePythonStop(const QJsonObject& event)
{
    const int thread = event["threadId"].toInt();
    m_python->request("stackTrace", {{"threadId", thread}},
                      [=, this, python = m_python](const QJsonObject& body, const QString&) {
                          if (python != m_python)
                              return;
                          Stop stop{event["reason"] == "breakpoint" ? Stop::Reason::Breakpoint : Stop::Reason::Step};
                          stop.pythonThread = thread;
                          for (const QJsonValue frame : body["stackFrames"].toArray())
                              stop.stack.push_back({frame["name"].toString(), frame["source"]["path"].toString(),
                                                    frame["line"].toInt(), true, frame["id"].toInt()});
                          dropLauncher(stop.stack);
                          if (stop.stack.empty()) // a step has left the script
                              return m_python->request("continue", {{"threadId", thread}});
                          stop.place.function = stop.stack.front().function;
                          stop.place.own = {{stop.stack.front().file, stop.stack.front().line}};
                          m_waitingPythonStop = stop;
                          if (m_state != State::Stopped)
                              showPythonStop();
                      });
}

void Session::showPythonStop()
{
    const int number = m_stop.number + 1;
    m_stop = *m_waitingPythonStop;
    m_stop.number = number;
    m_terminal->drain();
    setState(State::Stopped);
    emit stopped();
}

void Session::runPython(const QString& command)
{
    m_waitingPythonStop.reset();
    setState(State::Running);
    m_python->request(command, {{"threadId", *m_stop.pythonThread}});
}

void Session::addPythonStack(const std::function<void()>& then)
{
    // debugpy is stopped along with the rest, so the interpreter is asked in the way that needs no lock.
    QFile number(m_reports->filePath("stack-descriptor"));
    if (!m_python || !number.open(QIODevice::ReadOnly) || !QFile::resize(m_reports->filePath("stack"), 0))
        return then();
    const QString call = QStringLiteral("%1 ? ((int(*)(int, void*))_Py_DumpTraceback)(%2, %1) : 0")
                             .arg("((void*(*)())PyGILState_GetThisThreadState)()")
                             .arg(number.readAll().toInt());
    const auto read = [this, then](const mi::Record&) {
        if (QFile file(m_reports->filePath("stack")); file.open(QIODevice::ReadOnly))
            std::ranges::move(readTraceback(QString::fromLatin1(file.readAll())), std::back_inserter(m_stop.stack));
        then();
    };
    send("-gdb-show scheduler-locking", [=, this](const mi::Record& before) {
        // Not `with`, because cuda-gdb refuses the setting, and the call is then made with the other threads running.
        m_gdb->console("set scheduler-locking on");
        m_gdb->console("with unwindonsignal on -- with language c -- output " + call);
        send("-gdb-set scheduler-locking " + before.fields["value"].toString("off"), read);
    });
}

} // namespace tilescope
