#include "analysis/syntax/mend.h"

#include <QCoreApplication>

#include <QRegularExpression>
#include <map>
#include <optional>

namespace tilescope {
namespace {

using Flaw = LogicalLine::Flaw;

/// How to make one logical line valid: blank `erase`, and insert text before the offsets given.
struct Patch {
    Range erase;
    std::map<int, QByteArray> insert;
    std::optional<SyntaxError> error; ///< None where the line is Python that tree-sitter's grammar lacks.
};

class Mender {
    Q_DECLARE_TR_FUNCTIONS(Mender)

public:
    Mender(std::string_view text, const std::vector<LogicalLine>& lines) : m_text(text), m_lines(lines) {}

    Parse run(const Tree* previous)
    {
        int blockIndent = 0;
        for (size_t i = 0; i < m_lines.size(); ++i) {
            if (m_lines[i].flaw != Flaw::None)
                m_patches[i] = patchFor(m_lines[i], blockIndent);
            if (m_lines[i].flaw != Flaw::BadIndent)
                blockIndent = m_lines[i].indent;
        }
        Parse parse{std::make_unique<Tree>(apply(), previous), {}};
        if (parse.tree->root().hasError() && maskInvalid(parse.tree->root()))
            parse.tree = std::make_unique<Tree>(apply(), previous);

        for (const auto& [index, patch] : m_patches) {
            if (patch.error)
                parse.errors.push_back(*patch.error);
        }
        if (parse.errors.empty() && parse.tree->root().hasError())
            parse.errors.push_back({innermostError(parse.tree->root()), tr("Invalid syntax")});
        return parse;
    }

private:
    QByteArray textOf(Range range) const { return {m_text.data() + range.begin, range.end - range.begin}; }

    static Range innermostError(Node node)
    {
        Range range;
        walk(node, [&](Node next) {
            const bool narrows = next.hasError() && (range.end == 0 || range.touches(next.range().begin));
            if (narrows)
                range = next.range();
            return narrows;
        });
        return {range.begin, std::min(range.end, range.begin + 1)};
    }

    static bool isValid(const QByteArray& statement, bool isHeader)
    {
        const std::string_view word = firstWord(toView(statement));
        const char* before = "";
        const char* after = isHeader ? "\n pass" : "";
        if (word == "elif" || word == "else")
            before = "if _: pass\n";
        else if (word == "except" || word == "finally")
            before = "try: pass\n";
        else if (word == "try")
            after = isHeader ? "\n pass\nfinally: pass" : "\nfinally: pass";
        else if (word == "case" && isHeader)
            return true;
        else if (word == "match" && isHeader)
            after = "\n case _: pass";
        else if (statement.startsWith('@'))
            after = "\ndef _(): pass";
        return !Tree({before + statement + after + "\n", {}}).root().hasError();
    }

    Patch patchFor(const LogicalLine& line, int blockIndent) const
    {
        const Range at{line.flawAt, line.flawAt + 1};
        const QString character = QString::fromUtf8(textOf(at));
        switch (line.flaw) {
        case Flaw::OpenBracket:
            return completed(line, {at, tr("'%1' is never closed").arg(character)});
        case Flaw::NoColon:
            return completed(line, {at, tr("Expected ':'")});
        case Flaw::StrayBracket:
            return masked(line, {at, tr("'%1' matches no open bracket").arg(character)});
        case Flaw::OpenString:
            return masked(line, {at, tr("The string is never closed")});
        case Flaw::NoBody:
            return {{},
                    {{line.range.end, " pass"}},
                    SyntaxError{line.range, tr("Expected an indented block after this line")}};
        case Flaw::DeepBrackets:
            return masked(line,
                          {at, tr("Brackets are nested more than %1 deep, which Python refuses").arg(deepestBrackets)});
        case Flaw::DeepBlocks:
            return {{},
                    {},
                    SyntaxError{line.range,
                                tr("Blocks are nested more than %1 deep, which Python refuses").arg(deepestBlocks)}};
        case Flaw::BadIndent:
            return reindented(line, blockIndent);
        default:
            return masked(line, {at, tr("The statement is unfinished")});
        }
    }

    Patch reindented(const LogicalLine& line, int blockIndent) const
    {
        Patch patch{{}, {}, SyntaxError{line.range, tr("The indentation matches no enclosing block")}};
        if (line.indent < blockIndent && !line.isHeader)
            patch.insert[line.range.begin] = QByteArray(blockIndent - line.indent, ' ');
        return patch;
    }

    Patch completed(const LogicalLine& line, const SyntaxError& error) const
    {
        const QByteArray statement = textOf(line.range);
        const bool hasColon = statement.endsWith(':');
        const QByteArray colon = line.isHeader && !hasColon ? ":" : "";
        const int size = static_cast<int>(statement.size());
        for (const auto place : {statement.lastIndexOf(" as "), qsizetype{size - (hasColon ? 1 : 0)}}) {
            if (place > 0 && isValid(QByteArray(statement).insert(place, line.closers) + colon, line.isHeader)) {
                Patch patch{{}, {{line.range.begin + static_cast<int>(place), line.closers}}, error};
                patch.insert[line.range.end] += colon;
                return patch;
            }
        }
        return masked(line, error);
    }

