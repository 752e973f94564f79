#pragma once

#include "analysis/runtime/jobs/task.h"
#include "app/lsp/positions.h"

#include <QDateTime>
#include <QJsonArray>

#include <deque>

namespace tilescope::lsp {

/// `workspace/symbol` over the kernel files on disk. It reads them on another thread, and never runs them.
class SymbolSearch {
public:
    struct Query {
        QStringList folders;
        QString text;
        Unit unit = Unit::Utf16;
        QHash<QString, QJsonArray> open; ///< By path: the symbols of the documents that the editor has.
        std::function<bool()> isWanted;
        std::function<void(const QJsonArray&)> answer;
    };

    /// Queries take turns, so that each finds what the one before has read.
    void start(Query query);

private:
    struct Entry {
        QDateTime changed;
        QJsonArray symbols;
    };
    using Known = QHash<QString, Entry>;

    static Known readFiles(const QStringList& folders, Unit unit, const Known& before, const std::stop_token& stop);
    void proceed();
    void answer(const Query& query) const;

    std::deque<Query> m_queries;
    Known m_known;
    Task m_reading;
};

} // namespace tilescope::lsp
