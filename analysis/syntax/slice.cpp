#include "analysis/syntax/slice.h"

#include "analysis/syntax/diff.h"

#include <QRegularExpression>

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
        return changesProcess(path);
    });
}

/// A number, perhaps as Triton's `constexpr`.
bool isLiteral(const QString& code)
{
    static const QRegularExpression number(R"(^(?:[\w.]*constexpr\()?(?:-?[\d.e+-]+|True|False)\)?$)");
    return code.contains(number);
}

bool hasRun(const TopLevel* statement, int calledAt)
{
    return calledAt >= 0 ? statement->range.begin < calledAt : !statement->guard;
}

std::set<const TopLevel*> statementsAt(const PythonFile& file, const std::vector<int>& offsets)
{
    std::set<const TopLevel*> statements;
    for (const int offset : offsets)
        statements.insert(file.topLevelAt(offset));
    return statements;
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

Slicer::Slicer(const PythonFile& file, const std::vector<int>& kernels)
    : m_file(file), m_effects(file, statementsAt(file, kernels)), m_end(endOfRunnable(file))
{
    for (const SyntaxError& error : file.errors())
        m_faultyStatements.insert(file.statementOn(file.text().lineAt(error.range.begin)).begin);
    for (const TopLevel& statement : file.topLevel()) {
        if (statement.range.begin > m_end)
            break;
        const bool isImport = statement.node.is(Kind::Import) || statement.node.is(Kind::ImportFrom);
        for (const QString& name : statement.names->binds) {
            // A file made of many others repeats its imports, and every kernel would need every copy.
            Statements& binders = m_binders[name];
            if (!isImport || binders.empty() || binders.back()->names != statement.names || binders.back()->guard)
                binders.push_back(&statement);
        }
        if (statement.node.is(Kind::Delete)) {
            for (const Node name : targetsOf(statement.node))
                m_binders[name.string()].push_back(&statement);
        }
        if (setsTheScene(file, statement))
            m_scene.push_back(&statement);
        for (const Node path : statement.node.is(Kind::Import) ? statement.node.children() : Node::List()) {
            if (const std::string_view text = path.text(); !statement.guard && text.find('.') != text.npos)
                m_submodules.emplace(text.substr(text.rfind('.')), &statement);
        }
    }
}

Slicer::Statements Slicer::binders(const QString& name, int calledAt) const
{
    Statements found;
    bool isData = false;
    bool isBoundInTime = false;
    for (const TopLevel* binder : m_binders.value(name)) {
        // `kernel = kernel(1024)` after the definition is already a use of it.
        const bool usesDefinition = !found.empty() && !isData && !isDefinition(*binder)
                                    && binder->names->uses.contains(name) && !m_effects.isLight(*binder);
        const bool isLate = !hasRun(binder, calledAt) || (binder->node.is(Kind::Delete) && calledAt < 0);
        if (usesDefinition || (isBoundInTime && isLate))
            continue;
        found.push_back(binder);
        isBoundInTime = isBoundInTime || !isLate;
        isData = isData || !isDefinition(*binder);
    }
    return found;
}

Slicer::Statements Slicer::changers(const QString& name, const Moment& moment,
                                    std::map<const TopLevel*, NameSet>& others) const
{
    using Force = SideEffects::Force;
    const auto leaveOut = [&](const TopLevel* statement, Force force) {
        others[statement].unite(force == Force::Plain ? NameSet{name} : NameSet());
    };
    const SideEffects::Changers& changers = m_effects.changersOf(m_effects.groupOf(name));
    const bool isCalled = moment.calledAt >= 0 || moment.mayBeCalled;
    // What is made under the main guard is of no use without what is done to it there.
    const bool isLate = !m_binders.value(name).empty() && !hasRun(m_binders[name].front(), moment.calledAt);
    Statements found;
    for (const auto& [statement, force] : changers.running) {
        if (statement->range.begin > m_end || (moment.calledAt >= 0 && statement->range.begin > moment.calledAt))
            break;
        const bool hasItRun = hasRun(statement, moment.calledAt) || isLate;
        const bool callsNothing = std::ranges::none_of(statement->names->touches, [](const Touch& touch) {
            return touch.how == Touch::How::Calls || touch.how == Touch::How::Invokes;
        });
        const bool isForEffect = force == Force::Plain || statement->names->binds.isEmpty();
        if (hasItRun && (isForEffect || callsNothing) && m_effects.isLight(*statement))
            found.push_back(statement);
        else if (isCalled || (hasItRun && isForEffect))
            leaveOut(statement, force);
    }
    if (const auto entered = changers.called.find(m_file.topLevelAt(moment.enteredAt));
        entered != changers.called.end())
        leaveOut(entered->first, entered->second);
    // A binding inside the statement that makes the call, as in a loop over sizes.
    for (const TopLevel* binder : m_binders.value(name)) {
        if (moment.calledAt >= 0 ? binder->range.begin == moment.calledAt : moment.mayBeCalled && binder->guard)
            leaveOut(binder, Force::Possible);
    }
    return found;
}

NameSet Slicer::statefulNames(const std::set<const TopLevel*>& included, const Moment& moment) const
{
    if (moment.calledAt < 0 && !moment.mayBeCalled)
        return {};
    NameSet byName;
    NameSet byState;
    for (const TopLevel* statement : included) {
        if (statement->names->uses.contains("__name__"))
            byName.unite(statement->names->binds);
        else if (m_effects.mayRestOnHiddenState(*statement))
            byState.unite(statement->names->binds);
    }
    const auto isSkipped = [&](const TopLevel& statement) {
        return !statement.names->uses.isEmpty() && !isDefinition(statement) && !included.contains(&statement)
               && (moment.calledAt < 0 || statement.range.begin < moment.calledAt);
    };
    return !byState.isEmpty() && std::ranges::any_of(m_file.topLevel(), isSkipped) ? byName + byState : byName;
}

Slice Slicer::slice(int definition, const NameSet& alsoNeeded, const Moment& moment, const ScriptState& state) const
{
    Slice slice = gather(definition, alsoNeeded, moment, {});
    NameSet known;
    for (const auto& [place, code] : state.asKeyValueRange()) {
        const auto isData = [this](const TopLevel* binder) {
            return !isDefinition(*binder) && binder->names->imports.isEmpty();
        };
        if (!slice.stateful.isEmpty() && m_binders.contains(place) && std::ranges::all_of(m_binders[place], isData)
            && isLiteral(code))
            known.insert(place);
    }
    if (!known.isEmpty()) {
        slice = gather(definition, alsoNeeded, moment, known);
        slice.isUnsettled = true;
    }
    slice.state = state;
    return slice;
}

Slice Slicer::gather(int definition, const NameSet& alsoNeeded, const Moment& moment, const NameSet& known) const
{
    std::set<const TopLevel*> included;
    std::map<const TopLevel*, NameSet> leftOut;
    NameSet seen = alsoNeeded + NameSet{SideEffects::process, SideEffects::everything};
    QStringList pending = seen.values();
    const auto need = [&](const QString& name) {
        if (!seen.contains(name))
            pending.append(*seen.insert(name));
    };
    const auto include = [&](const TopLevel* statement) {
        if (included.insert(statement).second)
            std::ranges::for_each(statement->names->uses, need);
    };
    if (const TopLevel* own = m_file.topLevelAt(definition))
        include(own);
    for (const TopLevel* statement : m_scene) {
        if (moment.calledAt < 0 || statement->range.begin < moment.calledAt)
            include(statement);
    }
    while (!pending.isEmpty()) {
        const QString name = pending.takeLast();
        if (known.contains(name))
            continue;
        std::ranges::for_each(binders(name, moment.calledAt), include);
        for (const TopLevel* changer : changers(name, moment, leftOut)) {
            include(changer);
            std::ranges::for_each(changer->names->binds, need); // it may be another name for the same thing
        }
        if (m_file.aliases().resolve(name).value(0).section('.', 0, 0) == "os")
            need(SideEffects::modules); // they may set variables
    }

    // `import a.b` may be all that gives `a`, or a package that it wraps, its `b`.
    for (const auto& submodule : m_submodules) {
        const std::string attribute = std::string(submodule.first) + '.';
        const auto mentions = [&](const TopLevel* each) {
            return !each->node.is(Kind::Import) && !each->node.is(Kind::ImportFrom)
                   && each->node.text().find(attribute) != attribute.npos;
        };
        if (!included.contains(submodule.second) && std::ranges::any_of(included, mentions))
            included.insert(submodule.second);
    }

    const SourceText& text = m_file.text();
    Slice slice{{included.begin(), included.end()}, {}, false};
    slice.stateful = statefulNames(included, moment);
    slice.isUnsettled = !slice.stateful.isEmpty();
    for (const auto& [statement, names] : leftOut) {
        if (!included.contains(statement)) {
            slice.isUnsettled = true;
            slice.changed.unite(names);
            if (!isDefinition(*statement))
                slice.skipped.push_back(statement);
        }
    }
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

StatementMarks marksOf(const SourceFile& file)
{
    StatementMarks marks;
    for (const LogicalLine& line : file.linesIn({0, file.text().size()}))
        marks.push_back({file.text().lineAt(line.range.begin), file.text().lineAt(line.range.end), line.hash});
    return marks;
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
