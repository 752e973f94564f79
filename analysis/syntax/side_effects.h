#pragma once

#include "analysis/syntax/python_file.h"

#include <map>
#include <set>

namespace tilescope {

/// Which top-level statements may change what a name stands for, themselves or through the functions that they call.
/// It goes by the text alone, and errs on the side of "may".
class SideEffects {
public:
    /// How sure a change is.
    enum class Force { Possible, Plain };

    struct Changers {
        std::map<const TopLevel*, Force> running; ///< As they run.
        std::map<const TopLevel*, Force> called;  ///< When what they define is called.
    };

    /// Stand for what has no name: all that the user's own modules hold, the process's settings, and any variable.
    static constexpr auto modules = "<modules>";
    static constexpr auto process = "<process>";
    static constexpr auto everything = "<everything>";

    /// `kernels` are the statements that define kernels and macros.
    SideEffects(const PythonFile& file, std::set<const TopLevel*> kernels);

    /// The name that changes to `name` are listed under.
    QString groupOf(const QString& name) const;
    const Changers& changersOf(const QString& group) const;
    /// Whether a compile can afford to run it: it leads to no kernel, no tensor and no module of the user's.
    bool isLight(const TopLevel& statement) const;
    /// Whether what it binds may rest on state that no name shows: an iterator's, a cache's, a generator of random
    /// numbers', a file's.
    bool mayRestOnHiddenState(const TopLevel& statement) const;
    /// Whether running the file may lead to a call of what `definition` defines.
    bool mayBeCalled(const TopLevel& definition) const;

private:
    struct Seed {
        const TopLevel* statement;
        Force force;
        bool isDeferred;
    };

    void note(const TopLevel& statement, const Touch& touch);
    QString pathOf(const QString& dotted) const;
    bool mayBeMutable(const QString& name) const;
    const std::vector<const TopLevel*>& usersOf(const QString& name) const;
    Changers spread(std::vector<Seed> seeds) const;

    const PythonFile& m_file;
    std::set<const TopLevel*> m_kernels;
    NameSet m_kernelNames;
    NameSet m_ownImports;
    NameSet m_libraries;
    NameSet m_definitions;
    NameSet m_data;
    NameSet m_containers;
    QHash<QString, std::vector<Seed>> m_seeds;
    mutable std::optional<QHash<QString, std::vector<const TopLevel*>>> m_users;
    mutable std::map<QString, Changers> m_changers;
    mutable std::optional<std::set<const TopLevel*>> m_heavy;
};

} // namespace tilescope
