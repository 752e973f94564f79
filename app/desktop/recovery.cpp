#include "app/desktop/recovery.h"

#include "analysis/runtime/storage/storage.h"

#include <QCryptographicHash>
#include <QDir>
#include <QUuid>

namespace tilescope {
namespace {

constexpr int recoveryVersion = 1;

QDir recoveryFolder()
{
    return dataFolder() + "/recovered";
}

} // namespace

RecoveryCopy::RecoveryCopy()
    : RecoveryCopy(recoveryFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json"))
{
}

RecoveryCopy::RecoveryCopy(const QString& path) : m_path(path), m_holder(path + ".held")
{
    m_holder.setStaleLockTime(0); // it goes stale only when its process has ended
}

std::vector<std::unique_ptr<RecoveryCopy>> RecoveryCopy::abandoned()
{
    std::vector<std::unique_ptr<RecoveryCopy>> copies;
    for (const QFileInfo& entry : recoveryFolder().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        std::unique_ptr<RecoveryCopy> copy(new RecoveryCopy(entry.filePath()));
        if (copy->m_holder.tryLock() && !copy->read().file.isEmpty())
            copies.push_back(std::move(copy));
    }
    return copies;
}

QByteArray RecoveryCopy::digestOf(const QByteArray& text)
{
    return QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex();
}

RecoveryCopy::Content RecoveryCopy::read() const
{
    const QJsonObject json = StoredJson(m_path, recoveryVersion).read();
    return {json["file"].toString(),
            json.contains("bytes") ? QByteArray::fromBase64(json["bytes"].toString().toLatin1())
                                   : json["text"].toString().toUtf8(),
            json["base"].toString().toLatin1()};
}

QString RecoveryCopy::write(const Content& content)
{
    makePrivateFolder(recoveryFolder().path());
    if (!m_holder.isLocked())
        m_holder.tryLock();
    return StoredJson(m_path, recoveryVersion).update([&content](QJsonObject& json) {
        json["file"] = content.file;
        json["text"] = QString::fromUtf8(content.text);
        json["bytes"] = content.text.isValidUtf8() ? QJsonValue(QJsonValue::Undefined)
                                                   : QString::fromLatin1(content.text.toBase64());
        json["base"] = QString::fromLatin1(content.base);
    });
}

void RecoveryCopy::discard()
{
    QFile::remove(m_path);
    m_holder.unlock();
}

} // namespace tilescope
