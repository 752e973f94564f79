#include "analysis/runtime/storage/save_file.h"

#include "analysis/syntax/source_file.h"

#include <QCoreApplication>
#include <QDir>
#include <QUuid>

#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// QSaveFile is of no use here: up to Qt 6.4 at least, it commits a file whose last write has failed.
namespace tilescope {
namespace {

class FileSaver {
    Q_DECLARE_TR_FUNCTIONS(FileSaver)

public:
    FileSaver(const QString& path, const QByteArray& bytes, Saving saving)
        : m_path(path), m_bytes(bytes), m_saving(saving), m_exists(stat(QFile::encodeName(path), &m_old) == 0)
    {
    }

    /// Returns why, if it could not.
    QString save()
    {
        if (m_exists && !S_ISREG(m_old.st_mode)) // a pipe or a terminal
            return writeTo(m_path);
        if (m_exists && access(QFile::encodeName(m_path), W_OK) != 0)
            return qt_error_string();
        for (int hops = 0; hops < 40 && QFileInfo(m_path).isSymLink(); ++hops)
            m_path =
                QFileInfo(m_path).exists() ? QFileInfo(m_path).canonicalFilePath() : QFileInfo(m_path).symLinkTarget();

        QFile draft(QFileInfo(m_path).path() + "/.tilescope-" + QUuid::createUuid().toString(QUuid::Id128).left(12));
        const bool isOpen = !m_exists && m_saving == Saving::ForUser
                                ? draft.open(writing | QIODevice::NewOnly)
                                : draft.open(writing | QIODevice::NewOnly, QFile::ReadOwner | QFile::WriteOwner);
        if (!isOpen)
            return draft.errorString();
        QString error = fill(draft, m_bytes);
        if (error.isEmpty() && !takeIdentity(draft.handle()))
            error = overwrite(draft.fileName());
        else if (error.isEmpty() && rename(QFile::encodeName(draft.fileName()), QFile::encodeName(m_path)) != 0)
            error = errno == EBUSY ? overwrite(draft.fileName()) : qt_error_string(); // a file mounted on its own
        if (!m_isTorn)
            draft.remove();
        return error;
    }

private:
    static constexpr auto writing = QIODevice::WriteOnly | QIODevice::Unbuffered;

    QString writeTo(const QString& path) const
    {
        QFile file(path);
        return file.open(writing) && file.write(m_bytes) == m_bytes.size() ? QString() : file.errorString();
    }

    QString fill(QFile& file, const QByteArray& bytes) const
    {
        for (QByteArrayView left = bytes; !left.isEmpty();) {
            const ssize_t written = pwrite(file.handle(), left.data(), left.size(), bytes.size() - left.size());
            if (written < 0 && errno != EINTR)
                return qt_error_string();
            left = left.sliced(std::max<ssize_t>(written, 0));
        }
        const bool isStored =
            ftruncate(file.handle(), bytes.size()) == 0 && (m_saving == Saving::Cached || fsync(file.handle()) == 0);
        return isStored ? QString() : qt_error_string();
    }

    /// False if the draft cannot stand in for the file.
    bool takeIdentity(int draft) const
    {
        if (!m_exists)
            return true;
        QByteArray attributes(4096, '\0');
        const bool hasAttributes = listxattr(QFile::encodeName(m_path), attributes.data(), attributes.size()) > 0
                                   && (attributes.contains("user.") || attributes.contains("_acl"));
        return m_old.st_nlink == 1 && !hasAttributes && fchown(draft, m_old.st_uid, m_old.st_gid) == 0
               && (m_saving != Saving::ForUser || fchmod(draft, m_old.st_mode & ALLPERMS) == 0);
    }

    /// The draft holds the whole text meanwhile, in case this is cut short.
    QString overwrite(const QString& draft)
    {
        QFile file(m_path);
        if (!file.open(QIODevice::ReadWrite | QIODevice::Unbuffered))
            return file.errorString();
        const QByteArray before = file.readAll();
        const QString error = fill(file, m_bytes);
        m_isTorn = !error.isEmpty() && !fill(file, before).isEmpty();
        return m_isTorn ? tr("%1. The file is damaged, and its new text is in %2").arg(error, draft) : error;
    }

    QString m_path;
    const QByteArray& m_bytes;
    Saving m_saving;
    struct stat m_old {};
    bool m_exists;
    bool m_isTorn = false;
};

} // namespace

QString saveFile(const QString& path, const QByteArray& bytes, Saving saving)
{
    const QString reason = FileSaver(path, bytes, saving).save();
    return reason.isEmpty() ? reason : FileSaver::tr("Cannot write %1: %2").arg(path, reason);
}

QString whyNoOutputTo(const QString& path, const QStringList& inputs)
{
    const QString real = QFileInfo(path).canonicalFilePath();
    const bool isInput = std::ranges::any_of(inputs, [&real](const QString& input) {
        std::error_code ignored;
        return std::filesystem::equivalent(QFile(real).filesystemFileName(), QFile(input).filesystemFileName(),
                                           ignored);
    });
    return isInput || isCppPath(real) || real.endsWith(".py")
               ? FileSaver::tr("%1 is source code, which this would overwrite").arg(path)
               : QString();
}

} // namespace tilescope
