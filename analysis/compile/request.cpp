#include "analysis/compile/request.h"

#include "analysis/layout/memory_access.h"
#include "analysis/listing/demands.h"
#include "analysis/listing/device_listings.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

/// In the order of Stage.
const QStringList& stageNames()
{
    static const QStringList names{"", "shapes", "layouts", "source", "ptx", "resources", "sass"};
    return names;
}

QJsonObject toObject(const QMap<QString, QString>& map)
{
    QJsonObject object;
    for (auto entry = map.begin(); entry != map.end(); ++entry)
        object.insert(entry.key(), entry.value());
    return object;
}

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

LineTable lineTableOf(const CompileRequest& request, Compiled& compiled)
{
    const auto source = compiled.listing("cuda");
    return source ? throughSource(source) : intoFiles(request.path, compiled.sites);
}

void readStage(const CompileRequest& request, Stage stage, const QJsonObject& event, Compiled& compiled)
{
    if (event.contains("sites")) {
        compiled.sites.clear();
        for (const QJsonValue frames : event["sites"].toArray())
            compiled.sites.push_back(readSite(frames, request.path));
    }
    for (const QJsonValue value : event["listings"].toArray()) {
        Listing listing{value["kind"].toString(), value["text"].toString().toUtf8(), {}};
        for (const QJsonValue site : value["sites"].toArray())
            listing.sites.push_back(site.toInt());
        addListing(compiled, std::move(listing));
    }

    if (stage <= Stage::Source) {
        request.dialect->readStage(stage, event, request.target, compiled);
    } else if (stage == Stage::Ptx) {
        compiled.rawPtx = event["text"].toString().toUtf8();
        addListing(compiled, readPtx(compiled.rawPtx, lineTableOf(request, compiled)));
        for (CompiledLaunch& launch : compiled.launches) {
            const qint64 stated = launch.demands.tensorColumns;
            launch.demands = readDemands(event["text"].toString(), launch.symbol);
            launch.demands.tensorColumns = std::max(launch.demands.tensorColumns, stated);
        }
    } else if (const auto ptx = compiled.listing("ptx"); stage == Stage::Sass && ptx) {
        addListing(compiled, readSass(event["text"].toString().toUtf8(), lineTableOf(request, compiled), *ptx));
        adoptWidths(compiled.memoryAccesses, *compiled.listing("sass"));
    } else if (stage == Stage::Resources) {
        compiled.rawPtx.clear();
        const auto resources = readResources(event["log"].toString());
        for (CompiledLaunch& launch : compiled.launches) {
            if (resources.contains(launch.symbol))
                launch.resources = resources[launch.symbol];
        }
    }
    compiled.stage = stage;
}

} // namespace

