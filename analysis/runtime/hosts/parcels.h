#pragma once

#include <QHash>
#include <QStringList>

namespace tilescope {

/// Files on their way to a host's mirror, as messages of its link. It reads the disk, and may do so on any thread.
class Parcels {
public:
    /// `root` is the mirror's.
    explicit Parcels(QString root) : m_root(std::move(root)) {}

    /// `set` is the folder that it belongs to; if it is empty, the host keeps no record of it.
    void add(const QString& set, const QString& path, const QString& stamp);
    const QByteArray& messages() const { return m_messages; }

    /// Why those files are more than anybody means to send; empty if they are not.
    static QString whyTooLarge(const QString& set, const QStringList& paths);

private:
    QString m_root;
    QByteArray m_messages;
};

} // namespace tilescope
