#include "analysis/dialects/tilelang/tilelang.h"

#include <QCoreApplication>

namespace tilescope::tilelang {
namespace {

/// A statement, and the block that it stands in.
struct Statement {
    Node node;
    Node block;
};

Statement statementOn(const PythonFile& file, int line)
{
    const int offset = file.statementOn(line).begin;
    Statement found;
    walk(file.root(), [&](Node node) {
        for (const Node child : node.is(Kind::Block) ? node.children() : Node::List()) {
            if (child.range().begin == offset)
                found = {child, node};
        }
        return !found.node && node.range().contains(offset);
    });
    return line > 0 ? found : Statement();
}

/// The outermost call of a simple statement, or of a compound one's header.
Node firstCall(Node statement)
{
    Node found;
    walk(statement, [&](Node node) {
        found = !found && node.is(Kind::Call) ? node : found;
        return !found && !node.is(Kind::Block);
    });
    return found;
}

NameSet namesSetBy(Node assignment)
{
    NameSet names;
    for (const Node target : targetsOf(assignment[Field::Left]))
        names.insert(target.string());
    return names;
}

class Proposer {
    Q_DECLARE_TR_FUNCTIONS(Proposals)

public:
    Proposer(const PythonFile& file, const KernelDefinition& kernel, const Arguments& arguments)
        : m_file(file), m_kernel(kernel), m_arguments(arguments)
    {
    }

    std::optional<Proposal> run(const std::vector<Change>& changes)
    {
        if (!std::ranges::all_of(changes, [this](const Change& change) { return apply(change); }) || m_labels.isEmpty())
            return std::nullopt;
        m_proposal.label = m_labels.join(tr(" and "));
        if (m_labels.size() == 1 && m_fixes.size() == 1)
            m_proposal.fix = m_fixes.front();
        return m_proposal;
    }

private:
    bool apply(const Change& change)
    {
        const Statement statement = statementOn(m_file, change.site);
        const Node call = firstCall(statement.node);
        switch (change.form) {
        case Change::Form::Size:
        case Change::Form::Pad:
            return resize(change, argumentOf(call, 0, "shape"));
        case Change::Form::Dtype: {
            const Node dtype = argumentOf(call, 1, "dtype");
            const QString text = dtype.is(Kind::String) ? '"' + change.value + '"' : language() + change.value;
            return dtype && edit({dtype.range(), text}, tr("Allocate %1 as %2").arg(change.name, change.value), true);
        }
        case Change::Form::Keyword:
            return call && setKeyword(change, call);
        case Change::Form::Clear:
            return clearBefore(statement, change.name);
        case Change::Form::Atomic:
            return makeAtomic(statement.node.first());
        case Change::Form::Select:
            return makeSelect(statement.node);
        }
        return false;
    }

    /// `T.`, or however the file names tilelang.language.
    QString language() const
    {
        QString prefix;
        walk(m_kernel.nodes.back(), [&](Node node) {
            const Node callee = node.is(Kind::Call) ? node[Field::Function] : Node();
            if (callee.is(Kind::Attribute)
                && languageName(m_file.aliases().resolve(callee).value(0)).endsWith("Kernel"))
                prefix = callee[Field::Object].string() + '.';
            return prefix.isEmpty();
        });
        return prefix.isEmpty() ? "T." : prefix;
    }

    bool edit(const TextEdit& change, const QString& label, bool isSafe)
    {
        const auto isSame = [&](const TextEdit& other) { return other.range == change.range; };
        if (std::ranges::none_of(m_proposal.edits, isSame)) {
            m_proposal.edits.push_back(change);
            m_labels.append(label);
            if (isSafe)
                m_fixes.push_back(change);
        }
        return true;
    }

    /// Such a name is the size of the problem, which no remedy may change.
    bool sizesATensor(const QString& name) const
    {
        NameSet names;
        std::vector<Node> assignments;
        walk(m_kernel.nodes.front(), [&](Node node) {
            const QString callee = node.is(Kind::Call) || node.is(Kind::Subscript) ? node.first().string() : QString();
            if (callee.endsWith("Tensor") || callee.endsWith(".Buffer") || callee.endsWith(".empty"))
                names.unite(usedNames(node));
            else if (node.is(Kind::Assignment))
                assignments.push_back(node);
            return true;
        });
        // A shape is often put together in a variable first.
        std::for_each(assignments.rbegin(), assignments.rend(), [&names](Node assignment) {
            if (namesSetBy(assignment).intersects(names))
                names.unite(usedNames(assignment[Field::Right]));
        });
        return names.contains(name);
    }

    /// The right side of each assignment to the name, in the kernel or else at the top level.
    std::vector<Node> valuesOf(const QString& name) const
    {
        std::vector<Node> values;
        const auto collect = [&](Node node) {
            if ((node.is(Kind::Assignment) || node.is(Kind::AugmentedAssignment)) && namesSetBy(node).contains(name))
                values.push_back(
                    node.is(Kind::Assignment) && node[Field::Left].is(Kind::Identifier) ? node[Field::Right] : Node());
            return true;
        };
        walk(m_kernel.nodes.front(), collect);
        if (values.empty() && !findArgument(m_arguments, name)) {
            for (const TopLevel& statement : m_file.topLevel())
                collect(statement.node.is(Kind::ExpressionStatement) ? statement.node.first() : Node());
        }
        return values;
    }

