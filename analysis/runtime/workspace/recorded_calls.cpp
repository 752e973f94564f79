#include "analysis/runtime/workspace/recorded_calls.h"

#include "analysis/arguments/unused_parameters.h"
#include "analysis/base/data_file.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/storage.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace tilescope {
namespace {

constexpr int recordVersion = 2;

QString identityOf(const QString& file)
{
    const QString real = QFileInfo(file).canonicalFilePath();
    return real.isEmpty() ? file : real;
}

QString hashOf(const QString& text)
{
    return QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).toHex().left(32));
}

StoredJson recordFile(const QString& file)
{
    return {dataFolder() + "/dry-runs/" + hashOf(identityOf(file)) + ".json", recordVersion};
}

QJsonObject describe(const DryRunRequest& request)
{
    return {{"script", request.script},
            {"test", request.test ? QJsonValue(*request.test) : QJsonValue()},
            {"arguments", request.arguments.isEmpty() ? QString() : hashOf(request.arguments.join(' '))}};
}

QString nameOf(const QJsonValue& run)
{
    return run["script"].toString() + "::" + run["test"].toString() + ' ' + run["arguments"].toString();
}

/// Version 1 had the script, the test and the arguments in one string, and nothing to tell if a run still held.
QJsonArray runsIn(const QJsonObject& stored)
{
    QJsonArray runs = stored["runs"].toArray();
    for (qsizetype i = 0; stored["version"] == 1 && i < runs.size(); ++i) {
        const QString line = runs[i].toObject().value("script").toString();
        const qsizetype end = line.indexOf(' ', std::max<qsizetype>(line.indexOf(".py"), 0));
        QJsonObject run =
            describe(DryRunRequest::parse(line.left(end), end < 0 ? QStringList() : QStringList{line.mid(end + 1)}));
        run["calls"] = runs[i].toObject().value("calls");
        runs[i] = run;
    }
    return runs;
}

} // namespace

QJsonArray usedParts(std::vector<probe::Called> calls, const StaticAnalysis& analysis)
{
    QJsonArray kept;
    for (probe::Called& call : calls) {
        bool isKnown = false;
        for (const KernelPlan& kernel : analysis.kernels()) {
            if (kernel.definition.path.join('.') != call.kernel)
                continue;
            isKnown = true;
            for (const QString& name : unrecordedParameters(kernel.definition))
                call.arguments.remove(name);
        }
        if (isKnown)
            kept.append(probe::encode(call));
    }
    return kept;
}

std::vector<RecordedCalls::Run>& RecordedCalls::runsOf(const QString& file)
{
    const QString identity = identityOf(file);
    if (!m_runs.contains(identity)) {
        std::vector<Run>& runs = m_runs[identity];
        for (const QJsonValue run : runsIn(recordFile(file).read()))
            runs.push_back({run.toObject(), isCurrent(run["manifest"].toObject())});
    }
    return m_runs[identity];
}

RecordedCalls::ByKernel RecordedCalls::of(const QString& file)
{
    ByKernel result;
    for (const auto& [run, isCurrent] : runsOf(file)) {
        const RecordedRun common{nameOf(run), run["digest"].toString().toULongLong(nullptr, 16), isCurrent};
        for (const probe::Called& call : readEach(run["calls"], probe::decodeCall)) {
            std::vector<RecordedRun>& runs = result[call.kernel];
            if (runs.empty() || runs.back().name != common.name)
                runs.push_back(common);
            runs.back().calls.push_back(invocationOf(call));
            runs.back().calls.back().recordedBy =
                run["script"].toString() + (run["test"].isString() ? "::" + run["test"].toString() : QString());
        }
    }
    return result;
}

QString RecordedCalls::replace(const QString& file, const StaticAnalysis& analysis, const DryRunRequest& request,
                               const DryRunOutcome& outcome)
{
    QJsonObject run = describe(request);
    run["calls"] = usedParts(outcome.callsIn(file), analysis);
    run["digest"] = QString::number(analysis.scriptDigest(), 16);
    run["manifest"] = ownPartOf(outcome.manifest, file);
    const auto isSameRun = [name = nameOf(run)](const QJsonValue& other) { return nameOf(other) == name; };
    m_requests.insert(nameOf(run), request);

    std::vector<Run>& runs = runsOf(file);
    if (std::erase_if(runs, [&](const Run& other) { return isSameRun(other.stored); }) == 0
        && run["calls"].toArray().isEmpty())
        return {};
    runs.insert(runs.begin(), {run, true});
    if (outcome.usedUnsavedText(file))
        run.remove("manifest");
    return recordFile(file).update([&](QJsonObject& stored) {
        QJsonArray all{run};
        for (const QJsonValue other : runsIn(stored)) {
            if (!isSameRun(other))
                all.append(other);
        }
        stored["file"] = identityOf(file);
        stored["runs"] = all;
    });
}

QString RecordedCalls::forget(const QString& file)
{
    runsOf(file) = {};
    return recordFile(file).update([](QJsonObject& stored) { stored.remove("runs"); });
}

std::optional<DryRunRequest> RecordedCalls::requestOf(const QString& file, const QString& name)
{
    if (m_requests.contains(name))
        return m_requests[name];
    for (const auto& [run, isCurrent] : runsOf(file)) {
        if (nameOf(run) == name && run["arguments"].toString().isEmpty())
            return DryRunRequest{run["script"].toString(),
                                 run["test"].isString() ? std::optional(run["test"].toString()) : std::nullopt};
    }
    return std::nullopt;
}

bool RecordedCalls::recheck(const QString& edited)
{
    bool hasAnyChanged = false;
    for (std::vector<Run>& runs : m_runs) {
        for (Run& run : runs) {
            if (run.isCurrent && restsOnChange(run.stored["manifest"].toObject(), edited)) {
                run.isCurrent = false;
                hasAnyChanged = true;
            }
        }
    }
    return hasAnyChanged;
}

} // namespace tilescope
