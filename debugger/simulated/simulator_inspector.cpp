#include "debugger/simulated/simulator_inspector.h"

#include "analysis/base/data_file.h"
#include "analysis/ide/run_findings.h"

#include <QJsonArray>

namespace tilescope {
namespace {

QByteArray bytesIn(const QJsonValue& json)
{
    return QByteArray::fromBase64(json.toString().toLatin1());
}

Interval intervalIn(const QJsonValue& json)
{
    return {json[0].toInteger(), json[1].toInteger()};
}

Variable variableIn(const QJsonValue& json)
{
    return {json["name"].toString(), json["value"].toString(), json["type"].toString(),
            readEach(json["children"], variableIn)};
}

QJsonArray threadsToJson(const std::vector<ThreadFrame>& threads)
{
    QJsonArray array;
    for (const ThreadFrame& each : threads)
        array.append(numbersToJson(each.thread));
    return array;
}

} // namespace

template<typename T, typename Read>
void SimulatorInspector::ask(const char* command, QJsonObject fields, const Answer<T>& answer, Read read)
{
    fields["frame"] = static_cast<int>(m_stop.selectedFrame);
    m_link.ask(command, fields, [=](const QJsonValue& value, const QString& error) {
        answer(error.isEmpty() ? read(value) : T(), error);
    });
}

template<typename T, typename Read>
void SimulatorInspector::askList(const char* command, const QJsonObject& fields, const Answer<T>& answer, Read readItem)
{
    ask(command, fields, answer, [readItem](const QJsonValue& list) {
        T items;
        for (const QJsonValue item : list.toArray())
            items.push_back(readItem(item));
        return items;
    });
}

void SimulatorInspector::kernels(const Answer<std::vector<KernelInfo>>& answer)
{
    ask("kernel", {}, answer, [](const QJsonValue& json) {
        return std::vector{KernelInfo{json["name"].toString(), indexFromJson(json["grid"]),
                                      indexFromJson(json["block"]), readEach(json["resident"], intervalIn)}};
    });
}

void SimulatorInspector::threadsOfBlock(const Answer<std::vector<ThreadRun>>& answer)
{
    askList("threads", {}, answer, [this](const QJsonValue& json) {
        return ThreadRun{intervalIn(json["threads"]), placeFromJson(json["place"], m_traps.codes()),
                         json["wait"].isObject() ? describeWait(simulation::findingIn(json["wait"].toObject()))
                                                 : QString()};
    });
}

void SimulatorInspector::locals(const Answer<Variables>& answer)
{
    askList("locals", {}, answer, variableIn);
}

void SimulatorInspector::evaluate(const QString& expression, const Answer<Variable>& answer)
{
    ask("evaluate", {{"expression", expression}}, answer, variableIn);
}

void SimulatorInspector::registers(const Answer<Variables>& answer)
{
    askList("registers", {}, answer, variableIn);
}

void SimulatorInspector::disassemble(const QString& address, int before, int after,
                                     const Answer<std::vector<Instruction>>& answer)
{
    askList("disassemble", {{"address", address}, {"before", before}, {"after", after}}, answer,
            [](const QJsonValue& json) {
                return Instruction{json["address"].toString(), json["text"].toString(), json["line"].toInt()};
            });
}

void SimulatorInspector::memory(AddressSpace space, const QString& address, qint64 bytes,
                                const Answer<QByteArray>& answer)
{
    static const QStringList spaces{"global", "shared", "local", "generic"};
    if (bytes <= 0 || bytes > mostBytesRead)
        return answer({}, tr("Between 1 and %1 bytes can be read at once").arg(mostBytesRead));
    ask("memory", {{"space", spaces[static_cast<int>(space)]}, {"address", address}, {"bytes", bytes}}, answer,
        bytesIn);
}

void SimulatorInspector::localArrays(const QString& name, qint64 bytes, const std::vector<ThreadFrame>& threads,
                                     const Answer<QByteArrayList>& answer)
{
    askList("arrays", {{"name", name}, {"bytes", bytes}, {"threads", threadsToJson(threads)}}, answer, bytesIn);
}

void SimulatorInspector::marks(qint64 first, qint64 words, const std::vector<ThreadFrame>& threads,
                               const Answer<QByteArrayList>& answer)
{
    askList("marks", {{"first", first}, {"words", words}, {"threads", threadsToJson(threads)}}, answer, bytesIn);
}

void SimulatorInspector::tensors(const Answer<std::vector<TensorInfo>>& answer)
{
    askList("tensors", {}, answer, [](const QJsonValue& json) {
        return TensorInfo{json["name"].toString(), json["dtype"].toString(), simulation::numbersIn(json["shape"])};
    });
}

void SimulatorInspector::tensor(const QString& name, const Element& origin, const std::vector<qint64>& sizes,
                                const Answer<QByteArray>& answer)
{
    ask("tensor", {{"name", name}, {"origin", numbersToJson(origin)}, {"shape", numbersToJson(sizes)}}, answer,
        bytesIn);
}

} // namespace tilescope
