#include "analysis/runtime/jobs/api_listings.h"

namespace tilescope {

ApiListings::~ApiListings()
{
    for (const auto& [key, question] : m_questions)
        m_compiler.pool().cancel(question.ticket);
}

std::shared_ptr<const InstalledApi> ApiListings::of(const Interpreter& interpreter) const
{
    return m_known.value(interpreter.key());
}

void ApiListings::ask(const Interpreter& interpreter, const Dialect& dialect)
{
    const Interpreter plain{.python = interpreter.python,
                            .environment = interpreter.environment,
                            .isBackground = true,
                            .host = interpreter.host};
    const QByteArray key = CompileCache::keyFor("api of " + dialect.name().toUtf8(), plain);
    const auto [entry, isNew] = m_questions.try_emplace(key);
    if (!isNew)
        return;
    const auto read = [cache = m_compiler.cache(), key](const std::stop_token&) {
        const auto stored = cache.find(key, Stage::None, false);
        const auto event = stored ? probe::decode(stored->events[0].toObject()) : std::nullopt;
        return event && event->as<probe::Api>()
                   ? std::pair{event->as<probe::Api>()->modules, packManifest(stored->manifest)}
                   : std::pair{InstalledApi(), QJsonObject()};
    };
    entry->second.reading.start(read, [this, plain, &dialect, key](const auto& stored) {
        m_questions.at(key).manifest = stored.second;
        if (stored.first.isEmpty())
            run(plain, dialect, key);
        else
            add(plain, stored.first);
    });
}

void ApiListings::run(const Interpreter& interpreter, const Dialect& dialect, const QByteArray& key)
{
    const auto receive = [this, interpreter, key, answer = std::make_shared<QJsonArray>()](const probe::Event& event) {
        if (const auto* api = event.as<probe::Api>()) {
            answer->append(event.json);
            add(interpreter, api->modules);
        } else if (const auto* manifest = event.as<probe::Manifest>(); manifest && !answer->isEmpty()) {
            const QJsonObject sealed = sealManifest(manifest->content);
            m_questions.at(key).manifest = packManifest(sealed);
            m_compiler.cache().store(key, {{}, Stage::None, sealed, *answer});
        } else if (event.as<probe::Done>()) {
            m_questions.at(key).ticket = 0;
        }
    };
    m_questions.at(key).ticket = m_compiler.pool().submit(interpreter, {dialect.name(), probe::ListApi()}, receive);
}

void ApiListings::add(const Interpreter& interpreter, const InstalledApi& api)
{
    InstalledApi all = of(interpreter) ? *of(interpreter) : InstalledApi();
    all.insert(api);
    m_known[interpreter.key()] = std::make_shared<const InstalledApi>(std::move(all));
    emit arrived();
}

void ApiListings::forgetOutdated()
{
    std::erase_if(m_questions, [](const auto& entry) {
        const Question& question = entry.second;
        return question.ticket == 0 && !question.reading.isRunning()
               && (question.manifest.isEmpty() || !isCurrent(question.manifest));
    });
}

} // namespace tilescope
