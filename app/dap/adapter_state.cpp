#include "app/dap/adapter.h"
#include "debugger/session/commands.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope {
namespace {

/// A client's threads are the host, or else the warps of the focused block.
constexpr int hostThread = 1;
constexpr int firstWarp = 100;
constexpr int framesOfAThread = 2 * mostFrames;

const ThreadRun* firstRunOf(const std::vector<ThreadRun>& runs, int thread)
{
    const qint64 first = qint64{thread - firstWarp} * lanesPerWarp;
    const auto found = std::ranges::find_if(runs, [first](const ThreadRun& run) {
        return run.threads.high >= first && run.threads.low < first + lanesPerWarp;
    });
    return found == runs.end() ? nullptr : &*found;
}

/// `shared:0x400` or `local:&acc`; a plain address is generic.
std::pair<AddressSpace, QString> splitAddress(const QString& text)
{
    const qsizetype space = QStringList{"global", "shared", "local"}.indexOf(text.section(':', 0, 0));
    return space < 0 ? std::pair{AddressSpace::Generic, text}
                     : std::pair{static_cast<AddressSpace>(space), text.section(':', 1)};
}

} // namespace

int Adapter::focusedThread() const
{
    const Stop& stop = m_session.stop();
    return stop.focus ? firstWarp + static_cast<int>(linearIndex(stop.focus->thread, blockSizeOf(stop)) / lanesPerWarp)
                      : hostThread;
}

void Adapter::withThread(int thread, const Respond& respond, const std::function<void()>& then)
{
    const Stop& stop = m_session.stop();
    if (m_session.state() != Session::State::Stopped)
        return respond({}, tr("The program is not stopped"));
    if (!stop.focus || thread < firstWarp || thread == focusedThread())
        return then();
    const ThreadRun* run = firstRunOf(m_runs, thread);
    const qint64 first = std::max<qint64>(qint64{thread - firstWarp} * lanesPerWarp, run ? run->threads.low : 0);
    m_knownThread = thread;
    m_session.setFocus({stop.focus->block, indexAt(first, blockSizeOf(stop))},
                       [=](const QString& error) { error.isEmpty() ? then() : respond({}, error); });
}

void Adapter::selectFrame(int frame)
{
    if (frame > 0)
        m_session.selectFrame(static_cast<size_t>(frame % framesOfAThread));
}

void Adapter::withFrame(int frame, const Respond& respond, const std::function<void()>& then)
{
    selectFrame(frame);
    withThread(frame / framesOfAThread, respond, then);
}

void Adapter::threads(const QJsonObject& /*arguments*/, const Respond& respond)
{
    const Stop& stop = m_session.stop();
    if (m_session.state() != Session::State::Stopped || !stop.focus)
        return respond({{"threads", QJsonArray{QJsonObject{{"id", hostThread}, {"name", tr("Host")}}}}}, {});
    m_session.inspector().threadsOfBlock([=, this](const std::vector<ThreadRun>& runs, const QString& error) {
        m_runs = runs;
        QJsonArray list;
        for (int thread = firstWarp; !runs.empty() && thread <= firstWarp + runs.back().threads.high / lanesPerWarp;
             ++thread) {
            QString name = tr("Block %1, warp %2").arg(formatIndex(stop.focus->block)).arg(thread - firstWarp);
            if (thread == focusedThread())
                name += tr(", thread %1").arg(formatIndex(stop.focus->thread));
            if (const ThreadRun* run = firstRunOf(runs, thread))
                list.append(
                    QJsonObject{{"id", thread}, {"name", run->wait.isEmpty() ? name : name + ": " + run->wait}});
        }
        respond({{"threads", list}}, error);
    });
}

QJsonObject Adapter::sourceOf(const QString& path) const
{
    return {{"name", QFileInfo(path).fileName()}, {"path", path}};
}

