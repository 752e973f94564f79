#pragma once

#include "analysis/dialects/cuda/cpp_tree.h"
#include "analysis/dialects/cuda/preprocessor.h"

#include <deque>

namespace tilescope::cuda {

/// A variable, a parameter or an enumerator.
struct Variable {
    CppNode name;
    CppNode type;
    CppNode declarator; ///< With its stars, brackets and initialiser.
    QByteArray value;   ///< What follows the name, without `=`: `4 * N`, `(8, 8)`. Empty for a parameter.
    Range visible;
    bool isPointer = false;
    bool isChanged = false;            ///< Something assigns to it later, or takes its address.
    std::optional<QByteArray> owner{}; ///< `a::B::`, or empty at file scope. None for a local.
};

struct Routine {
    CppNode node;
    CppNode name;
    Range range; ///< With its qualifiers and its template's head.
    bool isKernel = false;
    bool isDevice = false;
};

/// A C++ file for one target: its tree, its functions, and what its names stand for.
class Unit {
public:
    static constexpr int deepestBrackets = 256; ///< As in Clang.

    Unit(const CppFile& file, Preprocessed source, int warpSize);

    const CppFile& file() const { return m_file; }
    const Preprocessed& source() const { return m_source; }
    CppNode root() const { return m_tree.root(); }
    /// The first bracket whose contents are left out of the tree for their depth.
    std::optional<int> tooDeep() const { return m_tooDeep; }
    const std::vector<Routine>& routines() const { return m_routines; }
    const std::deque<Variable>& variables() const { return m_variables; }

    /// The one that `name` means at `offset`; null if there is none.
    const Variable* variable(const QByteArray& name, int offset) const { return find(name, offset); }
    /// Through macros, and variables that never change.
    std::optional<qint64> constant(const QByteArray& expression, int offset) const;
    std::optional<qint64> constant(CppNode node) const { return constant(node.text(), node.range().begin); }
    /// Whether the declaration or definition `node` has the qualifier, which the tree lacks, itself or by a macro.
    bool isQualified(CppNode node, const char* qualifier) const;

private:
    /// A namespace, a class, an enumeration or a member function's definition.
    struct NamedScope {
        Range range;
        QByteArray path;
    };

    Variable* find(const QByteArray& name, int offset) const;
    QByteArray pathAt(int offset) const;
    void enter(CppNode node);
    Range headOf(CppNode node) const;
    void declare(CppNode declaration, Range visible, bool isParameter);
    std::optional<qint64> valueOf(const QByteArray& name, int offset, int& steps) const;

    const CppFile& m_file;
    Preprocessed m_source;
    std::optional<int> m_tooDeep;
    CppTree m_tree;
    int m_warpSize;
    std::vector<Routine> m_routines;
    std::vector<NamedScope> m_namedScopes;
    std::vector<std::pair<Range, QByteArray>> m_usings; ///< Where each holds, and what it names.
    std::deque<Variable> m_variables;
    QHash<QByteArray, std::vector<Variable*>> m_byName;
};

/// The identifier that a declarator declares, or that an expression such as `ns::f<4>` ends in.
CppNode nameIn(CppNode node);

} // namespace tilescope::cuda
