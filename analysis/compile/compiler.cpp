#include "analysis/compile/compiler.h"

#include "analysis/workspace/storage.h"

namespace tilescope {

Compiler::Compiler(QObject* parent) : QObject(parent)
{
    limitTime(0);
}

void Compiler::limitTime(int seconds)
{
    const Settings settings;
    ProbePool::Limits limits;
    if (seconds = seconds > 0 ? seconds : settings.value("compile/timeLimit").toInt(); seconds > 0)
        limits.time = std::chrono::seconds(seconds);
    if (const qint64 mebibytes = settings.value("compile/memoryLimit").toInt(); mebibytes > 0)
        limits.memoryBytes = mebibytes << 20;
    m_pool.setLimits(limits);
}

qint64 Compiler::compile(const Job& job, Listener listener)
{
    auto compiled = std::make_shared<Compiled>();
    auto receive = [request = job.request, compiled, listener = std::move(listener)](const QJsonObject& event) {
        if (event["event"] == "started" || compiled->marks.empty()) {
            *compiled = {};
            compiled->marks = request.marks;
        }
        const bool isFinal = event["event"] == "done";
        if (applyEvent(request, event, *compiled) || isFinal)
            listener(std::make_shared<const Compiled>(*compiled), isFinal);
    };
    return m_pool.submit(job.python, job.request.toJson(job.lastStage), std::move(receive), job.isUrgent);
}

void Compiler::cancel(qint64 ticket)
{
    if (ticket != 0)
        m_pool.cancel(ticket);
}

} // namespace tilescope
