#pragma once

#include "analysis/base/source_text.h"

#include <tree_sitter/api.h>

#include <functional>

namespace tilescope::cuda {

/// A place in a CppTree, valid while that lives. A null node answers every question with nothing.
class CppNode {
public:
    CppNode() = default;
    CppNode(const QByteArray* text, TSNode node) : m_text(text), m_node(node) {}

    explicit operator bool() const { return m_node.id != nullptr; }
    bool operator==(const CppNode& other) const { return m_node.id == other.m_node.id; }

    /// `type` and `field` are the grammar's names.
    bool is(std::string_view type) const { return *this && ts_node_type(m_node) == type; }
    CppNode operator[](std::string_view field) const;
    CppNode parent() const;
    std::vector<CppNode> children() const;
    /// Null past the last.
    CppNode child(int index) const;
    /// Calls `enter` on it and its descendants in the order of the text; that returns whether to go deeper.
    void walk(const std::function<bool(CppNode)>& enter) const;

    Range range() const;
    QByteArray text() const;

private:
    const QByteArray* m_text = nullptr;
    TSNode m_node{};
};

class CppTree {
public:
    explicit CppTree(QByteArray text);
    Q_DISABLE_COPY_MOVE(CppTree)
    ~CppTree();

    CppNode root() const { return {&m_text, ts_tree_root_node(m_tree)}; }

private:
    QByteArray m_text;
    TSTree* m_tree;
};

} // namespace tilescope::cuda
