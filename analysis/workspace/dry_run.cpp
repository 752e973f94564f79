#include "analysis/workspace/dry_run.h"

#include "analysis/compile/request.h"
#include "analysis/workspace/storage.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QFileInfo>

namespace tilescope {
namespace {

class DryRunText {
    Q_DECLARE_TR_FUNCTIONS(DryRun)
};

QString identityOf(const QString& file)
{
    const QString real = QFileInfo(file).canonicalFilePath();
    return real.isEmpty() ? file : real;
}

StoredJson recordFile(const QString& file)
{
    const QByteArray name =
        QCryptographicHash::hash(identityOf(file).toUtf8(), QCryptographicHash::Sha256).toHex().left(32);
    return {dataFolder() + "/dry-runs/" + QString::fromLatin1(name) + ".json", 1};
}

Invocation readCall(const QJsonValue& call)
{
    Invocation invocation{Origin::DryRun};
    const QJsonObject arguments = call["arguments"].toObject();
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        if (!argument->toString().isEmpty())
            invocation.arguments.push_back({argument.key(), argument->toString(), Origin::DryRun});
    }
    const QJsonObject options = call["options"].toObject();
    for (auto option = options.begin(); option != options.end(); ++option)
        invocation.options.insert(option.key(), option->toString());
    invocation.target = call["target"].toString();
    return invocation;
}

/// A nested kernel is reported when it is defined, in case it is never called; a call then says more.
void addCall(QJsonArray& calls, QJsonObject event)
{
    const QJsonObject arguments = event["arguments"].toObject();
    for (qsizetype i = calls.size(); i-- > 0;) {
        const QJsonObject earlier = calls[i].toObject();
        const QVariantMap known = earlier["arguments"].toObject().toVariantMap();
        const bool isExtended = std::ranges::all_of(
            known.keys(), [&](const QString& name) { return arguments[name].toVariant() == known[name]; });
        if (earlier["kernel"] == event["kernel"] && earlier["provisional"].toBool() && isExtended)
            calls.removeAt(i);
    }
    for (const char* key : {"version", "id", "event", "file"})
        event.remove(QLatin1String(key));
    calls.append(event);
}

} // namespace

DryRunRequest DryRunRequest::parse(const QString& entry, const QStringList& arguments)
{
    const QFileInfo file(entry.section("::", 0, 0));
    const bool isTest =
        entry.contains("::") || file.fileName().startsWith("test_") || file.fileName().endsWith("_test.py");
    return {entry.isEmpty() ? QString() : file.absoluteFilePath(),
            isTest ? std::optional(entry.section("::", 1)) : std::nullopt, arguments};
}

QString DryRunOutcome::summary() const
{
    QStringList sentences{calls == 0 ? DryRunText::tr("The dry run saw no kernel called.")
                                     : DryRunText::tr("Kernel calls recorded by the dry run: %1.").arg(calls)};
    if (failure)
        sentences.append(DryRunText::tr("It stopped early: %1.").arg(failure->message.section('\n', 0, 0).left(300)));
    if (skippedStatements > 0)
        sentences.append(DryRunText::tr("Statements that failed without a GPU and were passed over: %1, first %2.")
                             .arg(QString::number(skippedStatements), firstSkipped.section('\n', 0, 0).left(300)));
    if (!storageError.isEmpty())
        sentences.append(storageError);
    return sentences.join(' ');
}

QJsonArray& RecordedCalls::runsOf(const QString& file)
{
    const QString identity = identityOf(file);
    if (!m_runs.contains(identity))
        m_runs.insert(identity, recordFile(file).read().value("runs").toArray());
    return m_runs[identity];
}

RecordedCalls::ByKernel RecordedCalls::of(const QString& file)
{
    ByKernel result;
    for (const QJsonValue run : runsOf(file)) {
        for (const QJsonValue call : run["calls"].toArray())
            result[call["kernel"].toString()].push_back(readCall(call));
    }
    return result;
}

QString RecordedCalls::replace(const QString& file, const QString& script, const QJsonArray& calls)
{
    const auto withRun = [&](const QJsonArray& before) {
        QJsonArray runs{QJsonObject{{"script", script}, {"calls", calls}}};
        for (const QJsonValue run : before) {
            if (run["script"] != script)
                runs.append(run);
        }
        return runs;
    };
    runsOf(file) = withRun(runsOf(file));
    return recordFile(file).update([&](QJsonObject& stored) {
        stored["file"] = identityOf(file);
        stored["runs"] = withRun(stored.value("runs").toArray());
    });
}

QString RecordedCalls::forget(const QString& file)
{
    runsOf(file) = {};
    return recordFile(file).update([](QJsonObject& stored) { stored.remove("runs"); });
}

qint64 startDryRun(ProbePool& pool, const QString& python, const DryRunRequest& run, QJsonObject request,
                   RecordedCalls& records, const std::function<void(const DryRunOutcome&)>& finished)
{
    request["action"] = "dry-run";
    request["path"] = run.script;
    request["folder"] = QFileInfo(run.script).path();
    request["argv"] = QJsonArray::fromStringList(run.arguments);
    request["test"] = run.test ? QJsonValue(*run.test) : QJsonValue();

    struct State {
        DryRunOutcome outcome;
        QMap<QString, QJsonArray> calls;
    };
    const QString name =
        QStringList(QStringList{run.script + (run.test.value_or("").isEmpty() ? "" : "::" + *run.test)} + run.arguments)
            .join(' ');
    return pool.submit(python, request,
                       [name, finished, &records, state = std::make_shared<State>()](const QJsonObject& event) {
                           DryRunOutcome& outcome = state->outcome;
                           if (event["event"] == "call") {
                               addCall(state->calls[event["file"].toString()], event);
                           } else if (event["event"] == "skipped") {
                               outcome.skippedStatements = event["count"].toInt();
                               outcome.firstSkipped = event["first"].toString();
                           } else if (event["event"] == "failed") {
                               outcome.failure = readFailure(event);
                           } else if (event["event"] == "done") {
                               outcome.files = state->calls.keys();
                               for (const QString& file : outcome.files) {
                                   outcome.calls += static_cast<int>(state->calls[file].size());
                                   const QString error = records.replace(file, name, state->calls[file]);
                                   outcome.storageError = error.isEmpty() ? outcome.storageError : error;
                               }
                               finished(outcome);
                           }
                       });
}

} // namespace tilescope
