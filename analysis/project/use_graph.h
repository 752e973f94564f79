#pragma once

#include "analysis/project/index.h"

namespace tilescope {

/// Which symbols of a project use which, through imports, re-exports and fixtures.
class UseGraph {
public:
    struct User {
        QString file;
        QString symbol;
        int distance = 0;
    };

    UseGraph(const Project& project, const ProjectIndex::Modules& modules);

    /// The tests and the scripts that lead to those of a file's symbols, the nearest first.
    std::vector<User> entriesTo(const QString& path, const QStringList& symbols) const;
    /// The other files whose kernels use the macros or helpers of this one.
    QStringList filesBuiltOn(const QString& path) const;

private:
    struct File {
        QString path;
        const Module* module = nullptr;
        int firstNode = 0;
        QHash<QString, int> nodes{};
        QStringList roots{}; ///< Where its absolute imports are looked for.
        bool isTest = false;
        bool isScript = false;
    };

    void resolve(const File& file, const QString& dotted, int depth, QList<int>& found) const;
    void resolveImport(const File& file, const QString& dotted, int depth, QList<int>& found) const;
    bool resolveBelow(QString folder, const QString& dotted, int depth, QList<int>& found) const;
    void link(const File& file);
    const File* fileAt(const QString& path) const;

    std::vector<File> m_files;
    QHash<QString, int> m_byPath;
    QSet<QString> m_folders;
    QMultiHash<QString, int> m_definers;  ///< The files that define each name.
    QMultiHash<QString, int> m_operators; ///< Nodes, by their `operatorName`.
    std::vector<int> m_fileOfNode;
    std::vector<std::vector<int>> m_users;
    mutable QHash<std::pair<const File*, QString>, QList<int>> m_resolved;
};

} // namespace tilescope
