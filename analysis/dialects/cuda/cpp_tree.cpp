#include "analysis/dialects/cuda/cpp_tree.h"

extern "C" const TSLanguage* tree_sitter_cuda(); // NOLINT(readability-identifier-naming)

namespace tilescope::cuda {

CppNode CppNode::operator[](std::string_view field) const
{
    return *this
               ? CppNode(m_text, ts_node_child_by_field_name(m_node, field.data(), static_cast<uint32_t>(field.size())))
               : CppNode();
}

CppNode CppNode::parent() const
{
    return *this ? CppNode(m_text, ts_node_parent(m_node)) : CppNode();
}

std::vector<CppNode> CppNode::children() const
{
    std::vector<CppNode> nodes;
    if (!*this)
        return nodes;
    TSTreeCursor cursor = ts_tree_cursor_new(m_node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more; more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        if (const TSNode node = ts_tree_cursor_current_node(&cursor); ts_node_is_named(node))
            nodes.emplace_back(m_text, node);
    }
    ts_tree_cursor_delete(&cursor);
    return nodes;
}

CppNode CppNode::child(int index) const
{
    return *this ? CppNode(m_text, ts_node_named_child(m_node, static_cast<uint32_t>(index))) : CppNode();
}

void CppNode::walk(const std::function<bool(CppNode)>& enter) const
{
    for (std::vector stack{*this}; !stack.empty();) {
        const CppNode next = stack.back();
        stack.pop_back();
        if (next && enter(next)) {
            const std::vector<CppNode> inner = next.children();
            stack.insert(stack.end(), inner.rbegin(), inner.rend());
        }
    }
}

Range CppNode::range() const
{
    return *this ? Range{static_cast<int>(ts_node_start_byte(m_node)), static_cast<int>(ts_node_end_byte(m_node))}
                 : Range();
}

QByteArray CppNode::text() const
{
    return *this ? m_text->mid(range().begin, range().end - range().begin) : QByteArray();
}

CppTree::CppTree(QByteArray text) : m_text(std::move(text))
{
    TSParser* parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_cuda());
    m_tree = ts_parser_parse_string(parser, nullptr, m_text.constData(), static_cast<uint32_t>(m_text.size()));
    ts_parser_delete(parser);
}

CppTree::~CppTree()
{
    ts_tree_delete(m_tree);
}

} // namespace tilescope::cuda
