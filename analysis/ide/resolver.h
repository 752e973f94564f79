#pragma once

#include "analysis/syntax/python_file.h"

#include <functional>
#include <set>

namespace tilescope {

struct Definition {
    QString path;
    SourceFilePtr file;
    Range range{}; ///< Of the name; empty for a module.
};

/// A file's present text, or null if there is none.
using FileReader = std::function<SourceFilePtr(const QString& path)>;

/// Follows Python's names to where they are bound: through imports, re-exports, classes, their bases and `self`.
class Resolver {
public:
    /// Modules are looked for in `importRoots`, and in the folders at and above the file that imports them.
    Resolver(QStringList importRoots, FileReader read) : m_roots(std::move(importRoots)), m_read(std::move(read)) {}

    SourceFilePtr read(const QString& path);
    /// Of the word that begins at `offset` in a Python file. An import that leads nowhere is its own definition.
    std::optional<Definition> resolve(const QString& path, const SourceFilePtr& file, int offset);

private:
    using Found = std::optional<Definition>;

    Found variable(const Definition& module, const QString& name, int offset);
    Found pastImport(const Definition& binding);
    Found moduleNamed(const QString& importer, const QString& dotted);
    Found submodule(const QString& folder, const QString& name);
    Found member(const Definition& owner, const QString& name);
    Found memberOfClass(const Definition& owner, Node definition, const QString& name);

    QStringList m_roots;
    FileReader m_read;
    QHash<QString, SourceFilePtr> m_files;
    /// What is being followed, since modules and classes may lead back to themselves.
    std::set<std::tuple<QString, int, QString>> m_underWay;
};

/// Whether that name is bound by an import statement.
bool isImport(const Definition& binding);

} // namespace tilescope
