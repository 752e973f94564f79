#include "analysis/ide/cursor.h"
#include "analysis/dialects/dialects.h"

namespace tilescope {
namespace {

std::optional<ApiEntry> inTables(const QString& path)
{
    for (const Dialect* dialect : dialects()) {
        if (auto entry = dialect->lookUp(path))
            return entry;
    }
    return std::nullopt;
}

const std::vector<ApiEntry>& installedIn(const Snapshot& snapshot, const QString& module)
{
    static const std::vector<ApiEntry> none;
    return snapshot.api && snapshot.api->contains(module) ? *snapshot.api->constFind(module) : none;
}

/// The parameters are those of the installed release, unless a wrapper hides them.
ApiEntry withOurText(ApiEntry installed, const QString& path, const QString& spelling)
{
    const QString parameters = installed.signature;
    installed.signature.prepend(spelling);
    if (const auto ours = inTables(path)) {
        const bool isHidden = parameters.isEmpty() || parameters.startsWith("(*args") || ours->isDtype;
        installed.signature = isHidden ? ours->signature : ours->signature.section('(', 0, 0) + parameters;
        installed.summary = ours->summary;
        installed.isDtype = ours->isDtype;
    }
    return installed;
}

} // namespace

Range wordAt(const SourceText& text, int offset)
{
    Range word{std::clamp(offset, 0, text.size()), std::clamp(offset, 0, text.size())};
    while (word.begin > 0 && isWordByte(text.bytes()[word.begin - 1]))
        --word.begin;
    while (word.end < text.size() && isWordByte(text.bytes()[word.end]))
        ++word.end;
    return word;
}

QString qualifierOf(const SourceText& text, Range word)
{
    int begin = word.begin;
    while (begin > 0 && text.bytes()[begin - 1] == '.')
        begin = wordAt(text, begin - 1).begin;
    return begin == word.begin ? QString() : text.text({begin, word.begin - 1});
}

std::optional<Range> commentAt(const SourceFile& file, int offset)
{
    const auto found = std::ranges::lower_bound(file.comments(), offset, {}, &Range::end);
    return found != file.comments().end() && found->begin < offset ? std::optional(*found) : std::nullopt;
}

Nesting nestingAt(const SourceFile& file, int offset)
{
    const SourceText& text = file.text();
    const std::string_view code = toView(text.bytes()).substr(0, offset);
    auto before = file.linesIn({0, offset});
    // The last line of an unclosed call may have been taken for a statement of its own.
    if (const size_t count = before.size(); count > 1 && before[count - 2].flaw == LogicalLine::Flaw::OpenBracket
                                            && before[count - 2].indent < before.back().indent)
        before = before.first(count - 1);
    Nesting nesting;
    std::string_view quote;
    for (size_t at = before.empty() ? code.size() : before.back().range.begin; at < code.size(); ++at) {
        const char c = code[at];
        if (!quote.empty()) {
            if (c == '\\') {
                ++at;
            } else if (code.substr(at).starts_with(quote) || (quote.size() == 1 && c == '\n')) {
                at += std::exchange(quote, {}).size() - 1;
                nesting.string = -1;
            }
        } else if (c == '"' || c == '\'') {
            quote = code.substr(at, code.substr(at).starts_with(std::string(3, c)) ? 3 : 1);
            at += quote.size() - 1;
            nesting.string = static_cast<int>(at) + 1;
        } else if (code.substr(at).starts_with(toView(file.commentMarker()))) {
            at = std::min(code.find_first_of("\r\n", at), code.size());
        } else if (c == '(' || c == '[' || c == '{') {
            const Range word{wordAt(text, static_cast<int>(at)).begin, static_cast<int>(at)};
            const QString qualifier = qualifierOf(text, word);
            nesting.brackets.push_back({c != '('              ? QString()
                                        : qualifier.isEmpty() ? text.text(word)
                                                              : qualifier + '.' + text.text(word)});
        } else if (nesting.brackets.empty()) {
            continue;
        } else if (c == ')' || c == ']' || c == '}') {
            nesting.brackets.pop_back();
        } else if (c == ',') {
            ++nesting.brackets.back().argument;
            nesting.brackets.back().keyword.clear();
        } else if (c == '=' && nesting.brackets.back().keyword.isEmpty() && !code.substr(at).starts_with("==")) {
            const int end = static_cast<int>(code.find_last_not_of(' ', at - 1)) + 1;
            nesting.brackets.back().keyword = text.text({wordAt(text, end).begin, end});
        }
    }
    return nesting;
}

QStringList pathsOf(const Snapshot& snapshot, const QString& dotted)
{
    if (const Dialect* dialect = snapshot.analysis->cppDialect())
        return {"::" + dialect->name() + (dotted.isEmpty() ? QString() : '.' + dotted.section('.', 0, 0))};
    return snapshot.file().python() ? snapshot.file().python()->aliases().resolve(dotted) : QStringList();
}

std::optional<ApiEntry> lookUpApi(const Snapshot& snapshot, const QString& dotted)
{
    for (const QString& path : pathsOf(snapshot, dotted)) {
        const std::vector<ApiEntry>& installed = installedIn(snapshot, path.section('.', 0, -2));
        if (const auto found = std::ranges::find(installed, path.section('.', -1), &ApiEntry::name);
            found != installed.end())
            return withOurText(*found, path, dotted);
        if (auto entry = inTables(path))
            return entry;
    }
    return std::nullopt;
}

std::vector<ApiEntry> membersOf(const Snapshot& snapshot, const QString& path)
{
    std::vector<ApiEntry> members;
    for (const ApiEntry& entry : installedIn(snapshot, path))
        members.push_back(withOurText(entry, path + '.' + entry.name, entry.name));
    for (const Dialect* dialect : dialects()) {
        if (members.empty())
            members = dialect->members(path);
    }
    return members;
}

} // namespace tilescope
