#pragma once

#include "analysis/project/module.h"
#include "analysis/project/project.h"

namespace tilescope {

class UseGraph;

/// A file whose dry run may show how kernels are called.
struct Caller {
    QString file;
    bool isTest = false;
    /// The kernels that are sought in it, by the test that reaches them; in a script, by the empty name. Each is
    /// `FILE::PATH`.
    QMap<QString, QStringList> sought{};
    QMap<QString, QStringList> remote{}; ///< The same, for the tests that are much farther from them.
    /// By the path of a module that it uses: the twin whose functions and classes are to take the place of that one's.
    QMap<QString, QString> twins{};
};

/// A project's modules, and who may call whom. It never changes.
class ProjectIndex {
public:
    using Modules = QMap<QString, ModulePtr>; ///< By path.

    ProjectIndex(ProjectPtr project, Modules modules, QStringList files = {});
    Q_DISABLE_COPY_MOVE(ProjectIndex)
    ~ProjectIndex() = default;

    const Project& project() const { return *m_project; }
    const Modules& modules() const { return m_modules; }
    /// The modules, and the project's C++ and other text.
    const QStringList& files() const { return m_files; }
    /// The few files that are nearest to the kernel, the most promising first.
    std::vector<const Caller*> callersOf(const QString& file, const QStringList& kernel) const;
    /// Null if the file defines no such kernel. `kernel` is its path, joined with dots.
    const Module::Kernel* find(const QString& file, const QString& kernel) const;

private:
    /// The file, the dialect that watches its run, and the folder of the twins that it gets.
    using CallerKey = std::tuple<QString, const Dialect*, QString>;
    struct Users;

    Users usersOf(const UseGraph& graph, const QString& path, const QStringList& symbols) const;
    Users usersOfTwin(const UseGraph& graph, const QString& path, const QStringList& namesakes) const;
    void chooseCallers(const QString& path, const Module::Kernel& kernel, const Users& users);

    ProjectPtr m_project;
    Modules m_modules;
    QStringList m_files;
    std::map<CallerKey, Caller> m_callers;
    QHash<QString, std::vector<const Caller*>> m_chosen; ///< By `FILE::PATH`.
};

} // namespace tilescope