void Adapter::stackTrace(const QJsonObject& arguments, const Respond& respond)
{
    if (m_session.state() != Session::State::Stopped)
        return respond({}, tr("The program is not stopped"));
    const int thread = arguments["threadId"].toInt();
    const ThreadRun* run = thread == focusedThread() ? nullptr : firstRunOf(m_runs, thread);
    const Place& place = run ? run->place : m_session.stop().place;
    QJsonArray frames;
    const auto add = [&](const QString& name, const QString& file, int line, const QString& address) {
        QJsonObject frame{{"id", thread * framesOfAThread + static_cast<int>(frames.size())},
                          {"name", name},
                          {"line", line - 1 + m_firstLine},
                          {"column", m_firstLine}};
        if (!address.isEmpty())
            frame["instructionPointerReference"] = address;
        if (!file.isEmpty())
            frame["source"] = sourceOf(file);
        frames.append(frame);
    };
    for (const StackFrame& frame : m_session.stop().stack) {
        add(frame.isPython && !m_session.isStoppedInPython() ? tr("%1 (Python)").arg(frame.function) : frame.function,
            frame.file, frame.line, frame.address);
    }
    const auto answer = [&] {
        const qsizetype levels = arguments["levels"].toInt();
        const QVariantList part = frames.toVariantList().mid(arguments["startFrame"].toInt(), levels > 0 ? levels : -1);
        respond({{"stackFrames", QJsonArray::fromVariantList(part)}, {"totalFrames", frames.size()}}, {});
    };
    if (!frames.isEmpty())
        return answer();
    const CompiledLaunch* launch = place.code ? place.code->launchAt(place.line) : nullptr;
    const QString kernel = launch ? launch->symbol : place.function;
    const Site python = place.python();
    for (size_t depth = python.size(); depth-- > 0;)
        add(!place.code  ? (depth + 1 == python.size() ? place.function : tr("caller"))
            : depth == 0 ? kernel
                         : tr("macro"),
            python[depth].file, python[depth].line, place.address);
    if (place.code)
        add(tr("%1 (CUDA)").arg(kernel), place.code->file(), place.line, place.address);
    else if (python.empty())
        add(place.function, place.file, place.fileLine, place.address);
    answer();
}

int Adapter::reference(Expander expander)
{
    m_references.push_back(std::move(expander));
    return static_cast<int>(m_references.size());
}

QJsonObject Adapter::describe(const Variable& variable)
{
    const auto expand = [this, variable](const Respond& respond) {
        if (variable.handle.isEmpty())
            listing(respond)(variable.children, {});
        else
            m_session.inspector().children(variable.handle, listing(respond));
    };
    QJsonObject json = leaf(variable.name, variable.value,
                            variable.children.empty() && variable.handle.isEmpty() ? 0 : reference(expand));
    json["type"] = variable.type;
    static const QRegularExpression pointer(R"(^0x[0-9a-f]+)");
    if (const auto match = pointer.match(variable.value); match.hasMatch() && variable.type.contains('*'))
        json["memoryReference"] = match.captured();
    return json;
}

Answer<std::vector<Variable>> Adapter::listing(const Respond& respond)
{
    return [this, respond](const std::vector<Variable>& found, const QString& error) {
        QJsonArray list;
        for (const Variable& variable : found)
            list.append(describe(variable));
        respond({{"variables", list}}, error);
    };
}

void Adapter::scopes(const QJsonObject& arguments, const Respond& respond)
{
    const int frame = arguments["frameId"].toInt();
    const auto scope = [&](const QString& name, bool isExpensive, const Expander& expand) {
        const auto focused = [=, this](const Respond& answer) { withFrame(frame, answer, [=] { expand(answer); }); };
        return QJsonObject{{"name", name}, {"expensive", isExpensive}, {"variablesReference", reference(focused)}};
    };
    QJsonArray all{
        scope(tr("Locals"), false, [this](const Respond& answer) { m_session.inspector().locals(listing(answer)); })};
    if (m_session.stop().stack.empty())
        all.append(scope(tr("Tiles"), false, [this](const Respond& answer) { listSources(answer); }));
    if (!m_session.isStoppedInPython())
        all.append(scope(tr("Registers"), true,
                         [this](const Respond& answer) { m_session.inspector().registers(listing(answer)); }));
    respond({{"scopes", all}}, {});
}

