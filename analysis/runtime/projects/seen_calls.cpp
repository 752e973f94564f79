#include "analysis/runtime/projects/seen_calls.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/storage.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonDocument>
#include <cmath>

namespace tilescope {
namespace {

constexpr auto rootMark = "<project>";

QString contentOf(const QString& path, const ProjectIndex& index)
{
    if (const ModulePtr module = index.modules().value(path))
        return QString::number(module->digest, 16);
    const QFileInfo info(path);
    QCryptographicHash hash(QCryptographicHash::Md5);
    if (path.endsWith("/."))
        hash.addData(QDir(path)
                         .entryList({}, QDir::AllEntries, QDir::Name)
                         .filter(QRegularExpression("^(?!__pycache__)"))
                         .join('/')
                         .toUtf8());
    else if (!info.isFile())
        return info.isDir() ? "folder" : "absent";
    else if (QFile file(path); info.size() > (8 << 20) || !file.open(QIODevice::ReadOnly) || !hash.addData(&file))
        return stampOf(path);
    return QString::fromLatin1(hash.result().toHex());
}

QString fileOfCalls(const QByteArray& key)
{
    return cacheFolder() + "/compiles/calls-" + QString::fromLatin1(key);
}

/// As it stands inside a string of JSON.
QByteArray spelledRoot(const Project& project)
{
    return QJsonDocument(QJsonArray{project.root + '/'}).toJson(QJsonDocument::Compact).mid(2).chopped(2);
}

/// Tests have many toy sizes, and some that only probe for overflows.
double realismOf(const probe::Called& call)
{
    static const QRegularExpression strides(R"(, strides=\([^)]*\))");
    static const QRegularExpression number(R"((?<![\w.])\d+(?![\w.]))");
    constexpr double usualBits = 14;
    double bits = 0;
    for (QString code : call.arguments.values() + call.sizes.values()) {
        for (const QRegularExpressionMatch& match : number.globalMatch(code.remove(strides))) {
            const double own = std::log2(match.captured().toDouble() + 1);
            bits += own == 0 ? -usualBits * code.startsWith("MockTensor")
                             : std::min(own, usualBits) - std::max(own - 2 * usualBits, 0.0);
        }
    }
    return bits;
}

} // namespace

SeenCalls SeenCalls::of(const DryRunOutcome& outcome, const ProjectIndex& index)
{
    SeenCalls seen;
    for (const std::vector<probe::Called>& ofFile : outcome.calls) {
        for (const probe::Called& call : ofFile)
            seen.add(call, index);
    }
    seen.problem = (outcome.failure ? outcome.failure->message : outcome.firstSkipped).section('\n', 0, 0).left(400);
    QJsonObject contents;
    QJsonObject stamps;
    const QJsonObject all = outcome.manifest["files"].toObject();
    for (const QString& path : toStringList(outcome.manifest["own_files"])) {
        if (path.startsWith(index.project().root + '/'))
            contents[path] = contentOf(path, index);
        else if (all[path] != "absent")
            stamps[path] = all[path];
    }
    // A package that is installed may make a test run that could not.
    for (const QString& path : all.keys().filter(QRegularExpression(R"(-packages/\.$)")))
        stamps[path] = all[path];
    seen.rests =
        sealManifest({{"contents", contents}, {"files", stamps}, {"variables", outcome.manifest["own_variables"]}});
    return seen;
}

void SeenCalls::add(probe::Called call, const ProjectIndex& index)
{
    if (const Module::Kernel* kernel = index.find(call.file, call.kernel)) {
        for (const QString& name : kernel->unrecorded)
            call.arguments.remove(name);
        calls.push_back(std::move(call));
    }
}

bool SeenCalls::isCurrent(const ProjectIndex& index) const
{
    const QJsonObject contents = rests["contents"].toObject();
    for (auto file = contents.begin(); file != contents.end(); ++file) {
        if (contentOf(file.key(), index) != file->toString())
            return false;
    }
    return tilescope::isCurrent(rests);
}

std::optional<SeenCalls> SeenCalls::load(const QByteArray& key, const ProjectIndex& index)
{
    QFile file(fileOfCalls(key));
    if (!file.open(QIODevice::ReadOnly))
        return std::nullopt;
    const QJsonDocument stored =
        QJsonDocument::fromJson(qUncompress(file.readAll()).replace(rootMark, spelledRoot(index.project())));
    SeenCalls seen{readEach(stored["calls"], probe::decodeCall), stored["problem"].toString(),
                   stored["rests"].toObject()};
    if (!stored.isObject() || !seen.isCurrent(index))
        return std::nullopt;
    file.setFileTime(QDateTime::currentDateTimeUtc(), QFileDevice::FileModificationTime);
    return seen;
}

void SeenCalls::store(const QByteArray& key, const Project& project) const
{
    QJsonArray all;
    for (const probe::Called& call : calls) {
        QJsonObject json = probe::encode(call);
        json["file"] = call.file;
        all.append(json);
    }
    QByteArray json =
        QJsonDocument({{"calls", all}, {"problem", problem}, {"rests", rests}}).toJson(QJsonDocument::Compact);
    // One that cannot be stored only costs a run.
    std::ignore =
        storeFile(fileOfCalls(key), qCompress(json.replace(spelledRoot(project), rootMark), 1), Saving::Cached);
}

std::vector<Invocation> SeenCalls::invocationsOf(const QString& file, const QString& kernel,
                                                 const QString& caller) const
{
    std::vector<std::pair<double, const probe::Called*>> own;
    for (const probe::Called& call : calls) {
        // The configurations of one launch stay together, and in their order.
        const bool continues = !own.empty() && call.isFurtherConfiguration;
        if (call.kernel == kernel && call.file == file)
            own.emplace_back(continues ? own.back().first : -realismOf(call), &call);
    }
    std::ranges::stable_sort(own, {}, &decltype(own)::value_type::first);
    std::vector<Invocation> invocations;
    for (const auto& [rank, call] : own) {
        Invocation& invocation = invocations.emplace_back(invocationOf(*call));
        invocation.source = call->test.isEmpty() ? caller : caller + "::" + call->test;
        for (Argument& argument : invocation.arguments)
            argument.source = invocation.source;
    }
    return invocations;
}

} // namespace tilescope
