#include "analysis/workspace/dry_run.h"

#include "analysis/compile/manifest.h"
#include "analysis/compile/request.h"
#include "analysis/model/data_file.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace tilescope {
namespace {

class DryRunText {
    Q_DECLARE_TR_FUNCTIONS(DryRun)
};

ScriptState readTexts(const QJsonValue& object)
{
    ScriptState texts;
    for (const QString& key : object.toObject().keys()) {
        if (!object[key].toString().isEmpty())
            texts.insert(key, object[key].toString());
    }
    return texts;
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

QJsonArray DryRunOutcome::callsIn(const QString& file) const
{
    const auto found = std::ranges::find(calls.keyBegin(), calls.keyEnd(), QFileInfo(file),
                                         [](const QString& each) { return QFileInfo(each); });
    return calls.contains(file) || found == calls.keyEnd() ? calls.value(file) : calls.value(*found);
}

bool DryRunOutcome::usedUnsavedText(const QString& file) const
{
    return std::ranges::any_of(toStringList(manifest["imports"]),
                               [&](const QString& path) { return path != file && unsaved.contains(path); });
}

QString DryRunOutcome::summary() const
{
    const auto brief = [](const QString& text) { return text.section('\n', 0, 0).left(300); };
    qsizetype count = 0;
    for (const QJsonArray& ofFile : calls)
        count += ofFile.size();
    QStringList sentences{count == 0 ? DryRunText::tr("The dry run saw no kernel called.")
                                     : DryRunText::tr("Kernel calls recorded by the dry run: %1.").arg(count)};
    if (failure)
        sentences.append(DryRunText::tr("It stopped early: %1.").arg(brief(failure->message)));
    if (count > 0)
        sentences.append(DryRunText::tr("No kernel ran, so the script's checks of results were skipped."));
    if (skippedStatements > 0)
        sentences.append(DryRunText::tr("Statements that failed on a stand-in and were passed over: %1, first %2.")
                             .arg(QString::number(skippedStatements), brief(firstSkipped)));
    for (const auto& [message, site] : std::span(refusals).first(std::min<size_t>(refusals.size(), 3)))
        sentences.append(describeRefusal(message, site, {}) + '.');
    if (!storageError.isEmpty())
        sentences.append(storageError);
    return sentences.join(' ');
}

Invocation readCall(const QJsonValue& call)
{
    Invocation invocation{Origin::DryRun};
    const ScriptState arguments = readTexts(call["arguments"]);
    for (const auto& [name, code] : arguments.asKeyValueRange())
        invocation.arguments.push_back({name, code, Origin::DryRun});
    invocation.options = readTexts(call["options"]);
    invocation.target = call["target"].toString();
    invocation.unwritten = toStringList(call["unwritten"]);
    invocation.state = readTexts(call["state"]);
    return invocation;
}

qint64 startDryRun(ProbePool& pool, const QString& python, const DryRunRequest& run, QJsonObject request,
                   const std::function<void(DryRunOutcome)>& finished)
{
    request["action"] = "dry-run";
    request["path"] = run.script;
    request["folder"] = QFileInfo(run.script).path();
    request["argv"] = QJsonArray::fromStringList(run.arguments);
    request["test"] = run.test ? QJsonValue(*run.test) : QJsonValue();

    const auto outcome = std::make_shared<DryRunOutcome>();
    outcome->unsaved = request["texts"].toObject().keys();
    return pool.submit(python, request, [finished, outcome](const QJsonObject& event) {
        if (event["event"] == "call") {
            addCall(outcome->calls[event["file"].toString()], event);
        } else if (event["event"] == "uncalled") {
            outcome->uncalled.insert(event["kernel"].toString(), readTexts(event["state"]));
        } else if (event["event"] == "refused") {
            outcome->refusals.emplace_back(event["message"].toString(), readSite(event["frames"], {}));
        } else if (event["event"] == "skipped") {
            outcome->skippedStatements = event["count"].toInt();
            outcome->firstSkipped = event["first"].toString();
        } else if (event["event"] == "failed") {
            outcome->failure = readFailure(event);
        } else if (event["event"] == "manifest") {
            outcome->manifest = sealManifest(event);
        } else if (event["event"] == "done") {
            finished(*outcome);
        }
    });
}

} // namespace tilescope
