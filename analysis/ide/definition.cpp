#include "analysis/ide/definition.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/symbols.h"

#include <QDir>

namespace tilescope {
namespace {

constexpr int mostReexports = 8;
constexpr int foldersAbove = 4;

bool isImported(const PythonFile& file, Node binding)
{
    return std::ranges::any_of(pathTo(file.root(), binding.range().begin),
                               [](Node node) { return node.is(Kind::Import) || node.is(Kind::ImportFrom); });
}

/// `imported` is a path such as `ops.gemm.load_tile` or `..gemm`.
std::optional<Definition> follow(const QString& from, QString imported, const FileReader& read, int hops)
{
    QDir folder = QFileInfo(from).dir();
    const bool isRelative = imported.startsWith('.');
    for (imported.remove(0, isRelative ? 1 : 0); imported.startsWith('.'); imported.remove(0, 1))
        folder.cdUp();
    const QStringList names = imported.split('.');
    for (int level = 0; level <= (isRelative ? 0 : foldersAbove) && hops < mostReexports; ++level, folder.cdUp()) {
        for (const qsizetype length : {names.size(), names.size() - 1}) {
            for (const char* ending : {".py", "/__init__.py"}) {
                const QString path = QDir::cleanPath(folder.path() + '/' + names.first(length).join('/') + ending);
                const SourceFilePtr source = length > 0 || isRelative ? read(path) : nullptr;
                const PythonFile* file = source ? source->python() : nullptr;
                if (file && length == names.size())
                    return Definition{path, source, {}};
                const Node binding = file ? bindingOf(*file, names.back(), file->text().size() + 1) : Node();
                if (!binding)
                    continue;
                auto further = isImported(*file, binding)
                                   ? follow(path, file->aliases().resolve(names.back()).value(0), read, hops + 1)
                                   : std::nullopt;
                return further ? further : Definition{path, source, binding.range()};
            }
        }
    }
    return std::nullopt;
}

std::optional<Range> inDirective(const Snapshot& snapshot, Range comment, const QString& name)
{
    if (settingsOffset(snapshot.text(), comment) < 0)
        return std::nullopt;
    std::optional<Range> found;
    for (const KernelState& kernel : snapshot.kernels) {
        const KernelDefinition& definition = kernel.plan->definition;
        // The kernel around the directive or next below it has the last word.
        if (found && found->begin > comment.begin)
            break;
        const std::optional<Range> before = found;
        if (definition.name == name)
            found = definition.nameRange;
        for (const Node function : definition.nodes) {
            for (const Node local : localsOf(function))
                found = local.string() == name && found == before ? local.range() : found;
        }
        if (found != before && definition.range.contains(comment.begin))
            break;
    }
    return found;
}

} // namespace

std::optional<Definition> definitionAt(const Snapshot& snapshot, int offset, const FileReader& read)
{
    const Range word = wordAt(snapshot.text(), offset);
    const QString name = snapshot.text().text(word);
    const auto here = [&](Range range) { return Definition{snapshot.path, snapshot.analysis->sharedFile(), range}; };
    if (const auto comment = commentAt(snapshot.file(), word.begin)) {
        const auto range = inDirective(snapshot, *comment, name);
        return range ? std::optional(here(*range)) : std::nullopt;
    }
    if (!snapshot.file().python()) {
        const Symbol* symbol = findSymbol(snapshot, name, word.begin);
        return symbol ? std::optional(here(symbol->range)) : std::nullopt;
    }
    const PythonFile& file = *snapshot.file().python();
    const std::vector<Node> path = pathTo(file.root(), word.begin);
    const bool isKeyword = path.size() > 1 && path[path.size() - 2].is(Kind::KeywordArgument)
                           && path[path.size() - 2][Field::Name] == path.back();
    const bool isName = path.back().is(Kind::Identifier) || path.back().is(Kind::AsTarget);
    if (name.isEmpty() || !isName || isKeyword)
        return std::nullopt;

    const QString qualifier = qualifierOf(file.text(), word);
    const bool isAttribute = word.begin > 0 && file.text().bytes()[word.begin - 1] == '.';
    const QString dotted = isAttribute ? qualifier + '.' + name : name;
    const Node binding = bindingOf(file, dotted.section('.', 0, 0), word.begin);
    for (const QString& imported :
         !binding || isImported(file, binding) ? file.aliases().resolve(dotted) : QStringList()) {
        if (auto definition = follow(snapshot.path, imported, read, 0))
            return definition;
    }
    return binding && !isAttribute ? std::optional(here(binding.range())) : std::nullopt;
}

} // namespace tilescope
