#include "app/lsp/symbol_search.h"

#include "analysis/dialects/dialects.h"
#include "analysis/ide/places.h"
#include "analysis/runtime/storage/source_walker.h"
#include "analysis/runtime/storage/text_file.h"
#include "app/lsp/features.h"

#include <QUrl>

namespace tilescope::lsp {
namespace {

constexpr qsizetype mostSymbols = 2000;

QJsonArray symbolsOnDisk(const QString& path, Unit unit)
{
    const QByteArray text = readTextFile(path).utf8;
    if (std::ranges::none_of(dialects(), [&text](const Dialect* dialect) { return dialect->mayBeIn(text); }))
        return {};
    const Snapshot snapshot = staticSnapshot(path, text);
    return snapshot.hasDeviceCode() ? flatSymbols(outline(snapshot), Positions(text, unit),
                                                  QUrl::fromLocalFile(path).toString(QUrl::FullyEncoded))
                                    : QJsonArray();
}

} // namespace

void SymbolSearch::start(Query query)
{
    m_queries.push_back(std::move(query));
    if (!m_reading.isRunning())
        proceed();
}

SymbolSearch::Known SymbolSearch::readFiles(const QStringList& folders, Unit unit, const Known& before,
                                            const std::stop_token& stop)
{
    Known known;
    for (SourceWalker walker(folders); !walker.isDone() && !stop.stop_requested();) {
        if (const auto file = walker.step()) {
            Entry& entry = known[file->filePath()] = before.value(file->filePath());
            if (entry.changed != file->metadataChangeTime())
                entry = {file->metadataChangeTime(), symbolsOnDisk(file->filePath(), unit)};
        }
    }
    return known;
}

void SymbolSearch::proceed()
{
    std::erase_if(m_queries, [](const Query& query) { return !query.isWanted(); });
    if (m_queries.empty())
        return;
    m_reading.start([folders = m_queries.front().folders, unit = m_queries.front().unit,
                     before = m_known](const std::stop_token& stop) { return readFiles(folders, unit, before, stop); },
                    [this](Known known) {
                        m_known = std::move(known);
                        if (m_queries.front().isWanted())
                            answer(m_queries.front());
                        m_queries.pop_front();
                        proceed();
                    });
}

void SymbolSearch::answer(const Query& query) const
{
    QStringList paths = m_known.keys() + query.open.keys();
    paths.sort();
    paths.removeDuplicates();
    QJsonArray result;
    for (const QString& path : paths) {
        for (const QJsonValue symbol : query.open.value(path, m_known.value(path).symbols)) {
            if (result.size() < mostSymbols && fuzzyScore(symbol["name"].toString(), query.text) > 0)
                result.append(symbol);
        }
    }
    query.answer(result);
}

} // namespace tilescope::lsp
