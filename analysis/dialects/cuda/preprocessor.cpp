#include "analysis/dialects/cuda/preprocessor.h"

#include "analysis/dialects/cuda/constants.h"

#include <QRegularExpression>

namespace tilescope::cuda {
namespace {

constexpr int mostExpansions = 200;

} // namespace

Preprocessed::Preprocessed(const CppFile& file, const QHash<QByteArray, QByteArray>& predefined, bool knowsHeaders)
    : m_code(file.code()), m_knowsHeaders(knowsHeaders)
{
    for (auto entry = predefined.begin(); entry != predefined.end(); ++entry)
        m_macros[entry.key()] = {{entry.value()}};
    static const QRegularExpression ownHeader(
        R"(#\s*include\s*(?!<(\w+|(cuda|hip/|std|math|mma|assert|coop)[\w./]*)>)\S)");
    const SourceText& text = file.text();
    const auto codeOn = [&](Range line) { return QByteArrayView(m_code).first(line.end).sliced(line.begin).trimmed(); };
    for (int line = 1; line <= text.lineCount(); ++line) {
        Range range = text.lineRange(line);
        const bool isDirective = codeOn(range).startsWith('#');
        while (isDirective && codeOn(range).endsWith('\\') && line < text.lineCount()) {
            m_code[m_code.lastIndexOf('\\', range.end)] = ' ';
            range.end = text.lineRange(++line).end;
        }
        if (std::ranges::any_of(m_branches, &Branch::isGuessed))
            m_guessed.push_back(range);
        if (const QByteArray written = text.bytes().mid(range.begin, range.end - range.begin);
            isDirective && isActive())
            m_hasOwnHeaders = m_hasOwnHeaders || QString::fromLatin1(written).contains(ownHeader);
        if (isDirective)
            obey(range);
        if (isDirective || !isActive())
            blank(m_code, range);
    }
}

const Macro* Preprocessed::macro(const QByteArray& name, int offset) const
{
    const auto found = m_macros.find(name);
    for (const Macro& each : found == m_macros.end() ? std::span<const Macro>() : *found) {
        if (each.name.begin <= offset && offset < each.until)
            return &each;
    }
    return nullptr;
}

void Preprocessed::obey(Range directive)
{
    // Latin-1 keeps a character for each byte.
    static const QRegularExpression form(R"(#\s*(\w+)\s*((\w*)(\([^)]*\))?\s*(.*?))\s*$)",
                                         QRegularExpression::DotMatchesEverythingOption);
    const auto match = form.match(QString::fromLatin1(m_code.mid(directive.begin, directive.end - directive.begin)));
    const auto part = [&match](int index) { return match.captured(index).toLatin1(); };
    const auto rangeOf = [&](int index) {
        return Range{directive.begin + static_cast<int>(match.capturedStart(index)),
                     directive.begin + static_cast<int>(match.capturedEnd(index))};
    };
    const QByteArray word = part(1);
    if (word.startsWith("if"))
        m_branches.push_back({false, !isActive()});
    if (word == "endif" && !m_branches.empty()) {
        m_branches.pop_back();
    } else if ((word.startsWith("if") || word.startsWith("el")) && !m_branches.empty()) {
        Branch& branch = m_branches.back();
        branch.isGuessed = branch.isGuessed || (!branch.isSettled && headersMayDecide(part(2), directive.begin));
        branch.isActive = !branch.isSettled && holds(word, part(2).trimmed(), directive.begin);
        branch.isSettled = branch.isSettled || branch.isActive;
    } else if ((word == "define" || word == "undef") && isActive()) {
        std::vector<Macro>& definitions = m_macros[part(3)];
        if (!definitions.empty())
            definitions.back().until = std::min(definitions.back().until, directive.begin);
        if (word == "define")
            definitions.push_back(
                {.body = part(5), .name = rangeOf(3), .bodyRange = rangeOf(5), .takesArguments = !part(4).isEmpty()});
    }
}

bool Preprocessed::isGuessed(int offset) const
{
    const auto line = std::ranges::lower_bound(m_guessed, offset, {}, &Range::end);
    return line != m_guessed.end() && line->touches(offset);
}

bool Preprocessed::headersMayDecide(const QByteArray& condition, int offset) const
{
    // Names that start with two underscores are the compiler's.
    static const QRegularExpression name(R"(\b(?!defined\b|__)[A-Za-z_]\w*)");
    for (const QRegularExpressionMatch& match : name.globalMatch(QString::fromLatin1(condition))) {
        const Macro* known = macro(match.captured().toLatin1(), offset);
        if (m_hasOwnHeaders && !m_knowsHeaders && (!known || isGuessed(known->name.begin)))
            return true;
    }
    return false;
}

bool Preprocessed::holds(const QByteArray& word, const QByteArray& condition, int offset) const
{
    if (word == "else" || word.endsWith("def"))
        return word == "else" || (macro(condition, offset) == nullptr) == word.endsWith("ndef");
    static const QRegularExpression test(R"(\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+)))");
    const QByteArray plain = QString::fromLatin1(condition).replace(test, R"(defined::\1\2)").toLatin1();
    const auto valueOf = [&](const QByteArray& name) {
        return name.startsWith("defined::") && macro(name.mid(name.lastIndexOf(':') + 1), offset) ? 1 : 0;
    };
    return fold(expand(plain, offset), valueOf).value_or(0) != 0;
}

QByteArray Preprocessed::expand(const QByteArray& expression, int offset) const
{
    QByteArray text = expression;
    int steps = 0;
    for (qsizetype at = 0; at < text.size();) {
        const QByteArray word = text.mid(at, std::ssize(firstWord(toView(text).substr(at))));
        const Macro* found = QByteArrayView(text).first(at).endsWith("::") ? nullptr : macro(word, offset);
        if (found && !found->takesArguments && !isGuessed(found->name.begin) && ++steps <= mostExpansions)
            text.replace(at, word.size(), ' ' + found->body + ' ');
        else
            at += std::max<qsizetype>(word.size(), 1);
    }
    return text;
}

} // namespace tilescope::cuda
