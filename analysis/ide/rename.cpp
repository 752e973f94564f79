#include "analysis/ide/rename.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/definition.h"
#include "analysis/ide/scopes.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class RenameText {
    Q_DECLARE_TR_FUNCTIONS(Rename)
};

bool isIdentifier(const QString& name)
{
    // The grammar reads a keyword as a name wherever no keyword could stand.
    static const QStringList keywords =
        QStringLiteral("False None True and as assert async await break class continue def del elif else except "
                       "finally for from global if import in is lambda nonlocal not or pass raise return try while "
                       "with yield")
            .split(' ');
    const auto tree = Tree::ofExpression(name);
    return tree && tree->expression().is(Kind::Identifier) && tree->expression().string() == name
           && !keywords.contains(name);
}

/// `f(x=1)`, `f[grid](x=1)`, `f.compile(x=1)` and `self.f(x=1)`
bool isKeywordOf(const PythonFile& file, Range word, Node function)
{
    const std::vector<Node> path = pathTo(file.root(), word.begin);
    const auto call = std::ranges::find(path.rbegin(), path.rend(), Kind::Call, &Node::kind);
    const Node name = function[Field::Name];
    Node callee = call == path.rend() || !name ? Node() : (*call)[Field::Function];
    if (callee[Field::Object].text() == "self")
        return callee[Field::Attribute].text() == name.text();
    callee = callee.is(Kind::Subscript) || callee.is(Kind::Attribute) ? callee.first() : callee;
    return callee.is(Kind::Identifier) && bindingOf(file, callee.string(), callee.range().begin) == name;
}

} // namespace

QString whyNotRenamed(const Snapshot& snapshot, int offset)
{
    const PythonFile* file = snapshot.file().python();
    const Range word = wordAt(snapshot.text(), offset);
    if (!file || roleAt(*file, word.begin) != WordRole::Variable)
        return RenameText::tr("Put the cursor on a variable or a parameter of a Python function.");
    const QString name = snapshot.text().text(word);
    const Node scope = scopeOf(*file, name, word.begin);
    if (scope == file->root() || scope.is(Kind::Class))
        return RenameText::tr("%1 is not local to a function, so other files may use it. Find References lists them.")
            .arg(name);
    if (isImport({snapshot.path, snapshot.analysis->sharedFile(), bindingOf(*file, name, word.begin).range()}))
        return RenameText::tr("%1 is the name of an import.").arg(name);
    if (std::ranges::any_of(file->errors(),
                            [&](const SyntaxError& error) { return scope.range().touches(error.range.begin); }))
        return RenameText::tr("The function has a syntax error, so not all uses of %1 can be found.").arg(name);
    return {};
}

Renaming renameAt(const Snapshot& snapshot, int offset, const QString& newName)
{
    if (QString refusal = whyNotRenamed(snapshot, offset); !refusal.isEmpty())
        return {{}, refusal};
    if (!isIdentifier(newName))
        return {{}, RenameText::tr("%1 cannot be a name in Python.").arg(newName)};
    const PythonFile& file = *snapshot.file().python();
    const SourceText& text = file.text();
    const Range word = wordAt(text, offset);
    const QString name = text.text(word);
    const Node scope = scopeOf(file, name, word.begin);
    for (const Range other : name == newName ? std::vector<Range>() : occurrencesOf(newName, text, scope.range())) {
        if (roleAt(file, other.begin) == WordRole::Variable)
            return {{}, RenameText::tr("Line %1 already uses %2.").arg(text.lineAt(other.begin)).arg(newName)};
    }

    const std::vector<ParameterNode> parameters = parametersOf(scope);
    const auto parameter =
        std::ranges::find(parameters, name, [](const ParameterNode& each) { return each.name.string(); });
    const bool isParameter = parameter != parameters.end();
    Renaming renaming;
    QStringList left;
    for (const Range other : occurrencesOf(name, text, isParameter ? Range{0, text.size()} : scope.range())) {
        const WordRole role = roleAt(file, other.begin);
        bool isMeant = role == WordRole::Variable && scopeOf(file, name, other.begin) == scope;
        if (isParameter && commentAt(file, other.begin)) {
            const auto key = definitionAt(snapshot, other.begin, {});
            isMeant = key && key->range == parameter->name.range()
                      && text.bytes().mid(other.end, 8).trimmed().startsWith('=');
        } else if (isParameter && (role == WordRole::Keyword || role == WordRole::None)) {
            isMeant = role == WordRole::Keyword && isKeywordOf(file, other, scope);
            left += isMeant ? QStringList() : QStringList{QString::number(text.lineAt(other.begin))};
        }
        if (isMeant)
            renaming.edits.push_back({other, newName});
    }
    left.removeDuplicates();
    if (isParameter && scope.is(Kind::Function))
        renaming.message = RenameText::tr("Other files that pass %1 by name are not changed.").arg(name);
    if (!left.isEmpty())
        renaming.message +=
            ' ' + RenameText::tr("Nor are the strings and keywords on these lines: %1.").arg(left.join(", "));
    return renaming;
}

} // namespace tilescope
