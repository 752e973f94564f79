#pragma once

#include "analysis/syntax/mend.h"
#include "analysis/syntax/names.h"

#include <span>

namespace tilescope {

/// A statement that runs when the file does: at the top level, or directly under `if __name__ == "__main__":`.
struct TopLevel {
    /// What depends on the statement's text alone, and so carries over from one revision to the next.
    struct Names {
        NameSet binds;
        NameSet changes; ///< Those it assigns into, or calls a method of as a statement.
        NameSet uses;
        NameSet imports{}; ///< Those of `binds` that an import binds.
    };

    Node node;
    Node guard; ///< The `if __name__ ...` around it, if any.
    Range range;
    std::shared_ptr<const Names> names;
};

/// One revision of a Python document, parsed. Building it never fails.
class PythonFile {
public:
    explicit PythonFile(QByteArray utf8, const PythonFile* previous = nullptr);

    const SourceText& text() const { return m_text; }
    Node root() const { return m_parse.tree->root(); }
    const std::vector<SyntaxError>& errors() const { return m_parse.errors; }
    const std::vector<Range>& comments() const { return m_scan.comments; }
    const std::vector<TopLevel>& topLevel() const { return m_topLevel; }
    const Aliases& aliases() const { return m_aliases; }

    /// The logical lines that start inside `range`.
    std::span<const LogicalLine> linesIn(Range range) const;
    /// The statement or header that covers a physical line, else that line itself.
    Range statementOn(int line) const;
    /// The first physical line of the statement or header around `offset`.
    int statementLine(int offset) const;

private:
    void addTopLevel(Node node, Node guard, const PythonFile* previous);

    SourceText m_text;
    LineScan m_scan;
    Parse m_parse;
    Aliases m_aliases;
    std::vector<TopLevel> m_topLevel;
    std::unordered_map<std::string_view, std::shared_ptr<const TopLevel::Names>> m_namesByText;
};

} // namespace tilescope
