#pragma once

#include <QLockFile>

#include <memory>
#include <vector>

namespace tilescope {

/// A copy of one page's unsaved text, which stays on disk if the window is killed. docs/files.md has the format.
class RecoveryCopy {
public:
    struct Content {
        QString file;
        QByteArray text;
        QByteArray base; ///< `digestOf` the file as it was when the editing began.
    };

    /// An empty one, with a name of its own.
    RecoveryCopy();
    /// Those that no running window holds, the latest first. They are held from now on.
    static std::vector<std::unique_ptr<RecoveryCopy>> abandoned();
    static QByteArray digestOf(const QByteArray& text);

    Content read() const;
    /// Returns why, if it could not.
    QString write(const Content& content);
    void discard();

private:
    explicit RecoveryCopy(const QString& path);

    QString m_path;
    QLockFile m_holder;
};

} // namespace tilescope
