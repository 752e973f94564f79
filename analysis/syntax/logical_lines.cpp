#include "analysis/syntax/logical_lines.h"

#include <algorithm>
#include <array>

namespace tilescope {
namespace {

using Flaw = LogicalLine::Flaw;
using namespace std::string_view_literals;

constexpr std::array headerWords{"def"sv,   "class"sv, "if"sv,  "elif"sv,   "else"sv,    "for"sv,
                                 "while"sv, "with"sv,  "try"sv, "except"sv, "finally"sv, "async"sv};
constexpr std::array statementOnlyWords{"def"sv, "class"sv, "return"sv, "import"sv, "with"sv,  "while"sv,
                                        "try"sv, "elif"sv,  "raise"sv,  "pass"sv,   "assert"sv};
constexpr std::array danglingWords{"and"sv, "or"sv,   "not"sv,    "in"sv,   "is"sv,
                                   "if"sv,  "else"sv, "import"sv, "from"sv, "as"sv};

// These keep a half-typed f-string from costing more than its neighbourhood.
constexpr int deepestFields = 6;
constexpr int longestField = 2000;

bool isOneOf(std::string_view word, const auto& words)
{
    return std::ranges::find(words, word) != words.end();
}

bool isOneOf(char c, const char* characters)
{
    return std::string_view(characters).find(c) != std::string_view::npos;
}

quint64 mix(quint64 hash, std::string_view bytes)
{
    constexpr quint64 fnvPrime = 1099511628211ULL;
    for (const char c : bytes)
        hash = (hash ^ static_cast<unsigned char>(c)) * fnvPrime;
    return (hash ^ 0xFFU) * fnvPrime;
}

class Scanner {
public:
    explicit Scanner(std::string_view text) : m_text(text), m_size(static_cast<int>(text.size())) {}

    LineScan run()
    {
        for (int at = 0; at < m_size;) {
            const int start = skipBlanks(at);
            if (peek(start) == '#')
                m_scan.comments.push_back({start, lineEnd(start)});
            if (start >= m_size || isOneOf(peek(start), "#\r\n"))
                at = lineEnd(start) + 1;
            else
                at = statement(start, indentOf(at)) + 1;
        }
        assignDepths();
        return std::move(m_scan);
    }

private:
    char peek(int at) const { return at < m_size ? m_text[at] : '\0'; }
    std::string_view view(int begin, int end) const { return m_text.substr(begin, end - begin); }

    int skipBlanks(int at) const
    {
        while (peek(at) == ' ' || peek(at) == '\t' || peek(at) == '\f')
            ++at;
        return at;
    }

    int lineEnd(int at) const
    {
        while (at < m_size && m_text[at] != '\n' && m_text[at] != '\r')
            ++at;
        return at;
    }

    int indentOf(int lineStart) const
    {
        int column = 0;
        for (int at = lineStart; isOneOf(peek(at), " \t\f"); ++at)
            column = peek(at) == '\t' ? (column / 8 + 1) * 8 : peek(at) == ' ' ? column + 1 : 0;
        return column;
    }

    /// The start of the next line that holds code, after the line that ends at `at`.
    int nextCodeLine(int at) const
    {
        while (at < m_size && isOneOf(peek(skipBlanks(at + 1)), "#\r\n"))
            at = lineEnd(at + 1);
        return std::min(at + 1, m_size);
    }

    bool isFormatted(int quote) const
    {
        int start = quote;
        while (start > 0 && isWordByte(m_text[start - 1]))
            --start;
        const QByteArray prefix = QByteArray(m_text.data() + start, quote - start).toLower().replace('r', "");
        return prefix == "f" || prefix == "t";
    }

