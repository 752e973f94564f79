#include "analysis/runtime/jobs/cache.h"

#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/probe/probe_process.h"
#include "analysis/runtime/storage/storage.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonDocument>

namespace tilescope {
namespace {

constexpr QByteArrayView magic = "tilescope cache 1\n";
constexpr int quickCompression = 1;

QByteArray checksumOf(const QByteArray& bytes)
{
    return QCryptographicHash::hash(bytes, QCryptographicHash::Md5);
}

} // namespace

bool isAccident(const std::optional<Failure>& failure)
{
    using enum Failure::Cause;
    return failure
           && std::ranges::count(std::array{Python, Argument, Compiler, StaticAssert, NotReached}, failure->cause) == 0;
}

QByteArray CompileCache::keyFor(const Variant& variant, const Interpreter& interpreter)
{
    return keyFor(variant.identity(), interpreter);
}

QByteArray CompileCache::keyFor(const QByteArray& subject, const Interpreter& interpreter)
{
    static const QByteArray probe = checksumOf(probeSources());
    return QCryptographicHash::hash(
               probe + subject
                   + (QStringList{interpreter.key()} + interpreter.importRoots + interpreter.requirements)
                         .join('\n')
                         .toUtf8()
                   + '\n' + compilerEnvironment(),
               QCryptographicHash::Sha256)
        .toHex();
}

std::optional<CompileCache::Entry> CompileCache::find(const QByteArray& key, Stage stage, bool takesFailure,
                                                      Stamps* known) const
{
    QFile file(m_folder + '/' + QString::fromLatin1(key));
    if (!file.open(QIODevice::ReadOnly) || file.read(magic.size()) != magic)
        return std::nullopt;
    const QByteArray checksum = file.read(QCryptographicHash::hashLength(QCryptographicHash::Md5));
    const QByteArray packed = file.readAll();
    const QJsonDocument stored =
        QJsonDocument::fromJson(checksumOf(packed) == checksum ? qUncompress(packed) : QByteArray());

    Entry entry{{},
                static_cast<Stage>(stored["stage"].toInt()),
                stored["manifest"].toObject(),
                stored["events"].toArray(),
                stored["failed"].toBool()};
    if ((entry.stage < stage && !(entry.hasFailed && takesFailure)) || !isCurrent(entry.manifest, known))
        return std::nullopt;
    for (const QJsonValue mark : stored["marks"].toArray())
        entry.marks.push_back({mark[0].toInt(), mark[1].toInt(), mark[2].toString().toULongLong()});
    file.setFileTime(QDateTime::currentDateTimeUtc(), QFileDevice::FileModificationTime);
    return entry;
}

void CompileCache::store(const QByteArray& key, const Entry& entry) const
{
    QJsonArray marks;
    for (const StatementMark& mark : entry.marks)
        marks.append(QJsonArray{mark.firstLine, mark.lastLine, QString::number(mark.hash)});
    const QJsonObject stored{{"stage", static_cast<int>(entry.stage)},
                             {"failed", entry.hasFailed},
                             {"marks", marks},
                             {"manifest", entry.manifest},
                             {"events", entry.events}};
    const QByteArray packed = qCompress(QJsonDocument(stored).toJson(QJsonDocument::Compact), quickCompression);

    // The checksum makes a torn entry harmless, and one that cannot be stored only costs a compile.
    const QByteArray bytes = magic.toByteArray() + checksumOf(packed) + packed;
    std::ignore = storeFile(m_folder + '/' + QString::fromLatin1(key), bytes, Saving::Cached);
    if ((*m_room -= bytes.size()) < 0)
        trim();
}

void CompileCache::remove(const QByteArray& key) const
{
    QFile::remove(m_folder + '/' + QString::fromLatin1(key));
}

void CompileCache::trim() const
{
    // Other processes store here too, so even an empty folder is listed again after this much.
    const qint64 slack = m_mostBytes / 16;
    const QFileInfoList entries = QDir(m_folder).entryInfoList(QDir::Files, QDir::Time | QDir::Reversed);
    qint64 total = 0;
    for (const QFileInfo& entry : entries)
        total += entry.size();
    const qint64 goal = total > m_mostBytes ? m_mostBytes - slack : total;
    for (auto oldest = entries.begin(); total > goal; ++oldest) {
        total -= oldest->size();
        QFile::remove(oldest->filePath());
    }
    *m_room = std::min(slack, m_mostBytes - total);
}

} // namespace tilescope
