#include "analysis/dialects/cuda/unit.h"

#include "analysis/dialects/cuda/constants.h"

#include <QRegularExpression>

#include <set>

namespace tilescope::cuda {
namespace {

constexpr int mostLookUps = 200;

/// The grammar trips over attributes in most of the places where they may stand.
QByteArray withoutAttributes(const Preprocessed& source)
{
    static const QRegularExpression attribute(
        R"(\b(?:__(?:global|device|host|shared|constant|managed|forceinline|noinline|restrict|grid_constant|inline)__\b|__restrict\b|)"
        R"((?:__(?:align|launch_bounds|attribute|cluster_dims|maxnreg)__|alignas|_Pragma)\s*(\((?:[^()]++|(?1))*\)))|\bextern\s*" +"(?!\s*\{))");
    static const QRegularExpression word(R"(\b[A-Za-z_]\w*)");
    static const QRegularExpression specifier(R"(\b(?:static|inline|extern)\b)");
    QByteArray code = source.code();
    const QString text = QString::fromLatin1(code);
    const auto erase = [&code](const QRegularExpressionMatch& match) {
        blank(code, {static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedEnd())});
    };
    for (const QRegularExpressionMatch& match : attribute.globalMatch(text))
        erase(match);
    for (const QRegularExpressionMatch& match : word.globalMatch(text)) {
        const Macro* macro = source.macro(match.captured().toLatin1(), static_cast<int>(match.capturedStart()));
        if (macro && !macro->takesArguments
            && QString::fromLatin1(macro->body).remove(attribute).remove(specifier).trimmed().isEmpty())
            erase(match);
    }
    return code;
}

/// Blanks what stands inside more than `deepestBrackets` brackets, and notes the first such place.
QByteArray withoutDepths(QByteArray code, std::optional<int>& first)
{
    int depth = 0;
    for (int at = 0; at < code.size(); ++at) {
        const char c = code.at(at);
        depth -= depth > 0 && (c == ')' || c == ']' || c == '}') ? 1 : 0;
        const bool isCharacter = c == '\'' && at + 2 < code.size() && code.at(at + 2) == '\'';
        if (depth > Unit::deepestBrackets) {
            first = first.value_or(at - 1);
            blank(code, {at, at + 1});
        } else if (isCharacter) {
            at += 2;
        }
        depth += c == '(' || c == '[' || c == '{' ? 1 : 0;
    }
    return code;
}

} // namespace

CppNode nameIn(CppNode node)
{
    while (node && !node.is("identifier") && !node.is("field_identifier") && !node.is("operator_name")
           && !node.is("destructor_name"))
        node = node["declarator"]                                                       ? node["declarator"]
               : node["name"]                                                           ? node["name"]
               : node.is("reference_declarator") || node.is("parenthesized_declarator") ? node.child(0)
                                                                                        : CppNode();
    return node;
}

