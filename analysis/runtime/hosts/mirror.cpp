#include "analysis/runtime/hosts/mirror.h"

#include "analysis/base/data_file.h"
#include "analysis/project/project.h"
#include "analysis/runtime/hosts/parcels.h"
#include "analysis/runtime/hosts/project_files.h"
#include "analysis/runtime/hosts/stamps.h"

#include <QDirIterator>
#include <QFutureWatcher>
#include <QJsonArray>
#include <QJsonDocument>
#include <QPromise>
#include <QThreadPool>

namespace tilescope {
namespace {

constexpr qsizetype mostLooseFiles = 5000;

Mirror::Files stamped(const QStringList& paths)
{
    Mirror::Files files;
    for (const QString& path : paths) {
        if (const QString stamp = stampOf(path); stamp != "absent" && stamp != "folder")
            files.insert(path, stamp);
    }
    return files;
}

QStringList allFilesIn(const QString& folder)
{
    QStringList paths;
    for (QDirIterator files(folder, QDir::Files, QDirIterator::Subdirectories); files.hasNext();)
        paths.append(files.next());
    paths.removeIf([](const QString& path) { return path.contains("/__pycache__/"); });
    return paths;
}

/// With no link among its folders.
QString realPlaceOf(const QString& path)
{
    const QFileInfo file(path);
    const QString folder = file.dir().canonicalPath();
    return folder.isEmpty() ? path : QDir(folder).filePath(file.fileName());
}

} // namespace

QJsonObject stampsToJson(const Mirror::Files& stamps)
{
    QStringList paths = stamps.keys();
    paths.sort(); // a QJsonObject is a sorted array
    QJsonObject json;
    for (const QString& path : paths)
        json.insert(path, stamps[path]);
    return json;
}

Mirror::Files stampsFromJson(const QJsonObject& json)
{
    Mirror::Files stamps;
    for (auto entry = json.begin(); entry != json.end(); ++entry)
        stamps.insert(entry.key(), entry->toString());
    return stamps;
}

template<typename Work, typename Done>
void Mirror::inBackground(Work work, Done done)
{
    using Result = std::invoke_result_t<Work>;
    const auto promise = std::make_shared<QPromise<Result>>();
    auto* watcher = new QFutureWatcher<Result>(this);
    connect(watcher, &QFutureWatcherBase::finished, this, [this, watcher, done = std::move(done)] {
        watcher->deleteLater();
        if (m_round)
            done(watcher->result());
    });
    watcher->setFuture(promise->future());
    promise->start();
    QThreadPool::globalInstance()->start([promise, work = std::move(work)] {
        promise->addResult(work());
        promise->finish();
    });
}

void Mirror::send(const Cargo& cargo, const Then& then)
{
    for (const auto part :
         {&Cargo::subjects, &Cargo::named, &Cargo::ownFolders, &Cargo::temporary, &Cargo::places, &Cargo::outputs})
        m_next.cargo.*part += cargo.*part;
    m_next.waiting.push_back(then);
    QTimer::singleShot(0, this, &Mirror::begin);
}

bool Mirror::holds(const QString& path) const
{
    return std::ranges::any_of(m_sent, [real = realPlaceOf(path)](const Files& set) { return set.contains(real); });
}

void Mirror::begin()
{
    if (m_round || m_next.waiting.empty())
        return;
    Round& round = m_round.emplace(std::exchange(m_next, {}));
    round.begun = QDateTime::currentDateTimeUtc();
    for (const QString& file : std::as_const(round.cargo.named)) {
        if (QFileInfo(file).isFile())
            round.namedFiles.append(realPlaceOf(file));
    }
    round.cargo.subjects += round.cargo.named;
    round.cargo.subjects.removeDuplicates();
    round.cargo.subjects.removeAll({});
    for (const QString& subject : std::as_const(round.cargo.subjects))
        place(QDir::cleanPath(subject));
    for (const QString& folder : round.cargo.ownFolders + round.cargo.outputs)
        m_folders.insert(folder);
    for (const QString& root : round.projects.keys()) {
        ++round.unlisted;
        listProject(root, this, [this, root](const QStringList& files, const QString& error) {
            if (!m_round)
                return;
            m_round->projects[root] = files;
            m_round->error = error.isEmpty() ? m_round->error : error;
            if (--m_round->unlisted == 0)
                stampAll();
        });
    }
    if (round.unlisted == 0)
        stampAll();
}

void Mirror::place(const QString& subject)
{
    const QFileInfo info(subject);
    const QString given = folderAround(info.isDir() ? subject + "/_" : subject);
    const QString root = QDir(given).canonicalPath();
    if (root.isEmpty())
        return;
    m_folders += {given, root};
    m_round->cargo.places.append(root);
    if (given != root)
        m_round->aliases[given] = root;
    if (projectRootOf(given) == given && root != QDir::home().canonicalPath())
        m_round->projects.insert(root, {});
    else if (!m_round->looseFolders.contains(root))
        m_round->looseFolders.append(root);
}

void Mirror::stampAll()
{
    if (!m_round->error.isEmpty())
        return conclude(QString(m_round->error));
    const auto work = [projects = m_round->projects, loose = m_round->looseFolders, named = m_round->namedFiles,
                       own = m_round->cargo.ownFolders] {
        Sets sets;
        for (const auto& [root, files] : projects.asKeyValueRange())
            sets[root] = stamped(files);
        for (const QString& folder : loose)
            sets[folder] = stamped(listSources(folder, mostLooseFiles));
        for (const QString& folder : own)
            sets[folder] = stamped(allFilesIn(folder));
        for (const QString& file : named) {
            if (std::ranges::none_of(sets, [&file](const Files& set) { return set.contains(file); }))
                sets[file] = stamped({file});
        }
        return sets;
    };
    inBackground(work, [this](const Sets& sets) {
        m_round->listed = sets;
        offer();
    });
}

void Mirror::offer()
{
    QJsonObject offered;
    for (const auto& [set, files] : m_round->listed.asKeyValueRange()) {
        if (!m_trusted.contains(set)) {
            offered[set] = stampsToJson(files);
            m_trusted.insert(set);
        }
    }
    if (offered.isEmpty())
        return transfer({});
    m_link.send("offer", {}, QJsonDocument(offered).toJson(QJsonDocument::Compact));
}

void Mirror::receive(const QJsonObject& message, const QByteArray& data)
{
    if (m_round && message["type"] == "wanted") {
        transfer(QJsonDocument::fromJson(data).object());
    } else if (m_round && message["type"] == "finished") {
        emit stampsChanged(stampsFromJson(QJsonDocument::fromJson(data).object()));
        const QString problem = message["problem"].toString();
        conclude(problem.isEmpty() ? problem
                                   : tr("A file could not be copied to %1: %2. The copies are in %3; free some space, "
                                        "or set XDG_CACHE_HOME there.")
                                         .arg(m_name, problem, m_root));
    }
}

void Mirror::transfer(const QJsonObject& wanted)
{
    const auto work = [wanted, listed = m_round->listed, sent = m_sent, temporary = m_round->cargo.temporary,
                       root = m_root]() -> std::pair<QByteArray, QString> {
        QByteArray drops;
        Parcels parcels(root);
        for (const auto& [set, files] : listed.asKeyValueRange()) {
            const Files before = wanted.contains(set) ? Files() : sent.value(set);
            const QStringList named = toStringList(wanted[set]);
            const QSet<QString> lacking(named.begin(), named.end());
            QStringList changed = files.keys();
            changed.removeIf([&, &files = files, isAsked = wanted.contains(set)](const QString& path) {
                return isAsked ? !lacking.contains(path) : before.value(path) == files[path];
            });
            QStringList gone = before.keys();
            gone.removeIf([&files = files](const QString& path) { return files.contains(path); });
            if (const QString error = Parcels::whyTooLarge(set, changed); !error.isEmpty())
                return {{}, error};
            if (!gone.isEmpty())
                drops += Link::encode("drop", {{"set", set}, {"paths", QJsonArray::fromStringList(gone)}});
            for (const QString& path : changed)
                parcels.add(set, path, files[path]);
        }
        for (const QString& folder : temporary) {
            for (const QString& path : allFilesIn(folder))
                parcels.add({}, path, {});
        }
        return {drops + parcels.messages(), {}};
    };
    inBackground(work, [this](const std::pair<QByteArray, QString>& packed) {
        if (!packed.second.isEmpty())
            return conclude(packed.second);
        const Cargo& cargo = m_round->cargo;
        m_link.write(packed.first);
        m_link.send("finish", {{"folders", QJsonArray::fromStringList(cargo.places + cargo.outputs + cargo.temporary)},
                               {"temporary", QJsonArray::fromStringList(cargo.temporary)},
                               {"aliases", m_round->aliases}});
    });
}

void Mirror::conclude(const QString& error)
{
    const Round round = *std::exchange(m_round, std::nullopt);
    if (error.isEmpty()) {
        m_sent.insert(round.listed);
        m_listedAt = round.begun;
    } else {
        doubt();
    }
    QTimer::singleShot(0, this, &Mirror::begin);
    for (const Then& then : round.waiting)
        then(error);
}

void Mirror::abandon(const QString& error)
{
    std::vector<Then> waiting = m_round ? std::exchange(m_round, std::nullopt)->waiting : std::vector<Then>();
    std::ranges::copy(std::exchange(m_next, {}).waiting, std::back_inserter(waiting));
    for (const Then& then : waiting)
        then(error);
}

} // namespace tilescope
