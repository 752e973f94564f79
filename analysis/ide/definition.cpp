#include "analysis/ide/definition.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/scopes.h"
#include "analysis/ide/symbols.h"

namespace tilescope {
namespace {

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
    Resolver resolver(importRootsOf(snapshot), read);
    auto found = resolver.resolve(snapshot.path, snapshot.analysis->sharedFile(), word.begin);
    found = found && found->file ? found : std::nullopt;
    const QString qualifier = qualifierOf(snapshot.text(), word);
    const WordRole role = roleAt(*snapshot.file().python(), word.begin);
    if ((found && !isImport(*found)) || (role != WordRole::Variable && role != WordRole::Attribute))
        return found;
    const auto entry = lookUpApi(snapshot, qualifier.isEmpty() ? name : qualifier + '.' + name);
    const SourceFilePtr installed = entry && !entry->file.isEmpty() ? read(entry->file) : nullptr;
    if (!installed || !installed->python())
        return found;
    return Definition{entry->file, installed,
                      bindingOf(*installed->python(), entry->definition, installed->text().size() + 1).range()};
}

std::optional<Location> macroCalledAt(const Snapshot& snapshot, int offset)
{
    const Range word = wordAt(snapshot.text(), offset);
    const KernelState* kernel = snapshot.shown();
    const CompiledView view = kernel ? kernel->reaching(Stage::Shapes) : CompiledView();
    const Range statement = snapshot.file().statementOn(snapshot.text().lineAt(offset));
    if (!view || word.begin != statement.begin || snapshot.text().bytes().mid(word.end, 1) != "(")
        return std::nullopt;
    const Location call{snapshot.path, snapshot.text().lineAt(statement.begin)};
    std::optional<Location> first;
    for (int index = 0; index < std::ssize(view->sites); ++index) {
        const Site& site = view.site(index);
        const auto caller = std::ranges::find(site, call);
        if (std::distance(caller, site.end()) > 1 && caller[1].file != snapshot.path
            && (!first || caller[1].line < first->line))
            first = caller[1];
    }
    return first;
}

QStringList importRootsOf(const Snapshot& snapshot)
{
    return snapshot.options.project ? snapshot.options.project->importRoots : QStringList();
}

} // namespace tilescope
