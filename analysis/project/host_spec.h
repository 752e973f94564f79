#pragma once

#include <QStringList>

namespace tilescope {

/// Another machine, and how to reach it: docs/hosts.md.
struct HostSpec {
    QString name;
    QStringList command{}; ///< Empty until the name has been looked up.
    QString python{};
    QString error{}; ///< Why it cannot be used.

    /// Hosts with the same key share a connection.
    QString key() const { return (QStringList{name, python, error} + command).join(QChar::Null); }
    bool operator==(const HostSpec&) const = default;
};

} // namespace tilescope