void Adapter::variables(const QJsonObject& arguments, const Respond& respond)
{
    const int number = arguments["variablesReference"].toInt();
    if (number < 1 || number > std::ssize(m_references))
        return respond({}, tr("That variable is from an earlier stop"));
    const Expander expand = m_references[number - 1]; // a copy, as it may add references
    expand(respond);
}

void Adapter::evaluate(const QJsonObject& arguments, const Respond& respond)
{
    const QString expression = arguments["expression"].toString().trimmed();
    static const QRegularExpression prefix(R"(^(?:`|-exec |(?=cuda |info )))");
    const auto match = prefix.match(expression);
    const int frame = arguments["frameId"].toInt();
    if (arguments["context"] == "repl" && (match.hasMatch() || m_session.isCommand(expression))) {
        selectFrame(frame); // a command needs no stop, and leaves the focus where it is
        return m_session.console(expression.mid(match.capturedLength()),
                                 [respond](const QString& text, const QString& error) {
                                     respond({{"result", text.trimmed()}, {"variablesReference", 0}}, error);
                                 });
    }
    withFrame(frame, respond, [=, this] {
        evaluateAtStop(m_session, expression, [=, this](const Variable& variable, const QString& error) {
            QJsonObject body = describe(variable);
            body["result"] = body.take("value");
            body.remove("name");
            respond(body, error);
        });
    });
}

void Adapter::disassemble(const QJsonObject& arguments, const Respond& respond)
{
    constexpr int mostInstructions = 4096;
    const quint64 base = arguments["memoryReference"].toString().toULongLong(nullptr, 0)
                         + static_cast<quint64>(arguments["offset"].toInteger());
    const int first = std::clamp(arguments["instructionOffset"].toInt(), -mostInstructions, mostInstructions);
    const int count = std::clamp(arguments["instructionCount"].toInt(), 0, mostInstructions);
    const DeviceCodePtr code = m_session.stop().place.code;
    m_session.inspector().disassemble(
        QString::number(base), std::max(-first, 0), std::max(first + count, 1),
        [=, this](const std::vector<Instruction>& found, const QString& error) {
            const qint64 origin =
                std::ranges::find_if(
                    found, [base](const Instruction& each) { return each.address.toULongLong(nullptr, 0) >= base; })
                - found.begin();
            // The protocol wants exactly as many as were asked for, readable or not.
            QJsonArray list;
            for (qint64 index = origin + first; index < origin + first + count; ++index) {
                if (index < 0 || index >= std::ssize(found)) {
                    list.append(QJsonObject{
                        {"address", "0x" + QString::number(base + static_cast<quint64>(16 * (index - origin)), 16)},
                        {"instruction", "??"},
                        {"presentationHint", "invalid"}});
                    continue;
                }
                QJsonObject json{{"address", found[index].address}, {"instruction", found[index].text}};
                if (const Site python = code ? code->pythonAt(found[index].line) : Site(); !python.empty()) {
                    json["location"] = sourceOf(python.back().file);
                    json["line"] = python.back().line - 1 + m_firstLine;
                }
                list.append(json);
            }
            respond({{"instructions", list}}, error);
        });
}

void Adapter::readMemory(const QJsonObject& arguments, const Respond& respond)
{
    const auto [space, text] = splitAddress(arguments["memoryReference"].toString());
    const qint64 offset = arguments["offset"].toInteger();
    bool isNumber = false;
    const quint64 number = text.toULongLong(&isNumber, 0) + static_cast<quint64>(offset);
    const QString address = isNumber      ? "0x" + QString::number(number, 16)
                            : offset == 0 ? text
                                          : QStringLiteral("(char*)(%1) + %2").arg(text).arg(offset);
    if (arguments["count"].toInteger() == 0)
        return respond({{"address", address}}, {});
    m_session.inspector().memory(space, address, arguments["count"].toInteger(),
                                 [=](const QByteArray& bytes, const QString& error) {
                                     respond({{"address", isNumber ? address : QString::number(offset)},
                                              {"data", QString::fromLatin1(bytes.toBase64())}},
                                             error);
                                 });
}

} // namespace tilescope
