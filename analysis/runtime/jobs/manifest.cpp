#include "analysis/runtime/jobs/manifest.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/probe/probe_process.h"

#include <QCryptographicHash>
#include <QFile>
#include <QFileInfo>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

/// A hash, since a variable may hold a secret that has no place in the cache.
QString fingerprintOf(const QStringList& variables)
{
    const QProcessEnvironment environment = probeEnvironment(true);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (const QString& name : variables)
        hash.addData((environment.contains(name) ? name + '=' + environment.value(name) : name).toUtf8() + '\0');
    return QString::fromLatin1(hash.result().toHex());
}

} // namespace

QJsonObject packManifest(const QJsonObject& manifest)
{
    if (manifest.isEmpty())
        return manifest;
    const QByteArray packed = qCompress(QJsonDocument(manifest).toJson(QJsonDocument::Compact), 1).toBase64();
    return {{"imports", manifest["imports"]}, {"own_files", manifest["own_files"]}, {"packed", QLatin1String(packed)}};
}

bool Stamps::areAsIn(const QJsonObject& files)
{
    const std::scoped_lock lock(m_mutex);
    for (auto file = files.begin(); file != files.end(); ++file) {
        QString& stamp = m_known[file.key()];
        if (stamp.isEmpty())
            stamp = stampOf(file.key());
        if (stamp != file->toString())
            return false;
    }
    return true;
}

bool isCurrent(const QJsonObject& manifest, Stamps* known)
{
    if (const QByteArray packed = manifest["packed"].toString().toLatin1(); !packed.isEmpty())
        return isCurrent(QJsonDocument::fromJson(qUncompress(QByteArray::fromBase64(packed))).object(), known);
    Stamps own;
    return (known ? *known : own).areAsIn(manifest["files"].toObject())
           && manifest["environment"] == fingerprintOf(manifest["variables"].toVariant().toStringList());
}

QJsonObject ownPartOf(const QJsonObject& manifest, const QString& file)
{
    QJsonObject files;
    for (const QString& path : toStringList(manifest["own_files"])) {
        if (path != file && (!QFileInfo::exists(path) || QFileInfo(path) != QFileInfo(file)))
            files[path] = manifest["files"][path];
    }
    return sealManifest({{"files", files}, {"variables", manifest["own_variables"]}});
}

bool restsOnChange(const QJsonObject& manifest, const QString& edited)
{
    if (!edited.isEmpty())
        return manifest["imports"].toArray().contains(edited) || manifest["files"].toObject().contains(edited);
    return !manifest.isEmpty() && !isCurrent(manifest);
}

QJsonObject sealManifest(QJsonObject event)
{
    event["environment"] = fingerprintOf(event["variables"].toVariant().toStringList());
    return event;
}

QByteArray compilerEnvironment()
{
    static const QRegularExpression relevant(
        R"(^(TILELANG|TL_|TVM|CUDA|NVCC|ROCM|HIP|PYTHON|CONDA_PREFIX|LD_|(PATH|CPATH|CPLUS_INCLUDE_PATH|CC|CXX)=))");
    QStringList entries = probeEnvironment(true).toStringList().filter(relevant);
    entries.sort();
    return entries.join('\n').toUtf8();
}

} // namespace tilescope