    /// Past the string that opens at `at`; negative if it is never closed.
    int stringEnd(int at, int depth = 0) const
    {
        const char quote = m_text[at];
        const bool triple = peek(at + 1) == quote && peek(at + 2) == quote;
        bool hasFields = depth < deepestFields && isFormatted(at);
        for (int i = at + (triple ? 3 : 1); i < m_size; ++i) {
            const char c = m_text[i];
            if (c == '\\' && peek(i + 1) != '{') {
                i += peek(i + 1) == '\r' && peek(i + 2) == '\n' ? 2 : 1;
            } else if (!triple && (c == '\n' || c == '\r')) {
                return -1;
            } else if (c == quote && (!triple || (peek(i + 1) == quote && peek(i + 2) == quote))) {
                return i + (triple ? 3 : 1);
            } else if (c == '{' && hasFields) {
                const int end = peek(i + 1) == '{' ? i + 1 : expressionEnd(i + 1, depth);
                hasFields = end >= 0; // half typed: the quotes alone decide
                i = std::max(i, end);
            }
        }
        return -1;
    }

    /// The `}` or `:` that ends an f-string's expression, which since Python 3.12 may hold any quote and span lines.
    int expressionEnd(int at, int depth) const
    {
        const int limit = std::min(m_size, at + longestField);
        for (int open = 0; at >= 0 && at < limit && open >= 0;) {
            const char c = m_text[at];
            if (open == 0 && isOneOf(c, "}:"))
                return at;
            open += static_cast<int>(isOneOf(c, "([{")) - static_cast<int>(isOneOf(c, ")]}"));
            at = c == '#' ? lineEnd(at) : isOneOf(c, "\"'") ? stringEnd(at, depth + 1) : at + 1;
        }
        return -1;
    }

    /// For a statement whose bracket is known to stay open: does the next line still read as part of it?
    bool looksContinued(int endOfLine, int indent, std::string_view lastToken) const
    {
        const int lineStart = nextCodeLine(endOfLine);
        const int first = skipBlanks(lineStart);
        if (lastToken == ":" || first >= m_size)
            return false;
        if (isOneOf(peek(first), ")]}"))
            return true;
        std::string_view code = view(first, lineEnd(first));
        code = code.substr(0, code.find('#'));
        code = code.substr(0, code.find_last_not_of(" \t") + 1);
        if (indentOf(lineStart) <= indent || isOneOf(firstWord(code), statementOnlyWords))
            return false;
        const auto count = [code](const char* set) {
            return std::ranges::count_if(code, [set](char c) { return isOneOf(c, set); });
        };
        return isOneOf(code.back(), ",([{+-*/") || count(")]}") > count("([{")
               || isOneOf(peek(skipBlanks(nextCodeLine(lineEnd(first)))), ")]}");
    }

    int statement(int start, int indent)
    {
        const size_t comments = m_scan.comments.size();
        LogicalLine line;
        int end = read(line, start, indent, start < m_unclosedUntil);
        if (line.flaw == Flaw::OpenBracket && start >= m_unclosedUntil) {
            // Statements up to here are read cautiously from the start, which keeps the scan linear.
            m_unclosedUntil = end;
            m_scan.comments.resize(comments);
            end = read(line, start, indent, true);
        }
        m_scan.lines.push_back(std::move(line));
        return end;
    }