    /// Keeps what the statement means for those around it: the block it opens and the name it binds.
    Patch masked(const LogicalLine& line, const SyntaxError& error) const
    {
        const QByteArray statement = textOf(line.range);
        const std::string_view word = firstWord(toView(statement));
        const QByteArray rest = statement.mid(static_cast<qsizetype>(word.size())).trimmed();
        const QByteArray first(word.data(), static_cast<qsizetype>(word.size()));

        QByteArray stub = "pass";
        if (const std::string_view name = firstWord(toView(rest)); word == "def" && !name.empty())
            stub = "def " + QByteArray(name.data(), static_cast<qsizetype>(name.size())) + "(**_):";
        else if (line.isHeader)
            stub = word == "else" || word == "try" || word == "except" || word == "finally" ? first + ":" : "if _:";
        else if (statement.startsWith('@'))
            stub = "@_";
        else if (!word.empty() && rest.startsWith('='))
            stub = first + " = _";
        if (!isValid(stub, stub.endsWith(':')))
            stub = line.isHeader ? "if _:" : "pass";
        return {line.range, {{line.range.begin, stub}}, error};
    }

    /// The same statement in a spelling that tree-sitter reads.
    Patch respelled(const LogicalLine& line) const
    {
        Patch patch;
        // The grammar lacks the defaults of type parameters, and no analysis reads those.
        static const QRegularExpression generic(
            R"(^(?:async\s+)?(?:def|class|type)\s+[^\s[(:]+\s*(\[(?:[^][]++|(?1))*+\]))");
        if (const auto found = generic.match(QString::fromLatin1(textOf(line.range)));
            found.captured(1).contains('=')) {
            patch.erase = {line.range.begin + static_cast<int>(found.capturedStart(1)) + 1,
                           line.range.begin + static_cast<int>(found.capturedEnd(1)) - 1};
            patch.insert[patch.erase.begin] = "_";
        }
        // It takes only a name after the star of an index.
        static const QRegularExpression starredIndex(R"([\w)\]]\[(?:[^][()]*,)?\s*(\*)\s*[[(])");
        if (const auto found = starredIndex.match(QString::fromLatin1(textOf(line.range)));
            found.hasMatch() && patch.insert.empty())
            patch.insert[line.range.begin + static_cast<int>(found.capturedEnd(1))] = "_";
        for (const int start : line.dedents)
            patch.insert[start] = QByteArray(line.indent, ' ');
        if (line.starredAt > 0) {
            patch.insert[line.starredAt] += '(';
            patch.insert[line.range.end - (line.isHeader ? 1 : 0)] += ')';
        }
        return patch;
    }

    QByteArray patched(const LogicalLine& line, const Patch& patch) const
    {
        QByteArray statement = textOf(line.range);
        for (int at = patch.erase.begin; at < patch.erase.end; ++at)
            statement[at - line.range.begin] = ' ';
        qsizetype inserted = 0;
        for (const auto& [at, text] : patch.insert) {
            statement.insert(at - line.range.begin + inserted, text);
            inserted += text.size();
        }
        return statement;
    }

    /// Finds, by parsing them one by one, the statements to blame inside the parts with errors.
    bool maskInvalid(Node root)
    {
        std::vector<Range> suspects;
        for (const Node part : root.children()) {
            if (part.hasError())
                suspects.push_back(part.range());
        }
        if (suspects.empty() || !root.is(Kind::Block))
            suspects = {{0, static_cast<int>(m_text.size())}};

        const size_t before = m_patches.size();
        auto suspect = suspects.begin();
        for (size_t i = 0; i < m_lines.size(); ++i) {
            const LogicalLine& line = m_lines[i];
            while (suspect != suspects.end() && suspect->end < line.range.begin)
                ++suspect;
            const bool isSuspect = suspect != suspects.end() && suspect->begin <= line.range.end;
            if (!isSuspect || m_patches.contains(i))
                continue;
            if (const Patch patch = respelled(line); !isValid(patched(line, patch), line.isHeader))
                m_patches[i] = masked(line, {line.range, tr("Invalid syntax")});
            else if (!patch.insert.empty())
                m_patches[i] = patch;
        }
        return m_patches.size() > before;
    }

    /// At each comment between statements, tree-sitter reads all those that follow it.
    void blankLongComments(QByteArray& source) const
    {
        constexpr int mostComments = 8;
        for (size_t index = 0; index <= m_lines.size(); ++index) {
            const qsizetype end = index < m_lines.size() ? m_lines[index].range.begin : source.size();
            int count = 0;
            bool isComment = false;
            for (qsizetype at = index > 0 ? m_lines[index - 1].range.end : 0; at < end; ++at) {
                count += int{!isComment && source.at(at) == '#'};
                isComment = source.at(at) == '#' || (isComment && source.at(at) != '\n');
                if (isComment && count > mostComments)
                    source[at] = ' ';
            }
        }
    }

    MendedText apply() const
    {
        QByteArray source = textOf({0, static_cast<int>(m_text.size())});
        for (qsizetype at = source.indexOf('\r'); at >= 0; at = source.indexOf('\r', at + 1)) {
            if (source.constData()[at + 1] != '\n')
                source[at] = '\n';
        }

        blankLongComments(source);

        MendedText mended;
        int copied = 0;
        for (const auto& [index, patch] : m_patches) {
            for (int at = patch.erase.begin; at < patch.erase.end; ++at)
                source[at] = source[at] == '\n' ? '\n' : ' ';
            for (const auto& [at, text] : patch.insert) {
                mended.bytes += QByteArrayView(source).sliced(copied, at - copied);
                mended.insertions.push_back({static_cast<int>(mended.bytes.size()), static_cast<int>(text.size())});
                mended.bytes += text;
                copied = at;
            }
        }
        mended.bytes += QByteArrayView(source).sliced(copied);
        return mended;
    }

    std::string_view m_text;
    const std::vector<LogicalLine>& m_lines;
    std::map<size_t, Patch> m_patches;
};

} // namespace

Parse parseMending(std::string_view text, const std::vector<LogicalLine>& lines, const Tree* previous)
{
    return Mender(text, lines).run(previous);
}

} // namespace tilescope
