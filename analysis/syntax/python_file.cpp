#include "analysis/syntax/python_file.h"

#include <algorithm>

namespace tilescope {
namespace {

bool isMainGuard(Node node)
{
    const Node condition = node[Field::Condition];
    const std::string_view text = condition.text();
    return node.is(Kind::If) && condition.is(Kind::Comparison) && text.find("__name__") != std::string_view::npos
           && text.find("==") != std::string_view::npos && text.find("__main__") != std::string_view::npos;
}

TopLevel::Names namesOf(Node node)
{
    TopLevel::Names names{boundNames(node), usedNames(node)};
    names.touches = touchesOf(node, names.uses);
    for (const Node statement : statementsIn(node)) {
        if (statement.is(Kind::Import) || statement.is(Kind::ImportFrom))
            names.imports.unite(boundNames(statement));
    }
    walk(node, [&names](Node inner) {
        using enum Kind;
        const std::array containers{List, Dictionary, Set, Comprehension, DictComprehension, Class};
        names.makesContainer = names.makesContainer || std::ranges::count(containers, inner.kind()) > 0;
        return !names.makesContainer && !inner.is(Function);
    });
    return names;
}

} // namespace

PythonFile::PythonFile(QByteArray utf8, const PythonFile* previous) : SourceFile(std::move(utf8))
{
    m_scan = scanLogicalLines(toView(m_text.bytes()));
    Parse parse = parseMending(toView(m_text.bytes()), m_scan.lines, previous ? previous->m_tree.get() : nullptr);
    m_tree = std::move(parse.tree);
    m_errors = std::move(parse.errors);
    for (const Node node : root().children()) {
        if (isMainGuard(node)) {
            for (const Node inner : node[Field::Consequence].children())
                addTopLevel(inner, node, previous);
        } else {
            addTopLevel(node, {}, previous);
        }
    }
}

const TopLevel* PythonFile::topLevelAt(int offset) const
{
    const auto after = std::ranges::upper_bound(m_topLevel, offset, {},
                                                [](const TopLevel& statement) { return statement.range.begin; });
    return after == m_topLevel.begin() ? nullptr : &*std::prev(after);
}

bool PythonFile::uses(const QString& name) const
{
    std::call_once(m_isUsedKnown, [this] {
        for (const TopLevel& statement : m_topLevel)
            m_used.unite(statement.names->uses);
    });
    return m_used.contains(name);
}

void PythonFile::addTopLevel(Node node, Node guard, const PythonFile* previous)
{
    auto& names = m_namesByText[node.text()];
    if (!names && previous) {
        if (const auto found = previous->m_namesByText.find(node.text()); found != previous->m_namesByText.end())
            names = found->second;
    }
    if (!names)
        names = std::make_shared<TopLevel::Names>(namesOf(node));
    m_topLevel.push_back({node, guard, node.range(), names});

    for (const Node statement : statementsIn(node)) {
        if (statement.is(Kind::ExpressionStatement) || statement.is(Kind::Import) || statement.is(Kind::ImportFrom))
            m_aliases.add(statement);
        const Node function = undecorated(statement);
        if (function.is(Kind::Function) && function.text().find("import ") != std::string_view::npos) {
            for (const Node local : statementsIn(function[Field::Body])) {
                if (local.is(Kind::Import) || local.is(Kind::ImportFrom))
                    m_aliases.add(local);
            }
        }
    }
}

} // namespace tilescope