    int read(LogicalLine& line, int start, int indent, bool cautious)
    {
        line = {};
        line.range = {start, start};
        line.indent = indent;
        const auto flag = [&line](Flaw flaw, int at) {
            if (line.flaw == Flaw::None) {
                line.flaw = flaw;
                line.flawAt = at;
            }
        };

        std::vector<int> open;
        std::string_view previous;
        std::string_view last;
        bool hasColon = false;
        int tooDeepAt = 0;
        int valueAt = start;
        int at = start;
        while ((at = skipBlanks(at)) < m_size) {
            const char c = m_text[at];
            int end = at + 1;
            if (c == '\n' || c == '\r') {
                if (open.empty() || (cautious && !looksContinued(at, indent, last))
                    || isOneOf(firstWord(m_text.substr(skipBlanks(end))), statementOnlyWords))
                    break;
                if (indentOf(end) < indent && peek(end) != '\n')
                    line.dedents.push_back(end);
                at = end;
                continue;
            }
            if (c == '#') {
                m_scan.comments.push_back({at, lineEnd(at)});
                at = lineEnd(at);
                continue;
            }
            if (c == '\\' && isOneOf(peek(end), "\r\n")) {
                at = end + (peek(end) == '\r' && peek(end + 1) == '\n' ? 2 : 1);
                continue;
            }

            if (c == '"' || c == '\'') {
                if (end = stringEnd(at); end < 0) {
                    flag(Flaw::OpenString, at);
                    end = lineEnd(at);
                    cautious = true;
                }
            } else if (isWordByte(c)) {
                const bool isNumber = c >= '0' && c <= '9';
                while (isWordByte(peek(end)) || (isNumber && peek(end) == '.'))
                    ++end;
            } else if (isOneOf(c, "([{")) {
                open.push_back(at);
                tooDeepAt = tooDeepAt == 0 && open.size() > deepestBrackets ? at : tooDeepAt;
            } else if (isOneOf(c, ")]}")) {
                if (open.empty() || closerOf(m_text[open.back()]) != c)
                    flag(Flaw::StrayBracket, at);
                if (!open.empty())
                    open.pop_back();
            } else if (c == ':' && open.empty()) {
                hasColon = true;
            }
            if (open.empty() && startsValue(at, end)) {
                valueAt = end;
                line.starredAt = 0;
            } else if (open.empty() && c == '*' && (last == "," || line.range.end == valueAt)) {
                line.starredAt = valueAt;
            }
            previous = std::exchange(last, view(at, end));
            line.hash = mix(line.hash, last);
            at = line.range.end = end;
        }

        for (const int bracket : open)
            line.closers.prepend(closerOf(m_text[bracket]));
        const bool isCompound = isOneOf(firstWord(m_text.substr(start)), headerWords);
        line.isHeader = last == ":" ? isCompound || open.empty() : isCompound && !hasColon;
        if (tooDeepAt > 0 && (open.empty() || cautious))
            flag(Flaw::DeepBrackets, tooDeepAt);
        else if (!open.empty())
            flag(Flaw::OpenBracket, open.back());
        else if (isCompound && !hasColon)
            flag(Flaw::NoColon, line.range.end - 1);
        else if (dangles(previous, last))
            flag(Flaw::Unfinished, line.range.end - 1);
        return at;
    }

    bool startsValue(int at, int end) const
    {
        const std::string_view token = view(at, end);
        if (token == "=")
            return peek(end) != '=' && at > 0 && !isOneOf(m_text[at - 1], "=!<>");
        return token == "return" || token == "yield" || token == "in";
    }

    static char closerOf(char opener) { return opener == '(' ? ')' : static_cast<char>(opener + 2); }

    /// tree-sitter would join such a line to the next one and report nothing.
    static bool dangles(std::string_view previous, std::string_view last)
    {
        if ((last == "*" && previous == "import") || (last == "." && previous == "."))
            return false;
        return isOneOf(last, danglingWords) || (last.size() == 1 && isOneOf(last[0], ".+-*/%&|^~<>=@"));
    }

    void assignDepths()
    {
        std::vector<int> indents{0};
        LogicalLine* previous = nullptr;
        const auto flag = [](LogicalLine& line, Flaw flaw) {
            if (line.flaw == Flaw::None) {
                line.flaw = flaw;
                line.flawAt = line.range.begin;
            }
        };
        for (LogicalLine& line : m_scan.lines) {
            const bool opens = previous && previous->isHeader;
            if (opens && line.indent > indents.back())
                indents.push_back(line.indent);
            else if (opens)
                flag(*previous, Flaw::NoBody);
            while (indents.size() > 1 && line.indent <= indents[indents.size() - 2])
                indents.pop_back();
            if (line.indent != indents.back())
                flag(line, Flaw::BadIndent);
            line.depth = static_cast<int>(indents.size()) - 1;
            if (opens && line.depth == deepestBlocks + 1)
                flag(line, Flaw::DeepBlocks);
            line.hash = line.hash * 31 + static_cast<quint64>(line.depth);
            previous = &line;
        }
        if (previous && previous->isHeader)
            flag(*previous, Flaw::NoBody);
    }

    std::string_view m_text;
    int m_size;
    int m_unclosedUntil = 0;
    LineScan m_scan;
};

} // namespace

LineScan scanLogicalLines(std::string_view text)
{
    return Scanner(text).run();
}

std::string_view firstWord(std::string_view statement)
{
    return statement.substr(0, std::ranges::find_if_not(statement, isWordByte) - statement.begin());
}

} // namespace tilescope
