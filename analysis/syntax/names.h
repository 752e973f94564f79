#pragma once

#include "analysis/syntax/tree.h"

#include <QHash>
#include <QSet>

namespace tilescope {

using NameSet = QSet<QString>;

/// One name that an import statement binds. For `from m import *` the name is `*`.
struct ImportedName {
    QString name;
    QString path;
    Node node;
};

std::vector<ImportedName> importedNames(Node statement);

/// The names that a statement or block binds in the scope it stands in.
NameSet boundNames(Node node);
/// The same as they stand in the text, in its order.
std::vector<Node> bindingsIn(Node node);
/// `a` and `b` for the left side `a, (b, c[0])`.
std::vector<Node> targetsOf(Node pattern);

/// The names that code takes from the scope it stands in, those read by nested functions included.
NameSet usedNames(Node node);

struct ParameterNode {
    enum class Form { Plain, KeywordOnly, Rest, Keywords };
    Node name;
    Node annotation;
    Node defaultValue;
    Form form = Form::Plain;
};

inline constexpr size_t mostParameters = 1024;

/// Of a function or a lambda; those past `mostParameters` are left out.
std::vector<ParameterNode> parametersOf(Node function);

/// The statements of one scope, those inside its `if`, `for`, `with` and `try` blocks included.
std::vector<Node> statementsIn(Node block);

/// `a` for `a.b[0].c(...)`; null if the expression does not start with a name.
Node rootName(Node expression);

/// What the imports of a file, at any depth, make each name stand for.
class Aliases {
public:
    void add(Node statement);
    /// `tilelang.language.gemm` for `T.gemm` or `T.gemm(...)`. After a star import a bare name has several readings.
    QStringList resolve(Node expression) const;
    QStringList resolve(const QString& dotted) const;
    const QStringList& starred() const { return m_starred; }
    bool contains(const QString& name) const { return m_paths.contains(name); }

private:
    QHash<QString, QString> m_paths;
    QStringList m_starred;
};

} // namespace tilescope
