#include "analysis/syntax/tree.h"

#include <algorithm>
#include <unordered_map>

extern "C" const TSLanguage* tree_sitter_python(); // NOLINT(readability-identifier-naming)

namespace tilescope {
namespace {

struct Grammar {
    std::vector<Kind> kinds;
    std::vector<Field> fields; ///< By tree-sitter's id.
};

Grammar readGrammar()
{
    using enum Kind;
    // clang-format off
    const std::unordered_map<std::string_view, Kind> kinds{
        {"comment", Comment}, {"line_continuation", Comment}, {"module", Block}, {"block", Block},
        {"expression_statement", ExpressionStatement}, {"assignment", Assignment},
        {"augmented_assignment", AugmentedAssignment}, {"function_definition", Function}, {"class_definition", Class},
        {"decorated_definition", Decorated}, {"decorator", Decorator}, {"if_statement", If}, {"elif_clause", Elif},
        {"else_clause", Else}, {"for_statement", For}, {"while_statement", While}, {"with_statement", With},
        {"with_clause", WithClause}, {"with_item", WithItem}, {"as_pattern", AsPattern}, {"as_pattern_target", AsTarget},
        {"try_statement", Try}, {"except_clause", Except}, {"finally_clause", Finally}, {"return_statement", Return},
        {"raise_statement", Raise}, {"break_statement", Break}, {"continue_statement", Continue},
        {"global_statement", Global}, {"nonlocal_statement", Global}, {"import_statement", Import},
        {"import_from_statement", ImportFrom}, {"future_import_statement", FutureImport},
        {"aliased_import", AliasedImport}, {"wildcard_import", Wildcard}, {"dotted_name", DottedName},
        {"identifier", Identifier}, {"integer", Integer}, {"float", Float}, {"string", String},
        {"string_content", StringContent}, {"interpolation", Interpolation}, {"concatenated_string", Strings},
        {"true", True}, {"false", False}, {"none", None}, {"attribute", Attribute}, {"subscript", Subscript},
        {"slice", Slice}, {"call", Call}, {"keyword_argument", KeywordArgument}, {"list_splat", Splat},
        {"list_splat_pattern", Splat}, {"dictionary_splat", DoubleSplat}, {"dictionary_splat_pattern", DoubleSplat},
        {"unary_operator", Unary}, {"binary_operator", Binary}, {"boolean_operator", Boolean}, {"not_operator", Not},
        {"comparison_operator", Comparison}, {"conditional_expression", Conditional}, {"named_expression", Walrus},
        {"lambda", Lambda}, {"parenthesized_expression", Parenthesized}, {"tuple", Tuple}, {"expression_list", Tuple},
        {"pattern_list", Tuple}, {"tuple_pattern", Tuple}, {"list", List}, {"list_pattern", List}, {"set", Set},
        {"dictionary", Dictionary}, {"pair", Pair}, {"list_comprehension", Comprehension},
        {"generator_expression", Comprehension}, {"dictionary_comprehension", DictComprehension},
        {"for_in_clause", ForClause}, {"if_clause", IfClause}, {"default_parameter", DefaultParameter},
        {"typed_default_parameter", DefaultParameter}, {"typed_parameter", TypedParameter},
        {"keyword_separator", KeywordSeparator}, {"type", Type}, {"delete_statement", Delete},
        {"assert_statement", Assert}, {"match_statement", Match}, {"case_clause", Case}, {"case_pattern", CasePattern},
        {"class_pattern", ClassPattern}, {"splat_pattern", SplatPattern}, {"yield", Yield},
        {"generic_type", GenericType}};
    const std::initializer_list<std::string_view> fieldsInOrder{
        "name", "body", "left", "right", "operator", "argument", "arguments", "function", "object", "attribute", "value",
        "key", "type", "condition", "consequence", "parameters", "definition", "alias", "module_name", "superclasses"};
    // clang-format on

    const TSLanguage* python = tree_sitter_python();
    Grammar grammar;
    for (uint32_t index = 0; index < ts_language_symbol_count(python); ++index) {
        const auto symbol = static_cast<TSSymbol>(index);
        const auto found = kinds.find(ts_language_symbol_name(python, symbol));
        const bool isNamed = ts_language_symbol_type(python, symbol) == TSSymbolTypeRegular;
        grammar.kinds.push_back(isNamed && found != kinds.end() ? found->second : Other);
    }
    grammar.fields.resize(ts_language_field_count(python) + 1, Field::None);
    for (int field = 0; const std::string_view name : fieldsInOrder)
        grammar.fields[ts_language_field_id_for_name(python, name.data(), static_cast<uint32_t>(name.size()))] =
            static_cast<Field>(field++);
    return grammar;
}

const Grammar& grammar()
{
    static const Grammar instance = readGrammar();
    return instance;
}

TSParser* parser()
{
    thread_local const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> instance(
        [] {
            TSParser* created = ts_parser_new();
            ts_parser_set_language(created, tree_sitter_python());
            return created;
        }(),
        &ts_parser_delete);
    return instance.get();
}

TSPoint pointAt(std::string_view text, size_t offset)
{
    const std::string_view before = text.substr(0, offset);
    return {static_cast<uint32_t>(std::ranges::count(before, '\n')),
            static_cast<uint32_t>(offset - (before.rfind('\n') + 1))};
}

TSInputEdit editBetween(std::string_view before, std::string_view after)
{
    const size_t prefix = std::ranges::mismatch(before, after).in1 - before.begin();
    size_t suffix = 0;
    while (prefix + suffix < std::min(before.size(), after.size())
           && before[before.size() - 1 - suffix] == after[after.size() - 1 - suffix])
        ++suffix;
    const size_t oldEnd = before.size() - suffix;
    const size_t newEnd = after.size() - suffix;
    return {static_cast<uint32_t>(prefix), static_cast<uint32_t>(oldEnd), static_cast<uint32_t>(newEnd),
            pointAt(before, prefix),       pointAt(before, oldEnd),       pointAt(after, newEnd)};
}

void learn(NodeFacts& facts, TSNode node)
{
    const TSSymbol symbol = ts_node_symbol(node);
    facts.node = node;
    facts.end = ts_node_end_byte(node);
    facts.kind = symbol < grammar().kinds.size() ? grammar().kinds[symbol] : Kind::Other;
    facts.isNamed = ts_node_is_named(node);
    facts.isLeaf = ts_node_child_count(node) == 0;
}

} // namespace

std::span<const NodeFacts> Node::inside() const
{
    if (!m_facts || m_facts->isLeaf)
        return {};
    if (!m_facts->children.load(std::memory_order_acquire))
        m_tree->readChildren(*m_facts);
    return {m_facts->children.load(std::memory_order_relaxed), m_facts->childCount};
}

Node Node::operator[](Field field) const
{
    const std::span<const NodeFacts> all = inside();
    const auto found = std::ranges::find(all, field, &NodeFacts::field);
    return found == all.end() ? Node() : Node(m_tree, &*found);
}

Node::List Node::collect(bool namedOnly) const
{
    List nodes;
    for (const NodeFacts& child : inside()) {
        if (child.isNamed || !namedOnly)
            nodes.emplace_back(m_tree, &child);
    }
    return nodes;
}

Node Node::first() const
{
    const std::span<const NodeFacts> all = inside();
    const auto found = std::ranges::find(all, true, &NodeFacts::isNamed);
    return found == all.end() ? Node() : Node(m_tree, &*found);
}

std::string_view Node::text() const
{
    if (!*this)
        return {};
    const uint32_t begin = ts_node_start_byte(m_facts->node);
    return toView(m_tree->bytes()).substr(begin, m_facts->end - begin);
}

Range Node::range() const
{
    if (!*this)
        return {};
    return {m_tree->originalOffset(static_cast<int>(ts_node_start_byte(m_facts->node))),
            m_tree->originalOffset(static_cast<int>(m_facts->end))};
}

void Tree::readChildren(const NodeFacts& parent) const
{
    const std::scoped_lock lock(m_reading);
    if (parent.children)
        return;
    const uint32_t most = ts_node_child_count(parent.node);
    const std::span room(std::pmr::polymorphic_allocator<NodeFacts>(&m_memory).allocate(most), most);
    ts_tree_cursor_reset(&m_cursor, parent.node);
    for (uint32_t index = 0;
         index < most && (index == 0 ? ts_tree_cursor_goto_first_child : ts_tree_cursor_goto_next_sibling)(&m_cursor);
         ++index) {
        NodeFacts& child = *std::construct_at(&room[parent.childCount]);
        learn(child, ts_tree_cursor_current_node(&m_cursor));
        child.field = grammar().fields[ts_tree_cursor_current_field_id(&m_cursor)];
        parent.childCount += child.kind == Kind::Comment ? 0 : 1;
    }
    parent.children.store(room.data(), std::memory_order_release);
}

Tree::Tree(MendedText text, const Tree* previous) : m_text(std::move(text))
{
    int inserted = 0;
    for (const MendedText::Insertion& insertion : m_text.insertions)
        m_insertedBefore.push_back(std::exchange(inserted, inserted + insertion.length));

    // A tree with errors is not reused: where recovery lands depends on the history of edits.
    TSTree* edited = nullptr;
    if (previous && !previous->root().hasError()) {
        edited = ts_tree_copy(previous->m_tree);
        const TSInputEdit edit = editBetween(toView(previous->bytes()), toView(bytes()));
        ts_tree_edit(edited, &edit);
    }
    m_tree = ts_parser_parse_string(parser(), edited, bytes().constData(), static_cast<uint32_t>(bytes().size()));
    ts_tree_delete(edited);
    learn(m_root, ts_tree_root_node(m_tree));
    m_cursor = ts_tree_cursor_new(m_root.node);
}

Tree::~Tree()
{
    ts_tree_cursor_delete(&m_cursor);
    ts_tree_delete(m_tree);
}

std::unique_ptr<Tree> Tree::ofExpression(const QString& code)
{
    auto tree = std::make_unique<Tree>(MendedText{"(" + code.toUtf8() + "\n)", {}});
    const Node wrapper = tree->root().first().first();
    const bool isWhole = wrapper.is(Kind::Parenthesized) && wrapper.range().end == tree->bytes().size();
    return isWhole && !tree->root().hasError() && !wrapper.first().is(Kind::Splat) ? std::move(tree) : nullptr;
}

int Tree::originalOffset(int mendedOffset) const
{
    const auto after = std::ranges::lower_bound(m_text.insertions, mendedOffset, {}, &MendedText::Insertion::at);
    if (after == m_text.insertions.begin())
        return mendedOffset;
    const auto last = std::prev(after);
    return mendedOffset - m_insertedBefore[last - m_text.insertions.begin()]
           - std::min(last->length, mendedOffset - last->at);
}

std::vector<Node> pathTo(Node root, int offset)
{
    std::vector<Node> path;
    for (Node node = root; node;) {
        path.push_back(node);
        const Node::List children = node.children();
        const auto last = std::find_if(children.rbegin(), children.rend(),
                                       [offset](Node child) { return child.range().touches(offset); });
        node = last == children.rend() ? Node() : *last;
    }
    return path;
}

Node::List decoratorsOf(Node node)
{
    Node::List decorators;
    if (node.is(Kind::Decorated)) {
        for (const Node child : node.children()) {
            if (child.is(Kind::Decorator))
                decorators.push_back(child.first());
        }
    }
    return decorators;
}

Node argumentOf(Node call, int index, std::string_view name)
{
    const Node::List arguments = call[Field::Arguments].children();
    const auto isPositional = [](Node node) { return !node.is(Kind::KeywordArgument) && !node.is(Kind::Splat); };
    if (index >= 0 && index < arguments.size()
        && std::all_of(arguments.begin(), arguments.begin() + index + 1, isPositional))
        return arguments[index];
    return keywordArgument(call, name);
}

Node keywordArgument(Node call, std::string_view name)
{
    for (const Node argument : call[Field::Arguments].children()) {
        if (argument.is(Kind::KeywordArgument) && argument[Field::Name].text() == name)
            return argument[Field::Value];
    }
    return {};
}

} // namespace tilescope
