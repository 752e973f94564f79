#pragma once

#include "analysis/base/source_text.h"

#include <QVarLengthArray>

#include <tree_sitter/api.h>

#include <atomic>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <span>

namespace tilescope {

/// The kinds of Python node that analysis tells apart.
enum class Kind : quint8 {
    Other,
    Comment,
    Block,
    ExpressionStatement,
    Assignment,
    AugmentedAssignment,
    Function,
    Class,
    Decorated,
    Decorator,
    If,
    Elif,
    Else,
    For,
    While,
    With,
    WithClause,
    WithItem,
    AsPattern,
    AsTarget,
    Try,
    Except,
    Finally,
    Return,
    Raise,
    Break,
    Continue,
    Global,
    Delete,
    Assert,
    Match,
    Case,
    CasePattern,
    ClassPattern,
    SplatPattern,
    Yield,
    Import,
    ImportFrom,
    FutureImport,
    AliasedImport,
    Wildcard,
    DottedName,
    Identifier,
    Integer,
    Float,
    String,
    StringContent,
    Interpolation,
    Strings,
    True,
    False,
    None,
    Attribute,
    Subscript,
    Slice,
    Call,
    KeywordArgument,
    Splat,
    DoubleSplat,
    Unary,
    Binary,
    Boolean,
    Not,
    Comparison,
    Conditional,
    Walrus,
    Lambda,
    Parenthesized,
    Tuple,
    List,
    Set,
    Dictionary,
    Pair,
    Comprehension,
    DictComprehension,
    ForClause,
    IfClause,
    DefaultParameter,
    TypedParameter,
    KeywordSeparator,
    Type,
    GenericType,
};

enum class Field : quint8 {
    Name,
    Body,
    Left,
    Right,
    Operator,
    Argument,
    Arguments,
    Function,
    Object,
    Attribute,
    Value,
    Key,
    Type,
    Condition,
    Consequence,
    Parameters,
    Definition,
    Alias,
    ModuleName,
    Superclasses,
    None,
};

class Tree;

/// What is known of a node once its parent has been looked into. Asking tree-sitter walks its siblings each time.
struct NodeFacts {
    TSNode node{};
    mutable std::atomic<const NodeFacts*> children = nullptr;
    uint32_t end = 0;
    mutable uint32_t childCount = 0;
    Kind kind = Kind::Other;
    Field field = Field::None;
    bool isNamed = false;
    bool isLeaf = false;
};

/// A place in a Tree, valid while the tree lives. A null node answers every question with nothing.
class Node {
public:
    using List = QVarLengthArray<Node, 8>;

    Node() = default;
    Node(const Tree* tree, const NodeFacts* facts) : m_tree(tree), m_facts(facts) {}

    explicit operator bool() const { return m_facts != nullptr; }
    bool operator==(const Node& other) const { return m_facts == other.m_facts; }

    Kind kind() const { return m_facts ? m_facts->kind : Kind::Other; }
    bool is(Kind wanted) const { return kind() == wanted; }
    bool hasError() const { return *this && ts_node_has_error(m_facts->node); }
    Node operator[](Field field) const;
    /// Named children, without comments.
    List children() const { return collect(true); }
    /// Punctuation and keywords too.
    List tokens() const { return collect(false); }
    Node first() const;

    std::string_view text() const;
    QString string() const { return toString(text()); }
    /// In the text as the user wrote it, before any mending.
    Range range() const;
    const Tree* tree() const { return m_tree; }

private:
    std::span<const NodeFacts> inside() const;
    List collect(bool namedOnly) const;

    const Tree* m_tree = nullptr;
    const NodeFacts* m_facts = nullptr;
};

/// Text to parse, with the places where it is longer than what the user wrote.
struct MendedText {
    struct Insertion {
        int at; ///< In `bytes`.
        int length;
    };
    QByteArray bytes;
    std::vector<Insertion> insertions;
};

/// An immutable Python syntax tree.
class Tree {
public:
    /// With `previous`, only what differs from its text is parsed again.
    explicit Tree(MendedText text, const Tree* previous = nullptr);
    Q_DISABLE_COPY_MOVE(Tree)
    ~Tree();

    /// Null unless `code` is exactly one valid expression, which `expression()` then returns.
    static std::unique_ptr<Tree> ofExpression(const QString& code);
    Node expression() const { return root().first().first().first(); }

    Node root() const { return {this, &m_root}; }
    const QByteArray& bytes() const { return m_text.bytes; }
    int originalOffset(int mendedOffset) const;

private:
    friend class Node;
    /// Any thread may be the first to look into a node.
    void readChildren(const NodeFacts& parent) const;

    MendedText m_text;
    std::vector<int> m_insertedBefore;
    TSTree* m_tree;
    NodeFacts m_root;
    mutable std::mutex m_reading;
    mutable std::pmr::monotonic_buffer_resource m_memory;
    mutable TSTreeCursor m_cursor;
};

/// Calls `enter` on `node` and its descendants in source order; it returns whether to go deeper.
template<typename Enter>
void walk(Node node, Enter&& enter)
{
    std::vector<Node> stack{node};
    while (!stack.empty()) {
        const Node next = stack.back();
        stack.pop_back();
        if (next && enter(next)) {
            const Node::List children = next.children();
            stack.insert(stack.end(), children.rbegin(), children.rend());
        }
    }
}

/// The named nodes that hold `offset` or end at it, from `root` down.
std::vector<Node> pathTo(Node root, int offset);

/// The function or class under its decorators; any other node is returned as it is.
inline Node undecorated(Node node)
{
    return node.is(Kind::Decorated) ? node[Field::Definition] : node;
}

/// The expressions after each `@`, outermost first.
Node::List decoratorsOf(Node node);

/// The value of the argument `name=` in a call.
Node keywordArgument(Node call, std::string_view name);
/// The same, or else the argument at `index`.
Node argumentOf(Node call, int index, std::string_view name);

} // namespace tilescope
