#pragma once

#include "analysis/syntax/mend.h"
#include "analysis/syntax/touches.h"

#include <mutex>

namespace tilescope {

/// A statement that runs when the file does: at the top level, or directly under `if __name__ == "__main__":`.
struct TopLevel {
    /// What depends on the statement's text alone, and so carries over from one revision to the next.
    struct Names {
        NameSet binds;
        NameSet uses;
        NameSet imports{}; ///< Those of `binds` that an import binds.
        std::vector<Touch> touches{};
        bool makesContainer = false; ///< It has a list, a dict, a set or a class in it.
    };

    Node node;
    Node guard; ///< The `if __name__ ...` around it, if any.
    Range range;
    std::shared_ptr<const Names> names;
};

/// One revision of a Python document, parsed.
class PythonFile : public SourceFile {
public:
    explicit PythonFile(QByteArray utf8, const PythonFile* previous = nullptr);

    const PythonFile* python() const override { return this; }
    Node root() const { return m_tree->root(); }
    const std::vector<TopLevel>& topLevel() const { return m_topLevel; }
    /// The last that begins at or before `offset`; null if there is none.
    const TopLevel* topLevelAt(int offset) const;
    /// Whether any statement reads that global.
    bool uses(const QString& name) const;
    const Aliases& aliases() const { return m_aliases; }

private:
    void addTopLevel(Node node, Node guard, const PythonFile* previous);

    std::unique_ptr<Tree> m_tree;
    Aliases m_aliases;
    std::vector<TopLevel> m_topLevel;
    mutable NameSet m_used; ///< Few revisions are ever asked.
    mutable std::once_flag m_isUsedKnown;
    std::unordered_map<std::string_view, std::shared_ptr<const TopLevel::Names>> m_namesByText;
};

} // namespace tilescope
