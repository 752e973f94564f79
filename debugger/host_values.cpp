#include "debugger/host_values.h"

#include "debugger/python_debugger.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope::host {
namespace {

constexpr QStringView tvmHandle = u"tvm ";

Variable fromPython(const QString& name, const QJsonValue& json)
{
    const int reference = json["variablesReference"].toInt();
    return {name,
            json["value"].toString(json["result"].toString()),
            json["type"].toString(),
            {},
            reference > 0 ? QString::number(reference) : QString()};
}

/// Empty if `path` is no TVM object, or this gdb has no Python.
void askTvm(Session& session, const QString& path, const std::function<void(const QJsonObject&, const QString&)>& read)
{
    if (session.state() != Session::State::Stopped || path.contains('\n'))
        return read({}, Session::tr("The program is not stopped"));
    session.gdb()->console("tvm_json " + path, [read](const mi::Record& reply) {
        read(QJsonDocument::fromJson(reply.text.trimmed().section('\n', -1).toUtf8()).object(), reply.error());
    });
}

int frameOf(const Session& session)
{
    return session.stop().stack.at(session.stop().selectedFrame).number;
}

} // namespace

void pythonLocals(Session& session, const Answer<std::vector<Variable>>& answer)
{
    session.python()->request(
        "scopes", {{"frameId", frameOf(session)}}, [&session, answer](const QJsonObject& body, const QString& error) {
            if (!error.isEmpty())
                return answer({}, error);
            children(session, QString::number(body["scopes"][0]["variablesReference"].toInt()), answer);
        });
}

void evaluatePython(Session& session, const QString& expression, bool isStatement, const Answer<Variable>& answer)
{
    session.python()->request(
        "evaluate",
        {{"expression", expression}, {"frameId", frameOf(session)}, {"context", isStatement ? "repl" : "watch"}},
        [=](const QJsonObject& body, const QString& error) {
            answer(fromPython(expression, body), error.section('\n', -1));
        });
}

void recogniseTvm(Session& session, std::vector<Variable> variables, const Answer<std::vector<Variable>>& answer)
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
        askTvm(session, variable.name, [&variable, finish](const QJsonObject& object, const QString&) {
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

void children(Session& session, const QString& handle, const Answer<std::vector<Variable>>& answer)
{
    if (handle.startsWith(tvmHandle)) {
        return askTvm(session, handle.mid(tvmHandle.size()), [answer](const QJsonObject& object, const QString& error) {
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
    if (!session.isStoppedInPython())
        return answer({}, Session::tr("The program is not stopped in Python"));
    session.python()->request("variables", {{"variablesReference", handle.toInt()}},
                              [answer](const QJsonObject& body, const QString& error) {
                                  std::vector<Variable> variables;
                                  for (const QJsonValue variable : body["variables"].toArray())
                                      variables.push_back(fromPython(variable["name"].toString(), variable));
                                  answer(std::move(variables), error);
                              });
}

} // namespace tilescope::host
