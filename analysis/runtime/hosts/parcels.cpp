#include "analysis/runtime/hosts/parcels.h"

#include "analysis/runtime/hosts/link.h"
#include "analysis/syntax/source_file.h"

#include <QDir>
#include <QJsonArray>
#include <QLocale>

namespace tilescope {

void Parcels::add(const QString& set, const QString& path, const QString& stamp)
{
    constexpr qint64 pieceBytes = 1 << 20;
    QJsonObject fields{{"set", set}, {"path", path}, {"stamp", stamp}};
    const QFileInfo info(path);
    if (info.isSymLink()) {
        // What a link leads to outside is not the project's to give away, unless it is code.
        const QString target = info.exists() ? info.canonicalFilePath() : info.symLinkTarget();
        const bool isInside = (target + '/').startsWith(set + '/');
        if (isInside || !info.isFile() || !(target.endsWith(".py") || isCppPath(target))) {
            fields["link"] = isInside ? m_root + target : target;
            m_messages += Link::encode("put", fields);
            return;
        }
    }
    QFile file(path);
    if (!info.isFile() || !file.open(QIODevice::ReadOnly)) {
        m_messages += Link::encode("drop", {{"set", set}, {"paths", QJsonArray{path}}});
        return;
    }
    fields["is_executable"] = info.isExecutable();
    for (bool isLast = false; !isLast;) {
        fields["offset"] = file.pos();
        const QByteArray piece = file.read(pieceBytes);
        fields["is_last"] = isLast = piece.size() < pieceBytes;
        m_messages += Link::encode("put", fields, piece);
    }
}

QString Parcels::whyTooLarge(const QString& set, const QStringList& paths)
{
    constexpr qint64 mostBytes = qint64{1} << 30;
    qint64 total = 0;
    std::pair<qint64, QString> largest;
    for (const QString& path : paths) {
        const QFileInfo file(path);
        const qint64 size = file.isSymLink() ? 0 : file.size();
        total += size;
        largest = std::max(largest, {size, path});
    }
    const auto spelled = [](qint64 bytes) { return QLocale::c().formattedDataSize(bytes, 1); };
    return total <= mostBytes ? QString()
                              : Host::tr("%1 has %2 to send, and the limit is %3. Name in .gitignore what the host "
                                         "does not need; the largest file is %4.")
                                    .arg(set, spelled(total), spelled(mostBytes), largest.second);
}

} // namespace tilescope
