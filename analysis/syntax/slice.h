#pragma once

#include "analysis/syntax/python_file.h"

#include <set>

namespace tilescope {

/// Where a logical line stood, and what it said.
struct StatementMark {
    int firstLine = 0;
    int lastLine = 0;
    quint64 hash = 0;
};

/// Copies share their items: every kernel of a C++ file has the marks of the whole file.
using StatementMarks = QList<StatementMark>;

/// The top-level statements that one definition needs: its imports, constants and helpers.
/// It is all that a compile runs, so it leaves out the file's GPU and benchmark code, and an edit
/// outside it cannot change the result.
struct Slice {
    std::vector<const TopLevel*> statements;
    StatementMarks marks;
    bool hasSyntaxError = false;
};

class Slicer {
public:
    explicit Slicer(const PythonFile& file);

    /// `definition` is any offset inside the definition, and `alsoNeeded` are names that its arguments use.
    /// If `calledAt` is not negative, it is the offset of the top-level statement that leads to the call:
    /// later statements have not run by then.
    Slice slice(int definition, const NameSet& alsoNeeded, int calledAt = -1) const;

private:
    using Statements = std::vector<const TopLevel*>;

    Statements providers(const QString& name, int calledAt) const;

    const PythonFile& m_file;
    QHash<QString, Statements> m_binders;
    QHash<QString, Statements> m_changers;
    NameSet m_imported;
    Statements m_scene;
    std::set<int> m_faultyStatements; ///< Where those with a syntax error begin.
};

/// Where the file asks that nothing more of it be run; else its end.
int endOfRunnable(const PythonFile& file);

/// A runnable file with the slice's statements on their own lines, and all other lines empty.
QByteArray runnableText(const PythonFile& file, const Slice& slice);

std::vector<quint64> hashesOf(const StatementMarks& marks);

/// Follows statements from one revision to another.
class LineMap {
public:
    LineMap(const StatementMarks& before, const StatementMarks& after);

    /// 0 if the statement on that line has been changed or removed.
    int map(int line) const;

private:
    std::vector<std::pair<StatementMark, StatementMark>> m_pairs;
};

} // namespace tilescope
