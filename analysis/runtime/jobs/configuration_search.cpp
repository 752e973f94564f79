#include "analysis/runtime/jobs/configuration_search.h"

#include "analysis/ide/sweep.h"

#include <QFileInfo>
#include <QTimer>

namespace tilescope {

ConfigurationSearch::ConfigurationSearch(Compiler& compiler, const Snapshot& snapshot, const probe::Texts& unsaved,
                                         const DryRunRequest& caller, const std::vector<probe::Texts>& points,
                                         Then then)
    : m_compiler(compiler), m_interpreter(interpreterFor(snapshot.options, snapshot.path)), m_then(std::move(then))
{
    const KernelPlan& kernel = *snapshot.selected()->plan;
    const Variant variant = variantOf(snapshot.path, snapshot.file(), kernel);
    const auto keyFor = [&](const QStringList& subject) {
        return snapshot.options.usesCache && unsaved.isEmpty() ? CompileCache::keyFor(
                   "configurations\n" + variant.identity() + subject.join('\n').toUtf8(), m_interpreter)
                                                               : QByteArray();
    };
    if (points.empty() && kernel.definition.configurations && kernel.isCompilable()) {
        probe::Request request = variant.toMessage(Stage::Shapes, unsaved, false);
        std::get<probe::Compile>(request.action).listsConfigurations = true;
        m_attempts.push_back({request, keyFor({})});
    }
    if (snapshot.file().python()) {
        probe::DryRun run{caller.script, caller.test, caller.arguments, variant.target, unsaved, {}};
        run.configured = QFileInfo(snapshot.path).fileName() + "::" + variant.kernel.join('.');
        run.points = points;
        QStringList subject = QStringList{caller.script, caller.test.value_or("-")} + caller.arguments;
        QSet<QString> varied;
        for (const probe::Texts& point : points) {
            subject += point.keys() + point.values();
            varied.unite({point.keyBegin(), point.keyEnd()});
        }
        run.call = callOf(kernel, varied.values());
        // It is not yet known which of the others a tuner sets.
        run.call.removeIf([&](const auto& entry) {
            const Argument& argument = *findArgument(kernel.arguments, entry.key());
            return points.empty() && (argument.isByHand() || !argument.isTensor());
        });
        m_attempts.push_back({{variant.dialect->name(), run}, keyFor(subject)});
    }
    QTimer::singleShot(0, this, &ConfigurationSearch::goOn);
}

void ConfigurationSearch::goOn()
{
    if (m_attempts.empty())
        return Then(m_then)({}, QString(m_reason));
    const Attempt& attempt = m_attempts.front();
    const auto stored = attempt.key.isEmpty() ? std::nullopt : m_compiler.cache().find(attempt.key, Stage::None, false);
    m_entry = stored.value_or(CompileCache::Entry());
    if (stored)
        return receive({0, probe::Done()});
    m_ticket =
        m_compiler.pool().submit(m_interpreter, attempt.request, std::bind_front(&ConfigurationSearch::receive, this));
}

void ConfigurationSearch::receive(const probe::Event& event)
{
    if (event.as<probe::Configurations>())
        m_entry.events = {event.json};
    else if (const auto* failed = event.as<probe::Failed>(); failed && m_reason.isEmpty())
        m_reason = failed->failure.message.section('\n', 0, 0);
    else if (const auto* manifest = event.as<probe::Manifest>())
        m_entry.manifest = sealManifest(manifest->content);
    if (!event.as<probe::Done>())
        return;

    const QByteArray key = m_attempts.front().key;
    m_attempts.erase(m_attempts.begin());
    const auto listed = m_entry.events.isEmpty() ? std::nullopt : probe::decode(m_entry.events[0].toObject());
    if (std::exchange(m_ticket, 0) != 0 && listed && !key.isEmpty()
        && m_entry.manifest["complete_but_for_clock"].toBool())
        m_compiler.cache().store(key, m_entry);
    if (listed && listed->as<probe::Configurations>())
        Then{m_then}(listed->as<probe::Configurations>()->all, {});
    else
        goOn();
}

} // namespace tilescope