Unit::Unit(const CppFile& file, Preprocessed source, int warpSize)
    : m_file(file),
      m_source(std::move(source)),
      m_tree(withoutDepths(withoutAttributes(m_source), m_tooDeep)),
      m_warpSize(warpSize)
{
    std::set<std::pair<QByteArray, qsizetype>> references; // functions, with the parameters that they may write
    std::vector<Range> scopes{{0, file.text().size()}};
    root().walk([&](CppNode node) {
        while (scopes.size() > 1 && !scopes.back().contains(node.range().begin))
            scopes.pop_back();
        if (node.is("function_definition") || node.is("compound_statement") || node.is("for_statement")
            || node.is("lambda_expression") || node.is("template_declaration") || node.is("for_range_loop")
            || node.is("if_statement") || node.is("while_statement"))
            scopes.push_back(node.range());
        enter(node);
        const Range visible{node.range().begin, scopes.back().end};
        if (node.is("function_definition") && nameIn(node)) {
            const CppNode outer = node.parent().is("template_declaration") ? node.parent() : node;
            m_routines.push_back({node,
                                  nameIn(node),
                                  {headOf(outer).begin, node.range().end},
                                  isQualified(node, "__global__"),
                                  isQualified(node, "__device__")});
        } else if (node.is("declaration") || node.is("enumerator")) {
            declare(node, visible, false);
        } else if (node.is("field_declaration") || node.is("for_range_loop")) {
            declare(node, visible, !node["default_value"] || !node.text().contains("static"));
        } else if (node.is("using_declaration")) {
            m_usings.emplace_back(visible, node.child(0).text() + (node.text().contains("namespace") ? "::" : ""));
        } else if ((node.is("parameter_declaration") || node.is("optional_parameter_declaration"))
                   && scopes.size() > 1) {
            declare(node, visible, true);
        }
        CppNode changed =
            node.is("assignment_expression") ? node["left"]
            : node.is("update_expression") || (node.is("pointer_expression") && node.text().startsWith('&'))
                ? node["argument"]
                : CppNode();
        if (node.is("parameter_declaration") && node["declarator"].is("reference_declarator")
            && !node.text().startsWith("const")) {
            const std::vector<CppNode> all = node.parent().children();
            references.emplace(nameIn(node.parent().parent()).text(), std::ranges::find(all, node) - all.begin());
        }
        if (const CppNode list = node.is("identifier") && !references.empty() ? node.parent() : CppNode();
            list.is("argument_list")) {
            const std::vector<CppNode> all = list.children();
            if (references.contains(
                    {nameIn(list.parent()["function"]).text(), std::ranges::find(all, node) - all.begin()}))
                changed = node;
        }
        changed = changed.is("field_expression") ? changed["argument"] : changed;
        if (Variable* written = changed.is("identifier") || changed.is("qualified_identifier")
                                    ? find(changed.text(), changed.range().begin)
                                    : nullptr)
            written->isChanged = true;
        return true;
    });
}

void Unit::declare(CppNode declaration, Range visible, bool isParameter)
{
    const bool isWhole =
        declaration.is("enumerator") || declaration.is("field_declaration") || declaration.is("for_range_loop");
    CppNode block = declaration.parent();
    while (block && !block.is("compound_statement") && !block.is("field_declaration_list")
           && !block.is("parameter_list") && !block.is("template_parameter_list"))
        block = block.parent();
    const bool isLocal = block && !block.is("field_declaration_list");
    for (const CppNode declarator : isWhole ? std::vector{declaration} : declaration.children()) {
        const CppNode name = nameIn(declarator);
        if (!name || declarator == declaration["type"] || declarator == declaration["default_value"])
            continue;
        const QByteArray text = declarator.text();
        const int at = name.range().begin - declarator.range().begin;
        QByteArray value =
            isParameter ? QByteArray() : text.mid(at + name.text().size()).replace(';', ' ').simplified();
        m_variables.push_back({name, declaration["type"], declarator,
                               value.startsWith('=') ? value.mid(1).trimmed() : value, visible,
                               text.first(at).contains('*')});
        if (!isLocal)
            m_variables.back().owner = pathAt(name.range().begin);
        m_byName[name.text()].push_back(&m_variables.back());
    }
}

void Unit::enter(CppNode node)
{
    const bool isNamed = node.is("namespace_definition") || node.is("struct_specifier") || node.is("class_specifier")
                         || node.is("union_specifier") || node.is("enum_specifier");
    QByteArray name;
    if (isNamed && node["body"] && !(node.is("namespace_definition") && node.text().startsWith("inline"))) {
        // What a plain enumeration or a nameless namespace holds belongs to the scope around it.
        const bool isOpen = node.is("enum_specifier") ? !node.text().simplified().startsWith("enum class ")
                                                      : node.is("namespace_definition") && !node["name"];
        name = isOpen ? QByteArray() : node["name"].text() + "::";
    } else if (const CppNode declared = node["declarator"]["declarator"];
               node.is("function_definition") && declared.is("qualified_identifier")) {
        name = declared.text().left(declared.text().lastIndexOf(':') + 1);
    }
    if (!name.isEmpty())
        m_namedScopes.push_back({node.range(), pathAt(node.range().begin) + name.replace(' ', "")});
}

