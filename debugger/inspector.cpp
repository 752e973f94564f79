#include "debugger/inspector.h"

#include "analysis/base/arithmetic.h"
#include "debugger/host_values.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope {
namespace {

/// Sends a command if the program is stopped. `read` gets its reply unless that is an error, which `answer` gets.
template<typename T>
void ask(Session& session, const QString& command, const Answer<T>& answer, const Gdb::Reply& read)
{
    if (session.state() != Session::State::Stopped)
        return answer({}, Session::tr("The program is not stopped"));
    if (session.isStoppedInPython())
        return answer({}, Session::tr("The program is stopped in Python, which has none of these"));
    session.gdb()->send(command, [=](const mi::Record& reply) {
        if (reply.isError())
            answer({}, reply.error());
        else
            read(reply);
    });
}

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

qint64 linearIndex(const BlockIndex& index, const BlockIndex& size)
{
    return index[0] + size[0] * (index[1] + size[1] * index[2]);
}

BlockIndex indexAt(qint64 linear, const BlockIndex& size)
{
    return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

BlockIndex blockSizeOf(const Stop& stop)
{
    constexpr qint64 largestBlock = 1024;
    const CompiledLaunch* launch = stop.place.code ? stop.place.code->launchAt(stop.place.line) : nullptr;
    const std::vector<qint64> sizes = launch ? knownSizes(launch->block) : std::vector<qint64>();
    return sizes.size() == 3 ? BlockIndex{sizes[0], sizes[1], sizes[2]}
                             : stop.blockSize.value_or(BlockIndex{largestBlock, 1, 1});
}

void inspect::kernels(Session& session, const Answer<std::vector<KernelInfo>>& answer)
{
    if (!session.stop().focus)
        return answer({}, {});
    ask(session, "-cuda-info-kernels", answer, [&session, answer](const mi::Record& kernels) {
        ask(session, "-cuda-info-blocks", answer, [kernels, answer](const mi::Record& blocks) {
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

void inspect::threadsOfBlock(Session& session, const Answer<std::vector<ThreadRun>>& answer)
{
    const Stop stop = session.stop();
    if (!stop.focus)
        return answer({{{0, 0}, stop.place}}, {});
    ask(session, "-cuda-info-threads block " + formatIndex(stop.focus->block), answer,
        [=, &session](const mi::Record& reply) {
            if (!session.gdb())
                return answer({}, {});
            const BlockIndex size = blockSizeOf(stop);
            const auto runs = std::make_shared<std::vector<ThreadRun>>();
            // A line in a header says nothing of the statement, so one thread at each address is asked for its frames.
            QHash<QString, std::vector<size_t>> byAddress;
            for (const QJsonValue row : rowsOf(reply)) {
                if (indexIn(row["from_blockIdx"]) != stop.focus->block)
                    continue;
                byAddress[row["virtual_pc"].toString()].push_back(runs->size());
                runs->push_back({{linearIndex(indexIn(row["from_threadIdx"]), size),
                                  linearIndex(indexIn(row["to_threadIdx"]), size)},
                                 {}});
            }
            for (const std::vector<size_t>& sharing : byAddress) {
                session.gdb()->send(switchTo({stop.focus->block, indexAt((*runs)[sharing.front()].threads.low, size)}));
                session.gdb()->send("-stack-list-frames 0 32", [=, &session](const mi::Record& frames) {
                    for (const size_t run : sharing)
                        (*runs)[run].place = session.placeOf(frames);
                });
            }
            session.gdb()->send(switchTo(*session.stop().focus));
            session.gdb()->send("-stack-select-frame " + QString::number(session.stop().place.frame),
                                [=](const mi::Record&) { answer(*runs, {}); });
        });
}

void inspect::locals(Session& session, const Answer<std::vector<Variable>>& answer)
{
    const Stop& stop = session.stop();
    if (session.isStoppedInPython())
        return host::pythonLocals(session, answer);
    if (!stop.stack.empty() && stop.stack[stop.selectedFrame].isPython)
        return answer({}, Session::tr("Python's variables cannot be read while the program is stopped in C++"));
    // One listing has the types and the other has the values of arrays.
    ask(session, "-stack-list-variables --simple-values", answer, [&session, answer](const mi::Record& typed) {
        ask(session, "-stack-list-variables --all-values", answer, [typed, answer, &session](const mi::Record& valued) {
            const QJsonArray types = typed.fields["variables"].toArray();
            const QJsonArray values = valued.fields["variables"].toArray();
            std::vector<Variable> variables;
            for (qsizetype i = 0; i < std::min(types.size(), values.size()); ++i)
                variables.push_back(readVariable(types[i]["name"].toString(), types[i]["type"].toString(),
                                                 values[i]["value"].toString()));
            if (session.stop().stack.empty())
                return answer(std::move(variables), {});
            // With no debug information, the arguments are still in their registers as a function begins.
            for (const char* name : {"$rdi", "$rsi", "$rdx", "$rcx", "$r8", "$r9"}) {
                if (types.isEmpty() && session.stop().selectedFrame == 0)
                    variables.push_back({name, {}});
            }
            host::recogniseTvm(session, std::move(variables), answer);
        });
    });
}

void inspect::evaluate(Session& session, const QString& expression, const Answer<Variable>& answer)
{
    if (session.isStoppedInPython())
        return host::evaluatePython(session, expression, false, answer);
    // What gdb cannot evaluate may still be a path of TVM's fields.
    const Answer<Variable> recognise = [=, &session](const Variable& variable, const QString& error) {
        if (session.stop().stack.empty())
            return answer(variable, error);
        host::recogniseTvm(session, {error.isEmpty() ? variable : Variable{expression, {}}},
                           [=](const std::vector<Variable>& found, const QString&) {
                               found.empty() ? answer(variable, error) : answer(found.front(), {});
                           });
    };
    ask(session, "-data-evaluate-expression " + mi::quoted(expression), recognise,
        [=, &session](const mi::Record& value) {
            const auto finish = [=](const QString& type) {
                recognise(readVariable(expression, type, value.fields["value"].toString()), {});
            };
            if (!session.gdb())
                return finish({});
            session.gdb()->console("whatis " + expression,
                                   [=](const mi::Record& type) { finish(type.text.section("type = ", 1).trimmed()); });
        });
}

void inspect::registers(Session& session, const Answer<std::vector<Variable>>& answer)
{
    ask(session, "-data-list-register-names", answer, [&session, answer](const mi::Record& named) {
        ask(session, "-data-list-register-values --skip-unavailable x", answer,
            [named, answer](const mi::Record& valued) {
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

void inspect::disassemble(Session& session, const QString& address, int before, int after,
                          const Answer<std::vector<Instruction>>& answer)
{
    constexpr qint64 instructionBytes = 16;
    const quint64 at = address.toULongLong(nullptr, 0);
    // A host's instructions vary in length, so they can be read only forwards.
    const quint64 start = session.stop().focus ? at - static_cast<quint64>(before * instructionBytes) : at;
    const QString command = QStringLiteral("-data-disassemble -s %1 -e %2 -- 4")
                                .arg(start)
                                .arg(at + static_cast<quint64>(after * instructionBytes));
    const DeviceCodePtr code = session.stop().place.code;
    const Answer<std::vector<Instruction>> retry = [=, &session](auto instructions, const QString& error) {
        if (!error.isEmpty() && before > 0)
            disassemble(session, address, 0, after, answer); // the function starts less far back
        else
            answer(std::move(instructions), error);
    };
    ask(session, command, retry, [=](const mi::Record& reply) {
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

QString inspect::wordsCommand(const Session& session, AddressSpace space, const QString& address, qint64 bytes)
{
    // cuda-gdb answers -data-read-memory-bytes on a shared address with zeros, so read through a typed expression.
    static const QStringList qualifiers{"@global ", "@shared ", "@local ", "@generic "};
    return "-data-evaluate-expression "
           + mi::quoted(QStringLiteral("*(%1unsigned int*)(%2)@%3")
                            .arg(session.stop().focus ? qualifiers[static_cast<int>(space)] : QString(), address,
                                 QString::number(ceilDiv(bytes, 4))));
}

void inspect::memory(Session& session, AddressSpace space, const QString& address, qint64 bytes,
                     const Answer<QByteArray>& answer)
{
    constexpr qint64 mostBytes = 1 << 20;
    if (bytes <= 0 || bytes > mostBytes)
        return answer({}, Session::tr("Between 1 and %1 bytes can be read at once").arg(mostBytes));
    // cuda-gdb cannot cast a kernel's parameter to a pointer of another space, so the address is worked out first.
    ask(session, "-data-evaluate-expression " + mi::quoted(address), answer, [=, &session](const mi::Record& reply) {
        static const QRegularExpression number(R"(^(?:\([^{]*\) )?(0x[0-9a-f]+|\d+)(?: |$))");
        const auto match = number.match(reply.fields["value"].toString());
        const QString start = match.hasMatch() ? match.captured(1) : "&(" + address + ")[0]";
        // An array has an offset in its space, but a pointer into shared or local memory holds a generic address.
        const bool isGeneric =
            space != AddressSpace::Global && start.toULongLong(nullptr, 0) > std::numeric_limits<quint32>::max();
        ask(session, wordsCommand(session, isGeneric ? AddressSpace::Generic : space, start, bytes), answer,
            [=](const mi::Record& words) { answer(readWords(words.fields["value"].toString()).left(bytes), {}); });
    });
}

void inspect::console(Session& session, const QString& command, const Answer<QString>& answer)
{
    if (!session.gdb())
        return answer({}, Session::tr("Nothing is being debugged"));
    if (session.isStoppedInPython())
        return host::evaluatePython(session, command, true, [answer](const Variable& result, const QString& error) {
            answer(result.value + '\n', error);
        });
    session.gdb()->console(command, [&session, answer](const mi::Record& reply) {
        session.refreshFocus();
        answer(reply.isError() ? QString() : reply.text, reply.error());
    });
}

} // namespace tilescope
