#include "analysis/syntax/slice.h"

#include "analysis/syntax/diff.h"

#include <algorithm>

namespace tilescope {
namespace {

bool isDefinition(const TopLevel& statement)
{
    const Node node = undecorated(statement.node);
    return node.is(Kind::Function) || node.is(Kind::Class);
}

/// Statements that bind no name we can follow, yet decide what later imports and compiles do.
bool setsTheScene(const PythonFile& file, const TopLevel& statement)
{
    if (statement.node.is(Kind::FutureImport) || statement.names->binds.contains("*"))
        return true;
    if (statement.names->uses.isEmpty())
        return false;
    if (isDefinition(statement)) {
        return std::ranges::any_of(decoratorsOf(statement.node), [&](Node decorator) {
            return file.aliases().resolve(decorator).value(0).section('.', -1).startsWith("register_");
        });
    }
    if (statement.guard && !statement.node.is(Kind::ExpressionStatement))
        return false;
    return std::ranges::any_of(statementsIn(statement.node), [&](Node inner) {
        const Node expression = inner.is(Kind::ExpressionStatement) ? inner.first() : Node();
        const QString path =
            file.aliases().resolve(expression.is(Kind::Call) ? expression : expression[Field::Left]).value(0);
        return path.startsWith("sys.path") || path.startsWith("os.environ") || path == "site.addsitedir";
    });
}

} // namespace

int endOfRunnable(const PythonFile& file)
{
    for (const Range comment : file.comments()) {
        const QByteArrayView text = QByteArrayView(file.text().bytes()).first(comment.end).sliced(comment.begin + 1);
        if (text.trimmed().startsWith("cutile-typeviz: end"))
            return comment.begin;
    }
    return file.text().size();
}

Slicer::Slicer(const PythonFile& file) : m_file(file)
{
    for (const SyntaxError& error : file.errors())
        m_faultyStatements.insert(file.statementOn(file.text().lineAt(error.range.begin)).begin);
    const int end = endOfRunnable(file);
    for (const TopLevel& statement : file.topLevel()) {
        if (statement.range.begin > end)
            break;
        const bool isImport = statement.node.is(Kind::Import) || statement.node.is(Kind::ImportFrom);
        for (const QString& name : statement.names->binds) {
            // A file made of many others repeats its imports, and every kernel would need every copy.
            Statements& binders = m_binders[name];
            if (!isImport || binders.empty() || binders.back()->names != statement.names || binders.back()->guard)
                binders.push_back(&statement);
        }
        for (const QString& name : statement.names->changes)
            m_changers[name].push_back(&statement);
        m_imported.unite(statement.names->imports);
        if (setsTheScene(file, statement))
            m_scene.push_back(&statement);
    }
}

Slicer::Statements Slicer::providers(const QString& name, int calledAt) const
{
    const auto hasRun = [calledAt](const TopLevel* statement) {
        return calledAt >= 0 ? statement->range.begin < calledAt : !statement->guard;
    };
    Statements found;
    bool isData = false;
    bool isBoundInTime = false;
    for (const TopLevel* binder : m_binders.value(name)) {
        // `kernel = kernel(1024)` after the definition is already a use of it.
        const bool usesDefinition =
            !found.empty() && !isData && !isDefinition(*binder) && binder->names->uses.contains(name);
        if (usesDefinition || (isBoundInTime && !hasRun(binder)))
            continue;
        found.push_back(binder);
        isBoundInTime = isBoundInTime || hasRun(binder);
        isData = isData || !isDefinition(*binder);
    }
    // A method call changes a list or a parser; on a module or a kernel it is the work that we skip.
    if (isData && !m_imported.contains(name)) {
        std::ranges::copy_if(m_changers.value(name), std::back_inserter(found),
                             [&](const TopLevel* changer) { return hasRun(changer) || !isBoundInTime; });
    }
    return found;
}

Slice Slicer::slice(int definition, const NameSet& alsoNeeded, int calledAt) const
{
    std::set<const TopLevel*> included;
    NameSet seen = alsoNeeded;
    QStringList pending = alsoNeeded.values();
    const auto include = [&](const TopLevel* statement) {
        if (!included.insert(statement).second)
            return;
        for (const QString& name : statement->names->uses) {
            if (!seen.contains(name))
                pending.append(*seen.insert(name));
        }
    };
    if (const TopLevel* own = m_file.topLevelAt(definition))
        include(own);
    std::ranges::for_each(m_scene, include);
    while (!pending.isEmpty())
        std::ranges::for_each(providers(pending.takeLast(), calledAt), include);

    const SourceText& text = m_file.text();
    Slice slice{{included.begin(), included.end()}, {}, false};
    for (const TopLevel* statement : slice.statements) {
        for (const LogicalLine& line : m_file.linesIn(statement->range))
            slice.marks.push_back({text.lineAt(line.range.begin), text.lineAt(line.range.end), line.hash});
        const auto faulty = m_faultyStatements.lower_bound(statement->range.begin);
        slice.hasSyntaxError =
            slice.hasSyntaxError || (faulty != m_faultyStatements.end() && statement->range.touches(*faulty));
    }
    return slice;
}

QByteArray runnableText(const PythonFile& file, const Slice& slice)
{
    QByteArray text;
    int line = 1;
    const auto moveTo = [&](int offset) {
        const int wanted = file.text().lineAt(offset);
        text += QByteArray(std::max(wanted - line, 0), '\n');
        return std::exchange(line, wanted) != wanted || text.isEmpty();
    };

    Node guard;
    for (const TopLevel* statement : slice.statements) {
        bool follows = false;
        if (statement->guard && statement->guard != std::exchange(guard, statement->guard)) {
            moveTo(guard.range().begin);
            text += "if True:";
            follows = true;
        }
        const Range range = statement->range;
        const int lineStart = file.text().lineRange(file.text().lineAt(range.begin)).begin;
        if (moveTo(range.begin))
            text += file.text().bytes().mid(lineStart, file.text().trimmedLine(line).begin - lineStart);
        else
            text += follows ? " " : "; ";
        text += file.text().bytes().mid(range.begin, range.end - range.begin).replace("\r\n", "\n").replace('\r', '\n');
        line = file.text().lineAt(range.end);
    }
    return text + '\n';
}

std::vector<quint64> hashesOf(const StatementMarks& marks)
{
    std::vector<quint64> hashes;
    std::ranges::transform(marks, std::back_inserter(hashes), &StatementMark::hash);
    return hashes;
}

LineMap::LineMap(const StatementMarks& before, const StatementMarks& after)
{
    if (std::ranges::equal(before, after, {}, &StatementMark::hash, &StatementMark::hash)) {
        std::ranges::transform(before, after, std::back_inserter(m_pairs), [](auto from, auto to) {
            return std::pair{from, to};
        });
        return;
    }
    for (const auto& [from, to] : commonItems(hashesOf(before), hashesOf(after)))
        m_pairs.emplace_back(before[from], after[to]);
}

int LineMap::map(int line) const
{
    const auto found =
        std::ranges::lower_bound(m_pairs, line, {}, [](const auto& pair) { return pair.first.lastLine; });
    if (found == m_pairs.end() || found->first.firstLine > line)
        return 0;
    return std::min(found->second.firstLine + line - found->first.firstLine, found->second.lastLine);
}

} // namespace tilescope
