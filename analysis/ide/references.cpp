#include "analysis/ide/references.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/scopes.h"

#include <QFileInfo>

namespace tilescope {
namespace {

constexpr int longestExcerpt = 300;

Match matchAt(const QString& path, const SourceText& text, Range range, bool isUnsure = false)
{
    const int line = text.lineAt(range.begin);
    Range shown = text.trimmedLine(line);
    shown.begin = std::max(shown.begin, range.begin - longestExcerpt / 2);
    shown.end = std::clamp(shown.end, shown.begin, shown.begin + longestExcerpt);
    return {path, line, range.begin - text.lineRange(line).begin + 1, text.text(shown), isUnsure};
}

/// The same for every binding of one variable.
std::tuple<QString, int, QString> identityOf(const Definition& definition)
{
    if (definition.range.end == 0)
        return {definition.path, -1, {}};
    const PythonFile& file = *definition.file->python();
    const QString name = file.text().text(definition.range);
    if (roleAt(file, definition.range.begin) == WordRole::Attribute)
        return {definition.path, definition.range.begin, name};
    const Node scope = scopeOf(file, name, definition.range.begin);
    return {definition.path, scope == file.root() ? -1 : scope.range().begin, name};
}

class ReferenceFinder {
public:
    ReferenceFinder(Resolver& resolver, const std::optional<Definition>& target) : m_resolver(resolver)
    {
        if (target)
            m_target = identityOf(*target);
    }

    void search(const QString& path, const SourceFilePtr& file, const QString& name)
    {
        const SourceText& text = file->text();
        const size_t before = found.size();
        QStringList names{name};
        for (qsizetype i = 0; i < names.size(); ++i) {
            for (const Range word : occurrencesOf(QString(names[i]), text, {0, text.size()})) {
                const bool isMeant = consider(path, file, word);
                // `import name as alias`
                if (isMeant && text.bytes().mid(word.end, 4) == " as " && isImport({path, file, word}))
                    names += text.text(wordAt(text, word.end + 4));
            }
            names.removeDuplicates();
        }
        std::ranges::sort(std::span(found).subspan(before), {}, [](const Match& match) {
            return std::pair{match.line, match.column};
        });
    }

    std::vector<Match> found;

private:
    bool consider(const QString& path, const SourceFilePtr& file, Range word)
    {
        const WordRole role = file->python() ? roleAt(*file->python(), word.begin) : WordRole::Variable;
        if (role == WordRole::None || commentAt(*file, word.begin))
            return false;
        const auto definition = m_target && file->python() ? m_resolver.resolve(path, file, word.begin) : std::nullopt;
        const bool isSure = definition && definition->file && identityOf(*definition) == m_target;
        if (isSure || !m_target || (!definition && role == WordRole::Attribute && !isOfLibrary(path, file, word)))
            found.push_back(matchAt(path, file->text(), word, !isSure));
        return isSure;
    }

    /// `torch.sum` is no use of the project's `sum`.
    bool isOfLibrary(const QString& path, const SourceFilePtr& file, Range word)
    {
        const auto length = static_cast<int>(qualifierOf(file->text(), word).toUtf8().size());
        const auto root = length > 0 ? m_resolver.resolve(path, file, word.begin - length - 1) : std::nullopt;
        return root && root->file && isImport(*root);
    }

    Resolver& m_resolver;
    std::optional<std::tuple<QString, int, QString>> m_target;
};

} // namespace

FileReader parsing(const TextReader& read)
{
    return [read](const QString& path) {
        const QByteArray text = read(path);
        return !text.isEmpty() || QFileInfo(path).isFile() ? parseSource(path, text) : nullptr;
    };
}

std::vector<Match> searchText(const QRegularExpression& pattern, const QStringList& files, const TextReader& read,
                              const std::stop_token& stop)
{
    std::vector<Match> found;
    for (const QString& path : files) {
        if (stop.stop_requested() || found.size() >= mostMatches)
            break;
        const SourceText text(read(path));
        const QString all = QString::fromUtf8(text.bytes());
        qsizetype counted = 0;
        int offset = 0;
        for (auto next = pattern.globalMatch(all); next.hasNext() && found.size() < mostMatches;) {
            const QRegularExpressionMatch match = next.next();
            offset += static_cast<int>(all.mid(counted, match.capturedStart() - counted).toUtf8().size());
            counted = match.capturedStart();
            if (const auto length = static_cast<int>(match.captured().toUtf8().size()); length > 0)
                found.push_back(
                    matchAt(path, text, {std::min(offset, text.size()), std::min(offset + length, text.size())}));
        }
    }
    return found;
}

std::vector<Match> referencesAt(const Snapshot& snapshot, int offset, const QStringList& files, const TextReader& read,
                                const std::stop_token& stop)
{
    const Range word = wordAt(snapshot.text(), offset);
    const SourceFilePtr& own = snapshot.analysis->sharedFile();
    Resolver resolver(importRootsOf(snapshot), parsing(read));
    std::optional<Definition> target = own->python() ? resolver.resolve(snapshot.path, own, word.begin) : std::nullopt;
    if (target && (!target->file || isImport(*target)))
        target.reset();
    const bool isNamed = target && target->range.end > 0;
    const QString name = isNamed ? target->file->text().text(target->range) : snapshot.text().text(word);

    ReferenceFinder finder(resolver, target);
    finder.search(snapshot.path, own, name);
    if (isNamed && roleAt(*target->file->python(), target->range.begin) == WordRole::Variable) {
        const Node scope = scopeOf(*target->file->python(), name, target->range.begin);
        if (!scope.is(Kind::Block) && !scope.is(Kind::Class)) {
            std::erase_if(finder.found, [](const Match& match) { return match.isUnsure; });
            return finder.found;
        }
    }
    for (const QString& path : files) {
        if (stop.stop_requested() || finder.found.size() >= mostMatches)
            break;
        const bool isAlike = own->python() ? path.endsWith(".py") : isCppPath(path);
        if (path != snapshot.path && isAlike && read(path).contains(name.toUtf8()) && resolver.read(path))
            finder.search(path, resolver.read(path), name);
    }
    return finder.found;
}

} // namespace tilescope
