#include "debugger/python_debugger.h"

#include <QJsonDocument>

#include <csignal>
#include <sys/prctl.h>

namespace tilescope {

PythonDebugger::PythonDebugger(const QString& python, const QString& folder, QObject* parent)
    : QObject(parent), m_process(this)
{
    m_process.setWorkingDirectory(folder);
    m_process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
    connect(&m_process, &QProcess::readyReadStandardOutput, this, [this] {
        m_buffer.append(m_process.readAllStandardOutput());
        while (const auto message = m_buffer.take())
            receive(message->object);
    });
    const auto ended = [this, python] {
        const QString said = QString::fromUtf8(m_process.readAllStandardError()).trimmed().section('\n', -1);
        if (!m_isReady)
            emit failed(tr("Breakpoints in host Python need debugpy: %1 -m pip install debugpy. %2")
                            .arg(python, said)
                            .trimmed());
    };
    connect(&m_process, &QProcess::finished, this, ended);
    connect(&m_process, &QProcess::errorOccurred, this, ended, Qt::QueuedConnection);
    m_process.start(python, {"-m", "debugpy.adapter"});

    request("initialize", {{"adapterID", "tilescope"}, {"pathFormat", "path"}, {"supportsVariableType", true}});
    // The compiler's own Python is as much of interest as the script.
    const QJsonObject grouping{{"special", "hide"}, {"function", "hide"}, {"class", "inline"}};
    request("attach", {{"listen", QJsonObject{{"host", "127.0.0.1"}, {"port", 0}}},
                       {"justMyCode", false},
                       {"subProcess", false},
                       {"redirectOutput", false},
                       {"variablePresentation", grouping}});
}

PythonDebugger::~PythonDebugger()
{
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished();
}

void PythonDebugger::request(const QString& command, const QJsonObject& arguments, const Reply& reply)
{
    m_replies.insert(++m_lastNumber, reply);
    const QJsonObject message{
        {"seq", m_lastNumber}, {"type", "request"}, {"command", command}, {"arguments", arguments}};
    if (m_process.state() != QProcess::NotRunning)
        m_process.write(framed(QJsonDocument(message).toJson(QJsonDocument::Compact)));
}

void PythonDebugger::receive(const QJsonObject& message)
{
    const QJsonObject body = message["body"].toObject();
    if (const Reply reply = m_replies.take(message["request_seq"].toInt())) {
        reply(body,
              message["success"].toBool() ? QString() : message["message"].toString(tr("debugpy refused")).trimmed());
    } else if (message["event"] == "debugpyWaitingForServer") {
        emit listening(body["port"].toInt());
    } else if (message["event"] == "initialized") {
        m_isReady = true;
        emit connected();
    } else if (message["event"] == "stopped") {
        emit stopped(body);
    }
}

} // namespace tilescope
