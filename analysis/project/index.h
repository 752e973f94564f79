#pragma once

#include "analysis/project/module.h"
#include "analysis/project/project.h"

namespace tilescope {

/// A file whose dry run may show how kernels are called.
struct Caller {
    QString file;
    bool isTest = false;
    /// The kernels that are sought in it, by the test that reaches them; in a script, by the empty name. Each is
    /// `FILE::PATH`.
    QMap<QString, QStringList> sought{};
};

/// A project's modules, and who may call whom. It never changes.
class ProjectIndex {
public:
    using Modules = QMap<QString, ModulePtr>; ///< By path.

    ProjectIndex(ProjectPtr project, Modules modules);

    const Project& project() const { return *m_project; }
    const Modules& modules() const { return m_modules; }
    /// The few files that are nearest to the kernel, the most promising first.
    std::vector<Caller> callersOf(const QString& file, const QStringList& kernel, const Dialect* dialect) const;
    /// Null if the file defines no such kernel. `kernel` is its path, joined with dots.
    const Module::Kernel* find(const QString& file, const QString& kernel) const;

private:
    ProjectPtr m_project;
    Modules m_modules;
    QHash<QString, QStringList> m_chosen; ///< By `FILE::PATH`.
    std::map<std::pair<QString, const Dialect*>, Caller> m_callers;
};

} // namespace tilescope
