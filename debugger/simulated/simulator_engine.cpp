#include "debugger/simulated/simulator_engine.h"

#include "analysis/runtime/hosts/remote_host.h"

#include <QFileInfo>
#include <QJsonArray>

#include <csignal>

namespace tilescope {
namespace {

const QStringList& purposeNames()
{
    static const QStringList names{"user", "launch", "step"};
    return names;
}

QString stepName(Step step)
{
    return QStringList{"over", "into", "instruction", "out"}[static_cast<int>(step)];
}

QJsonObject elementToJson(const ElementPlace& element)
{
    return {{"kind", QStringList{"memory", "marked", "tensor"}[static_cast<int>(element.kind)]},
            {"dtype", element.dtype},
            {"name", element.name},
            {"offset", element.offset},
            {"thread", element.thread},
            {"variable", element.variable},
            {"index", numbersToJson(element.index)},
            {"label", element.label}};
}

/// For each line that begins a Python statement, those on which a step from it can end.
QJsonObject statementOrder(const DeviceCode& code)
{
    QJsonObject follows;
    for (int line = 1; line <= std::ssize(code.listing().sites); ++line) {
        if (!code.beginsStatement(line))
            continue;
        QJsonArray next;
        std::ranges::copy(code.nextStatements(line), std::back_inserter(next));
        follows[QString::number(line)] = next;
    }
    return follows;
}

} // namespace

SimulatorEngine::SimulatorEngine(const LaunchSettings& settings, Traps& traps, QObject* parent)
    : Engine(parent),
      m_host(hostOf(settings.host)),
      m_traps(traps),
      m_inspector(m_link, traps, m_stop),
      m_record(settings),
      m_breaksOnLaunch(settings.breaksOnLaunch)
{
    connect(&m_link, &SimulatorLink::received, this, &SimulatorEngine::receive);
    connect(&m_link, &SimulatorLink::printed, this, &Engine::printed);
    connect(&m_link, &SimulatorLink::ended, this, &SimulatorEngine::finish);
    m_pauseWatch.setSingleShot(true);
    m_pauseWatch.setInterval(std::chrono::seconds(2));
    m_pauseWatch.callOnTimeout(
        this, [this] { emit noticed(tr("The script is in its own Python, and will stop as its next kernel starts")); });
}

void SimulatorEngine::start(const PreparedLaunch& launch)
{
    m_program = launch.program;
    m_link.start(launch);
    order("traps", {{"breaks_on_launch", m_breaksOnLaunch}});
    if (m_pauseWatch.isActive())
        m_link.tell("pause");
}

void SimulatorEngine::end()
{
    blockSignals(true);
    m_link.end();
}

bool SimulatorEngine::terminate()
{
    m_link.signal(SIGTERM);
    return !m_program.isEmpty();
}

void SimulatorEngine::order(const QString& command, QJsonObject fields)
{
    QJsonArray traps;
    for (const Trap& trap : m_traps.native()) {
        // The simulator sees every launch, and so finds the first statements of other files' kernels too.
        if (trap.purpose == Trap::Purpose::Launch && !m_traps.isGenerated(trap.file))
            continue;
        traps.append(QJsonObject{{"file", m_host.there(trap.file)},
                                 {"line", trap.line},
                                 {"condition", trap.condition},
                                 {"purpose", purposeNames()[static_cast<int>(trap.purpose)]}});
    }
    fields["traps"] = traps;
    m_link.tell(command, fields);
}

void SimulatorEngine::resume()
{
    order("continue");
}

void SimulatorEngine::pause()
{
    m_link.tell("pause");
    m_pauseWatch.start();
}

void SimulatorEngine::step(Step step)
{
    // Only here is it known which lines of a generated source begin a Python statement.
    const bool isByTraps = m_stop.place.code && step != Step::Out && m_traps.beginStep(m_stop, step);
    order("step", {{"step", isByTraps ? "traps" : stepName(step)}});
}

void SimulatorEngine::updateTraps(const QString& /*file*/)
{
    order("traps");
}

void SimulatorEngine::setFocus(const Focus& focus, const std::function<void(const QString&)>& done)
{
    m_link.ask("focus", {{"block", numbersToJson(focus.block)}, {"thread", numbersToJson(focus.thread)}},
               [this, done](const QJsonValue& value, const QString& error) {
                   if (error.isEmpty()) {
                       const Writer now = writerIn(value);
                       // Another block is brought by running the launch again.
                       if (now.focus.block != m_stop.focus->block)
                           m_stop = {.reason = Stop::Reason::Step, .blockSize = m_stop.blockSize};
                       m_stop.selectedFrame = 0;
                       m_stop.focus = now.focus;
                       m_stop.place = now.place;
                       emit focusChanged();
                   }
                   done(error);
               });
}

void SimulatorEngine::stepBack(Step step)
{
    const DeviceCodePtr& code = m_stop.place.code;
    order("step-back", {{"step", stepName(step)},
                        {"follows", code && step == Step::PythonLine ? statementOrder(*code) : QJsonValue()}});
}

void SimulatorEngine::reverse()
{
    order("reverse");
}

void SimulatorEngine::goToWriter(const ElementPlace& element)
{
    order("go-to-writer", {{"element", elementToJson(element)}});
}

void SimulatorEngine::lastWriter(const ElementPlace& element, const Answer<std::optional<Writer>>& answer)
{
    m_link.ask("writer", {{"element", elementToJson(element)}},
               [=, this](const QJsonValue& value, const QString& error) {
                   answer(value.isObject() ? std::optional(writerIn(value)) : std::nullopt, error);
               });
}

void SimulatorEngine::watch(const std::optional<ElementPlace>& element, bool onlyNan, const Answer<bool>& answer)
{
    m_link.ask("watch", {{"element", element ? elementToJson(*element) : QJsonValue()}, {"nan", onlyNan}},
               [answer](const QJsonValue&, const QString& error) { answer(error.isEmpty(), error); });
}

void SimulatorEngine::receive(const QJsonObject& event, const QByteArray& line)
{
    if (event["event"] == "stopped")
        return announce(event);
    if (event["event"] == "found")
        return describeFinding(event);
    if (event["event"] == "unmet")
        return emit noticed(
            tr("A breakpoint names a block or a thread that %1 lacks: its grid is %2, and its blocks are %3")
                .arg(event["symbol"].toString(), formatIndex(indexFromJson(event["grid"])),
                     formatIndex(indexFromJson(event["block"]))));
    if (event["event"] == "compiled") {
        learnOfCompile(event, m_traps);
        return order("reply");
    }
    m_record.read(line);
    emit progressed(m_record.log().running ? describeRunning(*m_record.log().running) : QString());
    if (m_record.isBehind())
        m_record.assemble(std::nullopt, [this] { emit reported(m_record.report()); });
}

void SimulatorEngine::describeFinding(const QJsonObject& event)
{
    m_record.describe(simulation::findingIn(event), [this](const std::vector<RunProblem>& problems) {
        QString text;
        if (!problems.empty()) {
            text = problems.front().code + ": " + problems.front().message;
            for (const RelatedPlace& related : problems.front().related)
                text += QStringLiteral("\n  %1:%2: %3")
                            .arg(QFileInfo(related.location.file).fileName(), QString::number(related.location.line),
                                 related.message);
        }
        m_link.tell("reply", {{"text", text}});
    });
}

Writer SimulatorEngine::writerIn(const QJsonValue& json) const
{
    return {{indexFromJson(json["block"]), indexFromJson(json["thread"])},
            placeFromJson(json["place"], m_traps.codes())};
}

QString SimulatorEngine::describeStop(const QJsonObject& event) const
{
    const QString reason = event["reason"].toString();
    const QString label = event["label"].toString();
    if (reason == "watch") {
        const QString before = event["before"].toString();
        QString text = before.isEmpty() ? tr("%1 is now %2").arg(label, event["now"].toString())
                                        : tr("%1 went from %2 to %3").arg(label, before, event["now"].toString());
        if (event["writer"].isObject())
            text += tr(", by a copy or a product begun at %1").arg(describeWriter(writerIn(event["writer"])));
        return text;
    }
    return reason == "finding"  ? event["text"].toString().section('\n', 0, 0)
           : reason == "issued" ? tr("%1 is being written, and gets its value once that is waited for").arg(label)
           : event["is_again"].toBool() ? tr("Paused in a repeat of the launch, with this block first")
           : reason == "written"        ? tr("%1 has just been written").arg(label)
           : reason == "unwritten"      ? tr("Nothing in this launch wrote %1 before now").arg(label)
           : reason == "start"          ? tr("There is nothing earlier")
           : reason == "last"           ? tr("The thread is about to end")
           : reason == "end"            ? tr("The launch is about to end")
                                        : QString();
}

void SimulatorEngine::announce(const QJsonObject& event)
{
    using enum Stop::Reason;
    static const QHash<QString, Stop::Reason> reasons{
        {"user", Breakpoint}, {"launch", Launch}, {"pause", Pause}, {"finding", Fault}, {"watch", Watch}};
    const Writer here = writerIn(event);
    m_stop = {reasons.value(event["reason"].toString(), Step), describeStop(event), here.focus, here.place,
              indexFromJson(event["block_size"])};
    m_pauseWatch.stop();
    m_traps.endStep();
    // A breakpoint on a kernel's first line stands for its launch too.
    m_traps.pass({event["trap"]["file"].toString(), event["trap"]["line"].toInt(), {}});
    emit stopped();
    if (m_stop.reason == Fault)
        emit noticed(event["text"].toString());
    if (const QString problem = event["problem"].toString(); !problem.isEmpty())
        emit noticed(event.contains("trap") ? tr("The breakpoint's condition has no value: %1").arg(problem) : problem);
}

void SimulatorEngine::finish(const Exit& exit)
{
    if (exit.way != Exit::Way::Returned)
        emit noticed(exit.describe(m_program));
    const int status = exit.way == Exit::Way::Returned ? exit.code : -1;
    m_record.assemble(status, [this, status] {
        emit printed(m_record.report().toText([](const QString& path) { return QFileInfo(path).fileName(); }));
        emit reported(m_record.report());
        emit ended(status);
    });
}

} // namespace tilescope