    /// Changes the argument or the constant that `use` names, so that all its uses change together.
    bool setAtSource(Node use, const QString& value)
    {
        const QString name = use.string();
        if (!use.is(Kind::Identifier) || sizesATensor(name))
            return false;
        const std::vector<Node> values = valuesOf(name);
        const auto label = [&](const QString& now) { return tr("%1=%2 (now %3)").arg(name, value, now); };
        if (values.size() == 1 && values.front().is(Kind::Integer))
            return edit({values.front().range(), value}, label(values.front().string()), true);
        const Argument* argument = values.empty() ? findArgument(m_arguments, name) : nullptr;
        if (argument && !m_proposal.arguments.contains(name)) {
            m_proposal.arguments.insert(name, value);
            m_labels.append(label(argument->code));
            if (m_file.text().text(argument->range) == argument->code)
                m_fixes.push_back({argument->range, value});
        }
        return argument != nullptr;
    }

    bool resize(const Change& change, Node shape)
    {
        const bool isList = shape.is(Kind::Tuple) || shape.is(Kind::List);
        const Node size = isList ? shape.children().value(change.axis) : shape.is(Kind::Integer) ? shape : Node();
        if (change.form == Change::Form::Size && !size.is(Kind::Integer))
            return setAtSource(size, change.value);
        QStringList sizes;
        for (const Node each : isList ? shape.children() : Node::List{shape})
            sizes.append(each == size ? change.value : each.string());
        return size
               && edit({size.range(), change.value}, tr("%1 of shape (%2)").arg(change.name, sizes.join(", ")), false);
    }

    bool setKeyword(const Change& change, Node call)
    {
        const bool isMember = change.value.contains('.');
        const QString value = isMember ? language() + change.value : change.value;
        const QString label = tr("%1=%2 on line %3").arg(change.name, change.value.section('.', -1)).arg(change.site);
        if (const Node given = argumentOf(call, change.axis, change.name.toStdString()))
            return (value.front().isDigit() && setAtSource(given, value)) || edit({given.range(), value}, label, true);
        const Node::List arguments = call[Field::Arguments].children();
        const int end = arguments.isEmpty() ? 0 : arguments.back().range().end;
        return end > 0 && edit({{end, end}, ", " + change.name + '=' + value}, label, true);
    }

    bool clearBefore(const Statement& statement, const QString& name)
    {
        const auto allocates = [&](Node sibling) {
            return sibling.range() < statement.node.range() && sibling.first()[Field::Left].string() == name;
        };
        if (!statement.node || std::ranges::none_of(statement.block.children(), allocates))
            return false;
        const SourceText& text = m_file.text();
        const int at = statement.node.range().begin;
        const int line = text.lineAt(at);
        const QString call = language() + "clear(" + name + ')';
        const QString lineEnd = text.text({text.lineRange(line - 1).end, text.lineRange(line).begin});
        return edit({{at, at}, call + lineEnd + text.text({text.lineRange(line).begin, at})}, tr("Add %1").arg(call),
                    true);
    }

    bool makeAtomic(Node update)
    {
        if (!update.is(Kind::AugmentedAssignment) || update[Field::Operator].text() != "+=")
            return false;
        const QString call = language() + "atomic_add";
        return edit(
            {update.range(), call + '(' + update[Field::Left].string() + ", " + update[Field::Right].string() + ')'},
            tr("Use %1").arg(call), true);
    }

    bool makeSelect(Node branch)
    {
        const Node::List body = branch[Field::Consequence].children();
        const Node assignment = body.size() == 1 ? body.front().first() : Node();
        if (!branch.is(Kind::If) || branch.children().size() != 2 || !assignment.is(Kind::Assignment)
            || !assignment[Field::Left].is(Kind::Identifier))
            return false;
        const QString name = assignment[Field::Left].string();
        const QString call = language() + "if_then_else";
        return edit({{branch.range().begin, assignment.range().end},
                     QStringLiteral("%1 = %2(%3, %4, %1)")
                         .arg(name, call, branch[Field::Condition].string(), assignment[Field::Right].string())},
                    tr("Use %1").arg(call), true);
    }

    const PythonFile& m_file;
    const KernelDefinition& m_kernel;
    const Arguments& m_arguments;
    Proposal m_proposal;
    QStringList m_labels;
    std::vector<TextEdit> m_fixes;
};

} // namespace

std::optional<Proposal> propose(const PythonFile& file, const KernelDefinition& kernel, const Arguments& arguments,
                                const std::vector<Change>& changes)
{
    return Proposer(file, kernel, arguments).run(changes);
}

} // namespace tilescope::tilelang
