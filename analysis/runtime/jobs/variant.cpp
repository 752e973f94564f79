#include "analysis/runtime/jobs/variant.h"

#include "analysis/layout/memory_access.h"
#include "analysis/listing/demands.h"
#include "analysis/listing/device_listings.h"

#include <QCryptographicHash>

namespace tilescope {
namespace {

void addListing(Compiled& compiled, Listing listing)
{
    listing.sites.resize(listing.text.count('\n') + 1);
    for (int& site : listing.sites)
        site = site >= 0 && site < std::ssize(compiled.sites) ? site : 0;
    compiled.listings.push_back(std::make_shared<const Listing>(std::move(listing)));
}

/// TileLang and Triton dedent the text of a function, which fails if a comment in it stands left of its `def`.
QByteArray outdentedComments(const QByteArray& text)
{
    constexpr size_t none = std::string_view::npos;
    QByteArray found;
    size_t leftmost = none;
    const std::string_view all = toView(text);
    for (size_t at = all.find_first_not_of(" \t\n"); at != none;
         at = all.find_first_not_of(" \t\n", all.find('\n', at))) {
        const size_t indent = at - (all.rfind('\n', at) + 1);
        if (all[at] == '#')
            leftmost = std::min(leftmost, indent);
        else if (const size_t comment = std::exchange(leftmost, none); comment < indent)
            found += QByteArray::number(qulonglong{comment}) + '<' + QByteArray::number(qulonglong{indent}) + ' ';
    }
    return found;
}

/// How each line of a wrapped `def` begins. Its parameters have sites, which cannot move within the statement.
QByteArray wrapping(const QByteArray& text, const StatementMarks& marks)
{
    QByteArray found;
    std::string_view rest = toView(text);
    int line = 1;
    for (const StatementMark& mark : marks) {
        for (bool isDef = false; mark.lastLine > mark.firstLine && line <= mark.lastLine && !rest.empty(); ++line) {
            std::string_view code = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(std::min(code.size() + 1, rest.size()));
            code.remove_prefix(std::min(code.find_first_not_of(" \t"), code.size()));
            if (line == mark.firstLine)
                isDef = code.starts_with("def ");
            else if (isDef)
                found += code.empty() ? '#' : code.front();
        }
    }
    return found;
}

LineTable lineTableOf(const Variant& variant, Compiled& compiled)
{
    const auto source = compiled.listing("cuda");
    return source ? throughSource(source) : intoFiles(variant.path, compiled.sites);
}

/// By symbol, the PTX from each entry point to the next.
QHash<QString, QStringView> entriesOf(const QString& ptx)
{
    constexpr QLatin1String mark(".entry ");
    QHash<QString, QStringView> entries;
    for (qsizetype end = ptx.size(), start = 0; end > 0 && (start = ptx.lastIndexOf(mark, end - 1)) >= 0; end = start) {
        const QStringView entry = QStringView(ptx).sliced(start, end - start);
        entries.insert(entry.left(entry.indexOf('(')).mid(mark.size()).toString(), entry);
    }
    return entries;
}

void readStage(const Variant& variant, const probe::StageReached& event, Compiled& compiled)
{
    const Stage stage = event.stage;
    if (event.sites)
        compiled.sites = *event.sites;
    for (const Listing& listing : event.listings)
        addListing(compiled, listing);

    if (stage <= Stage::Source) {
        variant.dialect->readStage(event, compiled);
    } else if (stage == Stage::Ptx) {
        compiled.rawPtx = event.text.toUtf8();
        addListing(compiled, readPtx(compiled.rawPtx, lineTableOf(variant, compiled)));
        const QHash<QString, QStringView> entries = entriesOf(event.text);
        for (CompiledLaunch& launch : compiled.launches) {
            const qint64 stated = launch.demands.tensorColumns;
            launch.demands = readDemands(entries.value(launch.symbol).toString(), launch.symbol);
            launch.demands.tensorColumns = std::max(launch.demands.tensorColumns, stated);
        }
    } else if (const auto ptx = compiled.listing("ptx"); stage == Stage::Sass && ptx) {
        addListing(compiled, readSass(event.text.toUtf8(), lineTableOf(variant, compiled), *ptx));
        adoptWidths(compiled.memoryAccesses, *compiled.listing("sass"));
    } else if (stage == Stage::Resources) {
        compiled.rawPtx.clear();
        const auto resources = readResources(event.text);
        for (CompiledLaunch& launch : compiled.launches) {
            if (resources.contains(launch.symbol))
                launch.resources = resources[launch.symbol];
        }
    }
    compiled.stage = stage;
}

} // namespace

Variant variantOf(const QString& path, const SourceFile& file, const KernelPlan& kernel)
{
    Variant variant{kernel.definition.dialect,
                    path,
                    kernel.definition.path,
                    file.python() ? runnableText(*file.python(), kernel.slice) : file.text().bytes(),
                    kernel.slice.marks,
                    {},
                    {},
                    kernel.target.target};
    for (const TargetSpelling& spelling : kernel.targetSpellings) {
        // What a bare kind or `auto` means depends on the GPU that the script finds.
        if (const Target named = parseTarget(spelling.code).target;
            !named.arch.isEmpty() || !named.options.isEmpty()
            || kernel.definition.dialect->rejectsTarget(spelling.code))
            variant.targetSpellings.append(spelling.code);
    }
    for (const Argument& argument : kernel.arguments) {
        const auto parameter = std::ranges::find(kernel.definition.parameters, argument.name, &Parameter::name);
        if (argument.origin != Origin::Default && parameter->role != Parameter::Role::Grid)
            variant.arguments.insert(argument.name, argument.code);
    }
    // The compiler reads a size off the first tensor that has it, and ours may have come from another.
    for (const Parameter& parameter : kernel.definition.parameters) {
        const QString size = kernel.facts.foldedArguments.value(parameter.name);
        if (parameter.role == Parameter::Role::Size && !size.isEmpty() && !variant.arguments.contains(parameter.name))
            variant.arguments.insert(parameter.name, size);
    }
    for (const Parameter& parameter : kernel.definition.parameters) {
        if (parameter.role == Parameter::Role::Unused && !variant.arguments.contains(parameter.name))
            variant.unused.append(parameter.name);
    }
    variant.state = kernel.slice.state;
    variant.options = kernel.compilerOptions;
    return variant;
}

QString Variant::settings() const
{
    QStringList fields{dialect->name(), path, kernel.join('.'), target.spelling(), target.gpu};
    for (const QMap<QString, QString>* map : {&arguments, &options, &state})
        fields += map->keys() + map->values() + QStringList{"="};
    return (fields + targetSpellings).join(QChar::Null);
}

QByteArray Variant::identity() const
{
    QCryptographicHash hash(QCryptographicHash::Md5);
    hash.addData(settings().toUtf8());
    // A device assertion carries its own line number into the generated code.
    if (toView(text).find("device_assert") != std::string_view::npos
        || toView(text).find("__LINE__") != std::string_view::npos)
        hash.addData(text);
    hash.addData(outdentedComments(text) + wrapping(text, marks));
    const std::vector<quint64> hashes = hashesOf(marks);
    hash.addData(
        QByteArrayView(reinterpret_cast<const char*>(hashes.data()), std::ssize(hashes) * qsizetype{sizeof(quint64)}));
    return hash.result().toHex();
}

Stage Variant::finalStage() const
{
    return dialect->listingKinds(target).back().stage;
}

probe::Request Variant::toMessage(Stage lastStage, const probe::Texts& unsaved, bool expectsEdits) const
{
    return {dialect->name(), probe::Compile{path, text, kernel, arguments, options, state, unused, target,
                                            targetSpellings, lastStage, unsaved, expectsEdits}};
}

bool applyEvent(const Variant& variant, const probe::Event& event, Compiled& compiled)
{
    compiled.path = variant.path;
    if (const auto* reached = event.as<probe::StageReached>(); reached && reached->stage != Stage::None) {
        readStage(variant, *reached, compiled);
    } else if (const auto* refused = event.as<probe::Refused>()) {
        compiled.refusals.emplace_back(refused->message, refused->frames);
        return true;
    } else if (const auto* degraded = event.as<probe::Degraded>()) {
        compiled.degraded.append(degraded->message);
    } else if (const auto* failed = event.as<probe::Failed>(); failed && !compiled.failure) {
        compiled.failure = failed->failure;
        compiled.failure->isLocated = !variant.dialect->abilities().locatesFailures;
        compiled.failure->site = static_cast<int>(compiled.sites.size());
        compiled.sites.push_back(failed->frames);
        if (failed->ptxLine > 0)
            compiled.failure->site = siteOfPtxLine(compiled.rawPtx, failed->ptxLine, lineTableOf(variant, compiled));
    } else if (const auto* located = event.as<probe::Located>(); located && compiled.failure) {
        compiled.failure->isLocated = located->site > 0;
        compiled.failure->site = located->site > 0 ? located->site : compiled.failure->site;
        compiled.failure->layouts = located->layouts;
    } else if (const auto* facts = event.as<probe::Facts>()) {
        variant.dialect->readFacts(*facts, variant.target, compiled);
    } else {
        return false;
    }
    compiled.findings = variant.dialect->check(compiled, variant.target);
    return true;
}

} // namespace tilescope
