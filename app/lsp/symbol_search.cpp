#include "app/lsp/symbol_search.h"

#include "analysis/dialects/dialects.h"
#include "analysis/runtime/storage/text_file.h"
#include "app/lsp/features.h"

#include <QDeadlineTimer>
#include <QTimer>
#include <QUrl>

namespace tilescope::lsp {
namespace {

constexpr std::chrono::milliseconds timeSlice{5};
constexpr qsizetype mostSymbols = 2000;

/// The letters of `query` stand in `name`, in their order.
bool matches(const QString& name, const QString& query)
{
    qsizetype at = 0;
    return std::ranges::all_of(query, [&](QChar c) { return (at = name.indexOf(c, at, Qt::CaseInsensitive) + 1) > 0; });
}

} // namespace

void SymbolSearch::start(const QStringList& folders, Query query)
{
    const QHash<QString, QJsonArray> open = query.open;
    proceed(std::make_shared<Run>(Run{SourceWalker(folders), std::move(query), open}));
}

void SymbolSearch::proceed(const std::shared_ptr<Run>& run)
{
    if (!run->query.isWanted())
        return;
    for (const QDeadlineTimer slice(timeSlice); !run->walker.isDone();) {
        if (slice.hasExpired()) {
            QTimer::singleShot(0, this, [this, run] { proceed(run); });
            return;
        }
        if (const auto file = run->walker.step(); file && !run->found.contains(file->filePath()))
            run->found.insert(file->filePath(), symbolsOf(*file, run->query.unit));
    }
    QStringList paths = run->found.keys();
    paths.sort();
    QJsonArray result;
    for (const QString& path : paths) {
        for (const QJsonValue symbol : run->found.value(path)) {
            if (result.size() < mostSymbols && matches(symbol["name"].toString(), run->query.text))
                result.append(symbol);
        }
    }
    run->query.answer(result);
}

QJsonArray SymbolSearch::symbolsOf(const QFileInfo& file, Unit unit)
{
    Entry& entry = m_known[file.filePath()];
    if (entry.changed == file.metadataChangeTime())
        return entry.symbols;
    entry = {file.metadataChangeTime(), {}};
    const QByteArray text = readTextFile(file.filePath()).utf8;
    if (std::ranges::none_of(dialects(), [&text](const Dialect* dialect) { return dialect->mayBeIn(text); }))
        return {};
    if (const Snapshot snapshot = staticSnapshot(file.filePath(), text); snapshot.hasDeviceCode())
        entry.symbols = flatSymbols(outline(snapshot), Positions(text, unit),
                                    QUrl::fromLocalFile(file.filePath()).toString(QUrl::FullyEncoded));
    return entry.symbols;
}

} // namespace tilescope::lsp
