#pragma once

#include "analysis/runtime/storage/source_walker.h"
#include "app/lsp/positions.h"

#include <QDateTime>
#include <QJsonArray>
#include <QObject>

#include <functional>

namespace tilescope::lsp {

/// `workspace/symbol` over the kernel files on disk. It reads them, never runs them, and yields every few
/// milliseconds so that typing is not held up.
class SymbolSearch : public QObject {
public:
    struct Query {
        QString text;
        Unit unit = Unit::Utf16;
        QHash<QString, QJsonArray> open; ///< By path: the symbols of the documents that the editor has.
        std::function<bool()> isWanted;
        std::function<void(const QJsonArray&)> answer;
    };

    void start(const QStringList& folders, Query query);

private:
    struct Run {
        SourceWalker walker;
        Query query;
        QHash<QString, QJsonArray> found;
    };
    struct Entry {
        QDateTime changed;
        QJsonArray symbols;
    };

    void proceed(const std::shared_ptr<Run>& run);
    QJsonArray symbolsOf(const QFileInfo& file, Unit unit);

    QHash<QString, Entry> m_known;
};

} // namespace tilescope::lsp
