#pragma once

#include "analysis/snapshot/options.h"

namespace tilescope::lsp {

/// What the client has chosen, and from that what may be done with each file. docs/lsp.md lists the options.
class Configuration {
public:
    Configuration();

    /// Keys that are absent keep their values. Returns what is wrong with the others, which then keep theirs too.
    QStringList apply(const QJsonObject& values);

    /// `path` is empty for a document that is no file.
    bool mayRun(const QString& path) const;
    /// What to ask the user to trust for the file's sake; empty if trust would not help.
    QString folderToTrust(const QString& path) const;
    Options optionsFor(const QString& path) const;

    QStringList folders; ///< The workspace's.
    bool showsHints = true;
    bool showsLenses = true;

private:
    QString workspaceFolderOf(const QString& path) const;
    bool isVouchedFor(const QString& path) const;
    QString interpreter() const;
    QString untrustedHomeOfInterpreter() const;

    QString m_usualPython;
    QString m_python;
    QString m_host;
    std::optional<Target> m_target;
    QStringList m_ignored;
    bool m_isTrusted = false;
    bool m_isStatic = false;
};

} // namespace tilescope::lsp
