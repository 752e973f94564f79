#pragma once

#include <QHash>
#include <QString>

namespace tilescope {

/// Changes whenever the file does. It must agree with probe/base/stamps.py. The change time catches tools that put
/// the modification time back. For a name that `HostStamps` has given, it is what that host last said.
QString stampOf(const QString& path);

/// What one host has said of its files and variables. A manifest lists them by these names among our own files, so
/// any thread can check it without asking the host.
class HostStamps {
public:
    explicit HostStamps(const QString& key);

    QString nameOfFile(const QString& path) const { return m_prefix + path; }
    /// The empty name stands for all that compilers read out of Python's sight.
    QString nameOfVariable(const QString& name) const { return m_prefix + "/$/" + name; }

    /// Forgets the files.
    void reset(const QHash<QString, QString>& variables) const;
    void update(const QHash<QString, QString>& files) const;
    /// Takes only those of which nothing was known, since the others may be older, and returns them.
    QHash<QString, QString> addUnknown(QHash<QString, QString> files) const;

private:
    QString m_prefix;
};

} // namespace tilescope
