#include "debugger/gdb/gdb_inspector.h"

#include "analysis/base/arithmetic.h"
#include "debugger/gdb/frames.h"
#include "debugger/gdb/printed_values.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

constexpr QStringView tvmHandle = u"tvm ";

/// cuda-gdb names each table after its command and its options.
QJsonArray rowsOf(const mi::Record& reply)
{
    return reply.fields.isEmpty() ? QJsonArray() : reply.fields.begin()->toObject()["body"].toArray();
}

BlockIndex indexIn(const QJsonValue& text)
{
    return parseIndex(text.toString()).value_or(BlockIndex());
}

} // namespace

template<typename T>
void GdbInspector::ask(const QString& command, const Answer<T>& answer, const Gdb::Reply& read)
{
    if (!m_isStopped)
        return refuse(answer);
    m_gdb.send(command, [=](const mi::Record& reply) {
        if (reply.isError())
            answer({}, reply.error());
        else
            read(reply);
    });
}

void GdbInspector::kernels(const Answer<std::vector<KernelInfo>>& answer)
{
    if (!m_stop.focus)
        return answer({}, {});
    ask("-cuda-info-kernels", answer, [this, answer](const mi::Record& kernels) {
        ask("-cuda-info-blocks", answer, [kernels, answer](const mi::Record& blocks) {
            std::vector<KernelInfo> result;
            for (const QJsonValue row : rowsOf(kernels)) {
                KernelInfo kernel{row["invocation"].toString().section('(', 0, 0), indexIn(row["gridDim"]),
                                  indexIn(row["blockDim"])};
                for (const QJsonValue run : rowsOf(blocks)) {
                    if (run["kernel"] == row["kernel"])
                        kernel.resident.push_back({linearIndex(indexIn(run["from"]), kernel.grid),
                                                   linearIndex(indexIn(run["to"]), kernel.grid)});
                }
                result.insert(row["current"] == "*" ? result.begin() : result.end(), std::move(kernel));
            }
            answer(std::move(result), {});
        });
    });
}

void GdbInspector::threadsOfBlock(const Answer<std::vector<ThreadRun>>& answer)
{
    const Stop stop = m_stop;
    if (!stop.focus)
        return answer({{{0, 0}, stop.place}}, {});
    ask("-cuda-info-threads block " + formatIndex(stop.focus->block), answer, [=, this](const mi::Record& reply) {
        if (!m_isStopped)
            return refuse(answer);
        const BlockIndex size = blockSizeOf(stop);
        const auto runs = std::make_shared<std::vector<ThreadRun>>();
        // A line in a header says nothing of the statement, so one thread at each address is asked for its frames.
        QHash<QString, std::vector<size_t>> byAddress;
        for (const QJsonValue row : rowsOf(reply)) {
            if (indexIn(row["from_blockIdx"]) != stop.focus->block)
                continue;
            byAddress[row["virtual_pc"].toString()].push_back(runs->size());
            runs->push_back(
                {{linearIndex(indexIn(row["from_threadIdx"]), size), linearIndex(indexIn(row["to_threadIdx"]), size)},
                 {}});
        }
        for (const std::vector<size_t>& sharing : byAddress) {
            m_gdb.send(switchTo({stop.focus->block, indexAt((*runs)[sharing.front()].threads.low, size)}));
            m_gdb.send("-stack-list-frames 0 32", [=, this](const mi::Record& frames) {
                for (const size_t run : sharing)
                    (*runs)[run].place = placeOf(frames.fields["stack"].toArray(), m_traps.codes());
            });
        }
        m_gdb.send(switchTo(*m_stop.focus));
        m_gdb.send("-stack-select-frame " + QString::number(m_stop.place.frame),
                   [=](const mi::Record&) { answer(*runs, {}); });
    });
}

void GdbInspector::locals(const Answer<std::vector<Variable>>& answer)
{
    if (!m_stop.stack.empty() && m_stop.stack[m_stop.selectedFrame].isPython)
        return answer({}, tr("Python's variables cannot be read while the program is stopped in C++"));
    // One listing has the types and the other has the values of arrays.
    ask("-stack-list-variables --simple-values", answer, [this, answer](const mi::Record& typed) {
        ask("-stack-list-variables --all-values", answer, [typed, answer, this](const mi::Record& valued) {
            const QJsonArray types = typed.fields["variables"].toArray();
            const QJsonArray values = valued.fields["variables"].toArray();
            std::vector<Variable> variables;
            for (qsizetype i = 0; i < std::min(types.size(), values.size()); ++i)
                variables.push_back(readVariable(types[i]["name"].toString(), types[i]["type"].toString(),
                                                 values[i]["value"].toString()));
            if (m_stop.stack.empty())
                return answer(std::move(variables), {});
            // With no debug information, the arguments are still in their registers as a function begins.
            for (const char* name : {"$rdi", "$rsi", "$rdx", "$rcx", "$r8", "$r9"}) {
                if (types.isEmpty() && m_stop.selectedFrame == 0)
                    variables.push_back({name, {}});
            }
            recogniseTvm(std::move(variables), answer);
        });
    });
}