QByteArray Unit::pathAt(int offset) const
{
    const auto inner = std::find_if(m_namedScopes.rbegin(), m_namedScopes.rend(),
                                    [offset](const NamedScope& scope) { return scope.range.contains(offset); });
    return inner == m_namedScopes.rend() ? QByteArray() : inner->path;
}

Variable* Unit::find(const QByteArray& name, int offset) const
{
    const auto found = m_byName.find(name.mid(name.lastIndexOf(':') + 1));
    if (found == m_byName.end())
        return nullptr;
    const auto later =
        std::ranges::upper_bound(*found, offset, {}, [](const Variable* each) { return each->visible.begin; });
    const auto local = std::find_if(std::reverse_iterator(later), found->rend(), [offset](const Variable* each) {
        return !each->owner && each->visible.contains(offset);
    });
    if (local != found->rend() && !name.contains(':'))
        return *local;

    const QByteArray inside = pathAt(offset);
    const auto named = [&](const QByteArray& path) -> Variable* {
        const auto match = std::ranges::find_if(*found, [&](const Variable* each) {
            // A class's members are in sight throughout it.
            const bool isInSight =
                each->visible.begin <= offset || (each->name.is("field_identifier") && each->owner == inside);
            return each->owner && isInSight && *each->owner + each->name.text() == path;
        });
        return match == found->end() ? nullptr : *match;
    };
    for (QByteArray outer = inside;; outer.truncate(outer.chopped(2).lastIndexOf(':') + 1)) {
        if (Variable* member = named(outer + name))
            return member;
        for (const auto& [range, used] : m_usings) {
            const QByteArray path = used.endsWith(':') ? used + name : used.endsWith("::" + name) ? used : QByteArray();
            if (Variable* member = range.contains(offset) && !path.isEmpty() ? named(outer + path) : nullptr)
                return member;
        }
        if (outer.isEmpty())
            return nullptr;
    }
}

std::optional<qint64> Unit::constant(const QByteArray& expression, int offset) const
{
    int steps = 0;
    return fold(m_source.expand(expression, offset),
                [&](const QByteArray& name) { return valueOf(name, offset, steps); });
}

std::optional<qint64> Unit::valueOf(const QByteArray& name, int offset, int& steps) const
{
    const auto foldAt = [&](const QByteArray& text, int at) {
        return fold(m_source.expand(text, at), [&](const QByteArray& inner) { return valueOf(inner, at, steps); });
    };
    if (++steps > mostLookUps)
        return std::nullopt;

    const Variable* found = variable(name, offset);
    if (!found)
        return name == "warpSize" ? std::optional<qint64>(m_warpSize) : std::nullopt;
    if (found->isChanged || m_source.isGuessed(found->name.range().begin) || found->isPointer
        || dtypeOf(found->type.text()).contains("float"))
        return std::nullopt;
    return foldAt(QByteArray(found->value).replace('{', '(').replace('}', ')'), found->name.range().begin);
}

Range Unit::headOf(CppNode node) const
{
    const std::string_view code = toView(m_source.code());
    const size_t before = code.substr(0, node.range().begin).find_last_of(";{}");
    const size_t begin = code.find_first_not_of(" \t\n", before + 1);
    return {std::min(static_cast<int>(std::min(begin, code.size())), node.range().begin),
            std::max(nameIn(node).range().begin, node.range().begin)};
}

bool Unit::isQualified(CppNode node, const char* qualifier) const
{
    const Range range = headOf(node);
    const QByteArray head = m_source.code().mid(range.begin, range.end - range.begin);
    return head.contains(qualifier) || std::ranges::any_of(head.simplified().split(' '), [&](const QByteArray& word) {
               const Macro* macro = m_source.macro(word, range.begin);
               return macro && macro->body.contains(qualifier);
           });
}

} // namespace tilescope::cuda
