#include "analysis/checks/suppression.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace tilescope {

Suppressions::Suppressions(const SourceFile& file)
{
    static const QRegularExpression pattern(
        R"((?:#|//|/\*)\s*tilescope:\s*ignore(-file)?(?:\[([^\]]*)\]|(?=\s*(?:$|#|//|\*/|--))|(.))?)");
    static const QRegularExpression wellFormed(R"(^(?:[A-Z]{2,3}\d{3}|HIP)$)");
    const SourceText& text = file.text();
    for (const Range comment : text.bytes().contains("tilescope:") ? file.comments() : std::vector<Range>()) {
        const auto match = pattern.match(text.text(comment));
        if (!match.hasMatch())
            continue;
        QStringList codes = match.captured(2).toUpper().split(',');
        for (QString& code : codes)
            code = code.trimmed();
        const bool namesCodes = match.capturedStart(2) >= 0;
        if (match.capturedStart(3) >= 0 || (namesCodes && codes.filter(wellFormed).size() != codes.size())) {
            m_problems.push_back({comment, Severity::Warning, codes::directive,
                                  QCoreApplication::translate("Suppressions", "This suppresses nothing. Write it as %1")
                                      .arg(file.commentMarker() + " tilescope: ignore[TL006, TL012]")});
            continue;
        }
        // On a line of its own, it is for the next statement.
        int line = text.lineAt(comment.begin);
        while (line < text.lineCount()
               && toView(text.bytes()).substr(text.trimmedLine(line).begin).starts_with(toView(file.commentMarker())))
            ++line;
        m_codes[match.capturedStart(1) >= 0 ? 0 : text.lineAt(file.statementOn(line).begin)] += codes;
    }
}

bool Suppressions::covers(int line, const QString& code) const
{
    const QStringList codes = m_codes.value(0) + m_codes.value(line);
    return std::ranges::any_of(codes, [&code](const QString& each) { return code.startsWith(each); });
}

bool isIgnored(const QString& code, const QStringList& ignoredCodes)
{
    return std::ranges::any_of(ignoredCodes,
                               [&code](const QString& each) { return code.startsWith(each, Qt::CaseInsensitive); });
}

TextEdit suppressionFor(const SourceFile& file, int line, const QString& code)
{
    const SourceText& text = file.text();
    const int end = text.trimmedLine(text.lineAt(file.statementOn(line).end)).end;
    static const QRegularExpression list(R"((?:#|//)\s*tilescope:\s*ignore\[[^\]]+\]$)");
    if (text.text({text.lineRange(text.lineAt(end)).begin, end}).contains(list))
        return {{end - 1, end - 1}, ", " + code};
    return {{end, end}, "  " + file.commentMarker() + " tilescope: ignore[" + code + ']'};
}

} // namespace tilescope