void GdbInspector::evaluate(const QString& expression, const Answer<Variable>& answer)
{
    // What gdb cannot evaluate may still be a path of TVM's fields.
    const Answer<Variable> recognise = [=, this](const Variable& variable, const QString& error) {
        if (m_stop.stack.empty())
            return answer(variable, error);
        recogniseTvm({error.isEmpty() ? variable : Variable{expression, {}}},
                     [=](const std::vector<Variable>& found, const QString&) {
                         found.empty() ? answer(variable, error) : answer(found.front(), {});
                     });
    };
    ask("-data-evaluate-expression " + mi::quoted(expression), recognise, [=, this](const mi::Record& value) {
        const auto finish = [=](const QString& type) {
            recognise(readVariable(expression, type, value.fields["value"].toString()), {});
        };
        m_gdb.console("whatis " + expression,
                      [=](const mi::Record& type) { finish(type.text.section("type = ", 1).trimmed()); });
    });
}

void GdbInspector::registers(const Answer<std::vector<Variable>>& answer)
{
    ask("-data-list-register-names", answer, [this, answer](const mi::Record& named) {
        ask("-data-list-register-values --skip-unavailable x", answer, [named, answer](const mi::Record& valued) {
            const QJsonArray names = named.fields["register-names"].toArray();
            std::vector<Variable> variables;
            for (const QJsonValue row : valued.fields["register-values"].toArray()) {
                if (const QString name = names[row["number"].toString().toInt()].toString(); !name.isEmpty())
                    variables.push_back(readVariable(name, {}, row["value"].toString()));
            }
            answer(std::move(variables), {});
        });
    });
}

void GdbInspector::disassemble(const QString& address, int before, int after,
                               const Answer<std::vector<Instruction>>& answer)
{
    constexpr qint64 instructionBytes = 16;
    const quint64 at = address.toULongLong(nullptr, 0);
    // A host's instructions vary in length, so they can be read only forwards.
    const quint64 start = m_stop.focus ? at - static_cast<quint64>(before * instructionBytes) : at;
    const QString command = QStringLiteral("-data-disassemble -s %1 -e %2 -- 4")
                                .arg(start)
                                .arg(at + static_cast<quint64>(after * instructionBytes));
    const DeviceCodePtr code = m_stop.place.code;
    const Answer<std::vector<Instruction>> retry = [=, this](auto instructions, const QString& error) {
        if (!error.isEmpty() && before > 0)
            disassemble(address, 0, after, answer); // the function starts less far back
        else
            answer(std::move(instructions), error);
    };
    ask(command, retry, [=](const mi::Record& reply) {
        std::vector<Instruction> instructions;
        for (const QJsonValue group : reply.fields["asm_insns"].toArray()) {
            const bool isOurs =
                code && QFileInfo(group["file"].toString()).fileName() == QFileInfo(code->file()).fileName();
            for (const QJsonValue row : group["line_asm_insn"].toArray(QJsonArray{group}))
                instructions.push_back(
                    {row["address"].toString(), row["inst"].toString(), isOurs ? group["line"].toString().toInt() : 0});
        }
        answer(std::move(instructions), {});
    });
}

QString GdbInspector::wordsCommand(AddressSpace space, const QString& address, qint64 bytes) const
{
    // cuda-gdb answers -data-read-memory-bytes on a shared address with zeros, so read through a typed expression.
    static const QStringList qualifiers{"@global ", "@shared ", "@local ", "@generic "};
    return "-data-evaluate-expression "
           + mi::quoted(QStringLiteral("*(%1unsigned int*)(%2)@%3")
                            .arg(m_stop.focus ? qualifiers[static_cast<int>(space)] : QString(), address,
                                 QString::number(ceilDiv(bytes, 4))));
}

