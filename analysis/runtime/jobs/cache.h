#pragma once

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/jobs/variant.h"

#include <QJsonArray>

#include <atomic>

namespace tilescope {

/// Whether it may be the machine's doing, such as a time-out or a full disk. No such failure is kept.
bool isAccident(const std::optional<Failure>& failure);

/// The probe's events for finished compiles, on disk. Any entry may vanish or be damaged at any time,
/// and is then simply a miss.
class CompileCache {
public:
    struct Entry {
        StatementMarks marks;
        Stage stage = Stage::None;
        QJsonObject manifest;
        QJsonArray events;
        bool hasFailed = false; ///< Or is otherwise good enough only for a command.
    };

    CompileCache(QString folder, qint64 mostBytes) : m_folder(std::move(folder)), m_mostBytes(mostBytes) {}

    /// Covers all that is known before a compile. What it turns out to read is in the entry's manifest.
    static QByteArray keyFor(const Variant& variant, const Interpreter& interpreter);

    /// The same for other work, which `subject` must describe in full.
    static QByteArray keyFor(const QByteArray& subject, const Interpreter& interpreter);

    /// An entry that is still current and reaches `stage`, or if that will do, fails on its way.
    std::optional<Entry> find(const QByteArray& key, Stage stage, bool takesFailure, Stamps* known = nullptr) const;
    /// Then removes the entries that have gone unused longest, until the folder is within its size.
    void store(const QByteArray& key, const Entry& entry) const;
    void remove(const QByteArray& key) const;

private:
    void trim() const;

    QString m_folder;
    qint64 m_mostBytes;
    /// The bytes that may be stored before the folder is listed again. Copies share it.
    std::shared_ptr<std::atomic<qint64>> m_room = std::make_shared<std::atomic<qint64>>(0);
};

} // namespace tilescope
