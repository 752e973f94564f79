#include "analysis/ide/places.h"

#include "analysis/ide/symbols.h"

namespace tilescope {
namespace {

bool beginsWord(QStringView name, qsizetype at)
{
    return at == 0 || !name[at - 1].isLetterOrNumber() || (name[at].isUpper() && name[at - 1].isLower());
}

void addSymbols(const Snapshot& snapshot, const std::vector<Symbol>& symbols, const QString& container,
                std::vector<Destination>& places)
{
    for (const Symbol& symbol : symbols) {
        const Destination::Form form = symbol.form == Symbol::Form::Kernel   ? Destination::Form::Kernel
                                       : symbol.form == Symbol::Form::Buffer ? Destination::Form::Buffer
                                       : symbol.form == Symbol::Form::Class  ? Destination::Form::Class
                                                                             : Destination::Form::Function;
        places.push_back({form,
                          symbol.name,
                          (container + "  " + symbol.detail).trimmed(),
                          {snapshot.path, snapshot.text().lineAt(symbol.range.begin)}});
        addSymbols(snapshot, symbol.children, symbol.name, places);
    }
}

} // namespace

std::vector<Destination> placesIn(const ProjectIndex& index)
{
    std::vector<Destination> places;
    for (const QString& path : index.files()) {
        const QString relative = index.project().relative(path);
        places.push_back({Destination::Form::File, relative.section('/', -1), relative, {path, 0}});
        const ModulePtr module = index.modules().value(path);
        if (!module)
            continue;
        QSet<int> kernelLines;
        for (const Module::Kernel& kernel : module->kernels) {
            if (kernel.isHelper)
                continue;
            // Libraries give most of their inner functions one name, so the function around says more.
            const QString outer = kernel.path.front();
            places.push_back({Destination::Form::Kernel,
                              kernel.name.contains(outer) ? kernel.name : outer + '.' + kernel.name,
                              relative,
                              {path, kernel.line}});
            kernelLines.insert(kernel.line);
        }
        for (const Module::Definition& definition : module->definitions) {
            if (!kernelLines.contains(definition.line))
                places.push_back({definition.isClass ? Destination::Form::Class : Destination::Form::Function,
                                  definition.name,
                                  definition.container.isEmpty() ? relative : definition.container + "  " + relative,
                                  {path, definition.line}});
        }
    }
    return places;
}

std::vector<Destination> placesIn(const Snapshot& snapshot)
{
    std::vector<Destination> places;
    addSymbols(snapshot, outline(snapshot), {}, places);
    return places;
}

int fuzzyScore(QStringView name, QStringView typed)
{
    constexpr int asAWhole = 200;
    int gaps = 0;
    qsizetype next = 0;
    for (const QChar letter : typed) {
        const qsizetype at = name.indexOf(letter, next, Qt::CaseInsensitive);
        if (at < 0)
            return 0;
        gaps += at == next ? 0 : beginsWord(name, at) ? 1 : 4;
        next = at + 1;
    }
    int score = std::max(asAWhole / 2 - 8 * gaps, 1);
    for (qsizetype at = 0; !typed.isEmpty() && (at = name.indexOf(typed, at, Qt::CaseInsensitive)) >= 0; ++at)
        score = std::max(score, asAWhole + (beginsWord(name, at) ? 60 : 0) + (at == 0 ? 10 : 0));
    return score + (name.size() == typed.size() ? asAWhole / 2 : 0);
}

std::vector<size_t> rankPlaces(const std::vector<Destination>& places, const QString& query, size_t most)
{
    const QStringList words = query.split(' ', Qt::SkipEmptyParts);
    std::vector<std::tuple<int, Destination::Form, qsizetype, size_t>> ranked;
    for (size_t index = 0; index < places.size(); ++index) {
        const Destination& place = places[index];
        int total = 0;
        const bool suits = std::ranges::all_of(words, [&](const QString& word) {
            // Nearly any few letters can be picked out of a long path.
            const bool isInDetail = (place.form == Destination::Form::File && fuzzyScore(place.detail, word) > 0)
                                    || place.detail.contains(word, Qt::CaseInsensitive);
            const int score =
                std::max(fuzzyScore(place.name, word), isInDetail ? fuzzyScore(place.detail, word) / 2 + 1 : 0);
            total += score;
            return score > 0;
        });
        if (words.isEmpty())
            ranked.emplace_back(0, Destination::Form::File, 0, index);
        else if (suits)
            ranked.emplace_back(-total - (place.form <= Destination::Form::File ? 15 : 0), place.form,
                                place.name.size(), index);
    }
    const auto end = ranked.begin() + static_cast<qsizetype>(std::min(most, ranked.size()));
    std::partial_sort(ranked.begin(), end, ranked.end());
    std::vector<size_t> indices;
    std::transform(ranked.begin(), end, std::back_inserter(indices),
                   [](const auto& entry) { return std::get<3>(entry); });
    return indices;
}

} // namespace tilescope