void GdbInspector::memory(AddressSpace space, const QString& address, qint64 bytes, const Answer<QByteArray>& answer)
{
    if (bytes <= 0 || bytes > mostBytesRead)
        return answer({}, tr("Between 1 and %1 bytes can be read at once").arg(mostBytesRead));
    // cuda-gdb cannot cast a kernel's parameter to a pointer of another space, so the address is worked out first.
    ask("-data-evaluate-expression " + mi::quoted(address), answer, [=, this](const mi::Record& reply) {
        static const QRegularExpression number(R"(^(?:\([^{]*\) )?(0x[0-9a-f]+|\d+)(?: |$))");
        const auto match = number.match(reply.fields["value"].toString());
        const QString start = match.hasMatch() ? match.captured(1) : "&(" + address + ")[0]";
        // An array has an offset in its space, but a pointer into shared or local memory holds a generic address.
        const bool isGeneric =
            space != AddressSpace::Global && start.toULongLong(nullptr, 0) > std::numeric_limits<quint32>::max();
        ask(wordsCommand(isGeneric ? AddressSpace::Generic : space, start, bytes), answer,
            [=](const mi::Record& words) { answer(readWords(words.fields["value"].toString()).left(bytes), {}); });
    });
}

void GdbInspector::localArrays(const QString& name, qint64 bytes, const std::vector<ThreadFrame>& threads,
                               const Answer<QByteArrayList>& answer)
{
    readLocal('&' + name + "[0]", bytes, threads, answer);
}

void GdbInspector::marks(qint64 first, qint64 words, const std::vector<ThreadFrame>& threads,
                         const Answer<QByteArrayList>& answer)
{
    // R1 is the stack pointer, and the marks are the first thing in the kernel's frame.
    readLocal("$R1 + " + QString::number(4 * first), 4 * words, threads, answer);
}

void GdbInspector::readLocal(const QString& address, qint64 bytes, const std::vector<ThreadFrame>& threads,
                             const Answer<QByteArrayList>& answer)
{
    const auto look = [this](const ThreadFrame& at) {
        if (m_stop.focus)
            m_gdb.send("-cuda-focus-switch thread " + formatIndex(at.thread));
        if (at.frame > 0)
            m_gdb.send("-stack-select-frame " + QString::number(at.frame));
    };
    const auto result = std::make_shared<std::pair<QByteArrayList, QString>>();
    for (const ThreadFrame& thread : threads) {
        look(thread);
        m_gdb.send(wordsCommand(AddressSpace::Local, address, bytes), [result](const mi::Record& reply) {
            result->first.append(readWords(reply.fields["value"].toString()));
            result->second = reply.isError() ? reply.error() : result->second;
        });
    }
    // The next stop follows the focus, so it must go back.
    look({m_stop.focus.value_or(Focus()).thread, m_stop.place.frame});
    m_gdb.send("-gdb-show confirm", [result, answer](const mi::Record&) { answer(result->first, result->second); });
}

void GdbInspector::askTvm(const QString& path, const Answer<QJsonObject>& answer)
{
    if (!m_isStopped || path.contains('\n'))
        return refuse(answer);
    m_gdb.console("tvm_json " + path, [answer](const mi::Record& reply) {
        answer(QJsonDocument::fromJson(reply.text.trimmed().section('\n', -1).toUtf8()).object(), reply.error());
    });
}

void GdbInspector::recogniseTvm(std::vector<Variable> variables, const Answer<std::vector<Variable>>& answer)
{
    const auto all = std::make_shared<std::vector<Variable>>(std::move(variables));
    const auto waiting = std::make_shared<int>(1);
    const auto finish = [=] {
        if (--*waiting > 0)
            return;
        std::erase_if(*all,
                      [](const Variable& variable) { return variable.type.isEmpty() && variable.value.isEmpty(); });
        answer(*all, {});
    };
    for (Variable& variable : *all) {
        if (!variable.type.contains("tvm::") && !variable.name.startsWith('$') && !variable.name.startsWith("0x")
            && !variable.value.isEmpty())
            continue;
        ++*waiting;
        askTvm(variable.name, [&variable, finish](const QJsonObject& object, const QString&) {
            if (!object.isEmpty())
                variable = {variable.name,
                            object["text"].toString(),
                            object["type"].toString(),
                            {},
                            object["children"].toArray().isEmpty() ? QString() : tvmHandle.toString() + variable.name};
            finish();
        });
    }
    finish();
}

void GdbInspector::children(const QString& handle, const Answer<Variables>& answer)
{
    if (!handle.startsWith(tvmHandle))
        return answer({}, tr("The program is not stopped in Python"));
    askTvm(handle.mid(tvmHandle.size()), [answer](const QJsonObject& object, const QString& error) {
        std::vector<Variable> fields;
        for (const QJsonValue field : object["children"].toArray())
            fields.push_back(
                {field["name"].toString(),
                 field["text"].toString(),
                 field["type"].toString(),
                 {},
                 field["expandable"].toBool() ? tvmHandle.toString() + field["path"].toString() : QString()});
        answer(std::move(fields), error);
    });
}

} // namespace tilescope
