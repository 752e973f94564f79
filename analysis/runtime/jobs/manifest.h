#pragma once

#include "analysis/runtime/hosts/stamps.h"

#include <QJsonObject>

#include <mutex>

namespace tilescope {

/// The probe's `manifest` event lists the files and environment variables that a compile read. This adds
/// what the variables hold now.
QJsonObject sealManifest(QJsonObject event);
/// The same in a fraction of the memory. Only its `imports` and `own_files` can still be read directly.
QJsonObject packManifest(const QJsonObject& manifest);
/// Only what the user's own code read, and without `file`.
QJsonObject ownPartOf(const QJsonObject& manifest, const QString& file);
/// Whether it lists `edited`, or if that is empty, anything that has changed on disk.
bool restsOnChange(const QJsonObject& manifest, const QString& edited);

/// Remembers the stamp of each file that it is asked about. Threads may share one.
class Stamps {
public:
    bool areAsIn(const QJsonObject& files);

private:
    std::mutex m_mutex;
    QHash<QString, QString> m_known;
};

/// Whether all of those are still as they were. Manifests that are checked together can share what is `known`.
bool isCurrent(const QJsonObject& manifest, Stamps* known = nullptr);

/// The variables that the compilers and the interpreter go by, whether or not Python is seen to read them.
QByteArray compilerEnvironment();

} // namespace tilescope
