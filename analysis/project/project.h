#pragma once

#include "analysis/project/host_spec.h"
#include "analysis/target/target.h"

#include <QMap>
#include <QRegularExpression>
#include <memory>

namespace tilescope {

/// What a project says of itself: docs/projects.md. All paths are absolute.
struct Project {
    struct Problem {
        int line = 0;
        QString message;
    };

    QString root;
    QString file{}; ///< The one that has its settings, if any.
    std::vector<Problem> problems{};

    QString python{};
    std::vector<Target> targets{};
    std::vector<QRegularExpression> excluded{};
    QStringList ignoredCodes{};
    std::optional<QStringList> searched{}; ///< Where to look for calls; if absent, everywhere.
    QMap<QString, QString> environment{};
    QMap<QString, qint64> limits{};
    QMap<QString, HostSpec> hosts{};

    QStringList importRoots{};  ///< Where its own modules are imported from. The root comes first.
    QStringList requirements{}; ///< The packages that it asks for, as it spells them.
    QStringList testFiles{"test_*.py", "*_test.py"};
    QByteArray digest{}; ///< Of the files that all this was read from.

    /// Also true of what lies in an excluded folder.
    bool excludes(const QString& path) const;
    bool searches(const QString& path) const;
    bool isTestFile(const QString& path) const;
    /// The folder that marks a file as being for an accelerator that we have no compiler for, if there is one.
    QString otherBackEndOf(const QString& path) const;
    QString relative(const QString& path) const;
};

using ProjectPtr = std::shared_ptr<const Project>;

/// The nearest folder at or above `path` that is a project; empty if there is none.
QString projectRootOf(const QString& path);
/// The same, or else the folder that `path` is or lies in.
QString projectFolderOf(const QString& path);
/// What to ask trust for, so that the file gets its project's settings and tests.
QString folderAround(const QString& file);
/// Unless it `isTrusted`, its own settings are not read.
ProjectPtr readProject(const QString& root, bool isTrusted);

} // namespace tilescope
