#pragma once

#include <QString>

#include <memory>

namespace tilescope {

enum class TextStyle : char { Plain, Keyword, Type, Function, String, Number, Comment, Special };

/// KSyntaxHighlighting, reduced to a style for each byte of a line.
class Highlighter {
public:
    /// `definition` is Python, or the name of one in resources/syntax.
    explicit Highlighter(const QString& definition);
    ~Highlighter();

    /// `line` counts from 0, and is given with its line end. It continues from the state that the line
    /// before ended in when that was last styled, so multi-line strings need the lines in order.
    QByteArray style(int line, const QByteArray& utf8);

private:
    class Engine;
    std::unique_ptr<Engine> m_engine;
};

} // namespace tilescope
