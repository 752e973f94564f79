#pragma once

#include "analysis/syntax/side_effects.h"

#include <QMap>

namespace tilescope {

/// Where a logical line stood, and what it said.
struct StatementMark {
    int firstLine = 0;
    int lastLine = 0;
    quint64 hash = 0;
};

/// Copies share their items: every kernel of a C++ file has the marks of the whole file.
using StatementMarks = QList<StatementMark>;

/// What a dry run saw of the globals and settings that a kernel reads: Python for each value, by Python for its place.
/// A value that cannot be written down begins with `#`.
using ScriptState = QMap<QString, QString>;

/// The top-level statements that one definition needs: its imports, constants and helpers, and those that change them.
/// It is all that a compile runs, so it leaves out the file's GPU and benchmark code.
struct Slice {
    std::vector<const TopLevel*> statements;
    StatementMarks marks;
    bool hasSyntaxError = false;
    /// Code that is left out may change what these statements leave behind, so only a run of the script can tell.
    bool isUnsettled = false;
    NameSet changed{};                      ///< The names that it plainly does change.
    std::vector<const TopLevel*> skipped{}; ///< That code, in order.
    NameSet
        stateful{}; ///< The names that may stand for something else in the script, through state that no name shows.
    ScriptState state{}; ///< To be put in place after the statements.
};

/// When a definition is put to use.
struct Moment {
    int calledAt = -1; ///< The offset of the top-level statement that leads to the call; later ones have not run.
    int enteredAt =
        -1; ///< Or else that of the function that makes the call, which nothing in the file is seen to call.
    bool mayBeCalled = false; ///< Or else whether the script may call it at some time.
};

class Slicer {
public:
    /// `kernels` are offsets inside the definitions of all kernels and macros.
    Slicer(const PythonFile& file, const std::vector<int>& kernels);

    /// `definition` is any offset inside the definition, and `alsoNeeded` are names that its arguments use.
    /// What `state` holds the value of is not computed again, if that would rest on code that is left out.
    Slice slice(int definition, const NameSet& alsoNeeded, const Moment& moment = {},
                const ScriptState& state = {}) const;
    bool isBound(const QString& name) const { return m_binders.contains(name); }
    bool mayBeCalled(int definition) const { return m_effects.mayBeCalled(*m_file.topLevelAt(definition)); }

private:
    using Statements = std::vector<const TopLevel*>;

    /// With `known` taken as given.
    Slice gather(int definition, const NameSet& alsoNeeded, const Moment& moment, const NameSet& known) const;
    NameSet statefulNames(const std::set<const TopLevel*>& included, const Moment& moment) const;
    Statements binders(const QString& name, int calledAt) const;
    /// Those of the statements that change `name` which a compile can run. The rest go into `others`, with the
    /// name if the change is plain.
    Statements changers(const QString& name, const Moment& moment, std::map<const TopLevel*, NameSet>& others) const;

    const PythonFile& m_file;
    SideEffects m_effects;
    int m_end;
    QHash<QString, Statements> m_binders;
    Statements m_scene;
    std::map<std::string_view, const TopLevel*> m_submodules; ///< Each `import a.b`, by `.b`.
    std::set<int> m_faultyStatements;                         ///< Where those with a syntax error begin.
};

/// Where the file asks that nothing more of it be run; else its end.
int endOfRunnable(const PythonFile& file);

/// A runnable file with the slice's statements on their own lines, and all other lines empty.
QByteArray runnableText(const PythonFile& file, const Slice& slice);

/// Of all its statements.
StatementMarks marksOf(const SourceFile& file);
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
