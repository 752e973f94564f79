#pragma once

#include "analysis/runtime/jobs/variant.h"

#include <QJsonArray>

namespace tilescope {

/// The probe's events for finished compiles, on disk. Any entry may vanish or be damaged at any time,
/// and is then simply a miss.
class CompileCache {
public:
    struct Entry {
        StatementMarks marks;
        Stage stage = Stage::None;
        QJsonObject manifest;
        QJsonArray events;
    };

    CompileCache(QString folder, qint64 mostBytes) : m_folder(std::move(folder)), m_mostBytes(mostBytes) {}

    /// Covers all that is known before a compile. What it turns out to read is in the entry's manifest.
    static QByteArray keyFor(const Variant& variant, const QString& python);

    /// An entry that is still current and reaches `stage`.
    std::optional<Entry> find(const QByteArray& key, Stage stage) const;
    /// Then removes the entries that have gone unused longest, until the folder is within its size.
    void store(const QByteArray& key, const Entry& entry) const;

private:
    QString m_folder;
    qint64 m_mostBytes;
};

} // namespace tilescope
