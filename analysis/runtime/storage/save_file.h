#pragma once

#include <QByteArray>
#include <QStringList>

namespace tilescope {

enum class Saving {
    ForUser, ///< The file keeps its permissions, or gets the usual ones.
    Private, ///< Only its owner can read it.
    Cached,  ///< Private, and with no wait for the disk: a crash of the machine may tear it.
};

/// The one function that writes files. It writes all of `bytes`, or leaves the file as it was and returns why.
/// Links, owner, group and access lists are kept.
[[nodiscard]] QString saveFile(const QString& path, const QByteArray& bytes, Saving saving = Saving::ForUser);

/// Why a picture or an array must not be written to `path`; empty if it may. `inputs` are the files being read.
QString whyNoOutputTo(const QString& path, const QStringList& inputs = {});

} // namespace tilescope
