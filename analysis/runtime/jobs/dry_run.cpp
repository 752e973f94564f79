#include "analysis/runtime/jobs/dry_run.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/jobs/manifest.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace tilescope {
namespace {

class DryRunText {
    Q_DECLARE_TR_FUNCTIONS(DryRun)
};

} // namespace

void DryRunOutcome::add(const probe::Called& call)
{
    std::vector<probe::Called>& known = calls[call.file];
    for (probe::Called& earlier : known) {
        if (!call.sizes.isEmpty() && earlier.kernel == call.kernel && earlier.arguments == call.arguments
            && earlier.options == call.options && earlier.target == call.target && !earlier.isProvisional) {
            earlier = call;
            return;
        }
    }
    std::erase_if(known, [&call](const probe::Called& earlier) {
        const auto isKept = [&](const QString& name) { return call.arguments.value(name) == earlier.arguments[name]; };
        return earlier.kernel == call.kernel && earlier.isProvisional
               && std::ranges::all_of(earlier.arguments.keys(), isKept);
    });
    known.push_back(call);
}

DryRunRequest DryRunRequest::parse(const QString& entry, const QStringList& arguments)
{
    const QFileInfo file(entry.section("::", 0, 0));
    const bool isTest = entry.contains("::") || file.isDir()
                        || (entry.contains(QRegularExpression("[*?]")) && !file.exists())
                        || file.fileName().startsWith("test_") || file.fileName().endsWith("_test.py");
    return {entry.isEmpty() ? QString() : file.absoluteFilePath(),
            isTest ? std::optional(entry.section("::", 1)) : std::nullopt, arguments};
}

std::vector<probe::Called> DryRunOutcome::callsIn(const QString& file) const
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
    for (const std::vector<probe::Called>& ofFile : calls)
        count += std::ssize(ofFile);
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

Invocation invocationOf(const probe::Called& call)
{
    Invocation invocation{Origin::DryRun};
    for (const auto& [name, code] : call.arguments.asKeyValueRange())
        invocation.arguments.push_back({name, code, Origin::DryRun});
    invocation.options = call.options;
    invocation.target = call.target;
    invocation.unwritten = call.unwritten;
    invocation.state = call.state;
    for (const auto& [name, size] : call.sizes.asKeyValueRange())
        invocation.sizes.insert(name, {size.toLongLong(), size.toLongLong()});
    return invocation;
}

qint64 startDryRun(ProbePool& pool, const Interpreter& interpreter, const Dialect& dialect, const probe::DryRun& run,
                   const std::function<void(DryRunOutcome)>& finished,
                   const std::function<void(const probe::Called&)>& seen)
{
    const auto outcome = std::make_shared<DryRunOutcome>();
    outcome->unsaved = run.unsaved.keys();
    return pool.submit(interpreter, {dialect.name(), run}, [finished, seen, outcome](const probe::Event& event) {
        if (const auto* call = event.as<probe::Called>()) {
            outcome->add(*call);
            if (seen)
                seen(*call);
        } else if (const auto* uncalled = event.as<probe::Uncalled>()) {
            outcome->uncalled.insert(uncalled->kernel, uncalled->state);
        } else if (const auto* refused = event.as<probe::Refused>()) {
            outcome->refusals.emplace_back(refused->message, refused->frames);
        } else if (const auto* skipped = event.as<probe::Skipped>()) {
            outcome->skippedStatements = skipped->count;
            outcome->firstSkipped = skipped->first;
        } else if (const auto* failed = event.as<probe::Failed>()) {
            outcome->failure = failed->failure;
        } else if (const auto* manifest = event.as<probe::Manifest>()) {
            outcome->manifest = sealManifest(manifest->content);
        } else if (event.as<probe::Done>()) {
            finished(*outcome);
        }
    });
}

} // namespace tilescope