QByteArray CompileRequest::identity() const
{
    QStringList fields{dialect->name(), path, kernel.join('.'), target.spelling(), target.gpu};
    for (const QMap<QString, QString>* map : {&arguments, &options, &state})
        fields += map->keys() + map->values() + QStringList{"="};
    QCryptographicHash hash(QCryptographicHash::Md5);
    hash.addData((fields + targetSpellings).join(QChar::Null).toUtf8());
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

Stage CompileRequest::finalStage() const
{
    return dialect->listingKinds(target).back().stage;
}

QJsonObject CompileRequest::toJson(Stage lastStage) const
{
    return {{"action", "compile"},
            {"dialect", dialect->name()},
            {"path", path},
            {"folder", QFileInfo(path).path()},
            {"text", QString::fromUtf8(text)},
            {"kernel", QJsonArray::fromStringList(kernel)},
            {"arguments", toObject(arguments)},
            {"options", toObject(options)},
            {"state", toObject(state)},
            {"unused", QJsonArray::fromStringList(unused)},
            {"target", target.toJson()},
            {"target_spellings", QJsonArray::fromStringList(targetSpellings)},
            {"gpu", gpuProperties(target)},
            {"source_kind", target.kind},
            {"last_stage", stageNames()[static_cast<int>(lastStage)]}};
}

QJsonValue gpuProperties(const Target& target)
{
    const Architecture* arch = target.hardware();
    if (!arch)
        return {};
    // sm_90 is 9.0, and gfx942 is 9.4.
    const QString digits = arch->isNvidia() ? arch->name.mid(3) : arch->name.mid(3).chopped(1);
    QJsonObject properties{{"name", arch->name},
                           {"gcnArchName", arch->name},
                           {"major", digits.chopped(1).toInt()},
                           {"minor", digits.right(1).toInt()},
                           {"warp_size", arch->warpSize},
                           {"max_threads_per_block", arch->threadsPerBlock},
                           {"max_threads_per_multi_processor", arch->threadsPerSm},
                           {"regs_per_multiprocessor", arch->registersPerSm},
                           {"shared_memory_per_block", arch->isNvidia() ? sharedWithoutOptIn : arch->sharedPerBlock},
                           {"shared_memory_per_block_optin", arch->sharedPerBlock},
                           {"shared_memory_per_multiprocessor", std::max(arch->sharedPerSm, arch->sharedPerBlock)}};
    if (const Gpu* gpu = target.model() ? target.model() : typicalGpu(arch)) {
        // For RDNA, HIP counts pairs of compute units.
        properties["multi_processor_count"] = gpu->smCount / (arch->family.startsWith("RDNA") ? 2 : 1);
        properties["name"] = (arch->isNvidia() ? "NVIDIA " : "AMD ") + gpu->name;
        properties["L2_cache_size"] = gpu->l2Bytes;
        properties["total_memory"] = gpu->memoryBytes;
    }
    return properties;
}

Site readSite(const QJsonValue& frames, const QString& document)
{
    Site site;
    for (const QJsonValue frame : frames.toArray())
        site.push_back({frame[0] == document ? QString() : frame[0].toString(), frame[1].toInt()});
    return site;
}

QString describeRefusal(const QString& message, const Site& site, const QString& document)
{
    if (site.empty() || site.back().file == document)
        return message;
    return QStringLiteral("%1:%2: %3")
        .arg(QFileInfo(site.back().file).fileName(), QString::number(site.back().line), message);
}

Failure readFailure(const QJsonObject& event)
{
    // In the order of Failure::Cause.
    static const QStringList kinds{"python",   "argument",        "not-reached",      "target",
                                   "compiler", "device-compiler", "missing-compiler", "missing-tool",
                                   "crash",    "timeout",         "refused",          "static-assert"};
    const qsizetype kind = kinds.indexOf(event["kind"].toString());
    return {kind < 0 ? Failure::Cause::Internal : static_cast<Failure::Cause>(kind), event["message"].toString(),
            event["detail"].toString()};
}

bool applyEvent(const CompileRequest& request, const QJsonObject& event, Compiled& compiled)
{
    const QString type = event["event"].toString();
    if (const qsizetype stage = stageNames().indexOf(event["stage"].toString()); type == "stage" && stage > 0) {
        readStage(request, static_cast<Stage>(stage), event, compiled);
    } else if (type == "refused") {
        compiled.refusals.emplace_back(event["message"].toString(), readSite(event["frames"], request.path));
        return true;
    } else if (type == "degraded") {
        compiled.degraded.append(event["message"].toString());
    } else if (type == "failed" && !compiled.failure) {
        compiled.failure = readFailure(event);
        compiled.failure->isLocated = !request.dialect->generatesSource();
        compiled.failure->site = static_cast<int>(compiled.sites.size());
        compiled.sites.push_back(readSite(event["frames"], request.path));
        if (event["ptx_line"].toInt() > 0)
            compiled.failure->site =
                siteOfPtxLine(compiled.rawPtx, event["ptx_line"].toInt(), lineTableOf(request, compiled));
    } else if (type == "facts" || (type == "located" && compiled.failure)) {
        request.dialect->readFacts(event, request.target, compiled);
    } else {
        return false;
    }
    compiled.findings = request.dialect->check(compiled, request.target);
    return true;
}

} // namespace tilescope
