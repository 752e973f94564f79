#pragma once

#include "analysis/runtime/hosts/link.h"

#include <QDateTime>
#include <QPointer>
#include <QSet>

namespace tilescope {

/// What some work needs on a host. All paths are absolute, and of this machine.
struct Cargo {
    QStringList subjects{};   ///< Files or folders. The project of each goes along.
    QStringList named{};      ///< The same, and such a file goes even if git ignores it: it is to be compiled or run.
    QStringList ownFolders{}; ///< Tilescope's, with all that is in them.
    QStringList temporary{};  ///< The same, for this link only.
    QStringList places{};     ///< Folders that must exist there, if only empty.
    QStringList outputs{};    ///< The same, and what programs write there is known by our paths.
};

/// Keeps the copies on a host as the files are here, over one link. probe/host/mirror.py is its other half.
///
/// Files come in sets, such as a project. The first time, the host says which of a set it lacks, which takes a round
/// trip. After that we know, and the only round trip is the one that confirms all.
class Mirror : public QObject {
    Q_OBJECT

public:
    /// The stamps of files, by path.
    using Files = QHash<QString, QString>;
    /// By the path of a set's folder, or of its only file.
    using Sets = QMap<QString, Files>;
    using Then = std::function<void(const QString& error)>;

    Mirror(Link& link, QString hostName, QString root)
        : m_link(link), m_name(std::move(hostName)), m_root(std::move(root))
    {
    }

    /// `then` is called from the event loop, once the files are there as they are now.
    void send(const Cargo& cargo, const Then& then);
    /// A program there may have changed the copies, so the host is asked again.
    void doubt() { m_trusted.clear(); }
    void receive(const QJsonObject& message, const QByteArray& data);
    /// Ends all that waits.
    void abandon(const QString& error);

    const QString& root() const { return m_root; }
    /// The folders that have copies, by every name that they were given.
    const QSet<QString>& folders() const { return m_folders; }
    bool holds(const QString& path) const;
    /// The copies may lack what has changed since.
    const QDateTime& listedAt() const { return m_listedAt; }

signals:
    /// With each confirmation: the host's watched files that are not as we took them to be.
    void stampsChanged(const tilescope::Mirror::Files& stamps);

private:
    struct Round {
        Cargo cargo;
        std::vector<Then> waiting;
        QDateTime begun;
        QMap<QString, QStringList> projects;
        QStringList looseFolders;
        QStringList namedFiles;
        QJsonObject aliases;
        int unlisted = 0;
        Sets listed;
        QString error;
    };

    void begin();
    void place(const QString& subject);
    void stampAll();
    void offer();
    void transfer(const QJsonObject& wanted);
    void conclude(const QString& error);
    template<typename Work, typename Done>
    void inBackground(Work work, Done done);

    Link& m_link;
    QString m_name;
    QString m_root;
    Round m_next;
    std::optional<Round> m_round;
    Sets m_sent;
    QSet<QString> m_trusted; ///< The sets that are known to be there as in `m_sent`.
    QSet<QString> m_folders;
    QDateTime m_listedAt;
};

QJsonObject stampsToJson(const Mirror::Files& stamps);
Mirror::Files stampsFromJson(const QJsonObject& json);

} // namespace tilescope
