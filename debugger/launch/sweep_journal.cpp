#include "debugger/launch/sweep_journal.h"

#include <QFileInfo>
#include <QJsonDocument>

namespace tilescope {

QJsonObject SweepJournal::manifestOf(const QStringList& files, const QDateTime& began) const
{
    const SweepRequest& request = m_sweep.request();
    QJsonObject stamps;
    for (const QString& file :
         files + m_sweep.ownFiles().values() + QStringList{request.base->path, request.caller.script}) {
        stamps[file] = stampOf(file);
        if (QFileInfo(file).metadataChangeTime() > began)
            return {};
    }
    return sealManifest({{"files", stamps}});
}

QByteArray SweepJournal::keyOf(int row)
{
    const SweepRequest& request = m_sweep.request();
    const SweepRow& own = m_sweep.table().rows[row];
    if (!m_references.contains(own.target.spelling()))
        m_references[own.target.spelling()] = referenceOf(m_sweep.table(), own.target);
    const probe::Texts reference = m_references[own.target.spelling()];
    QJsonArray subject{"sweep run",
                       request.base->path,
                       m_sweep.table().kernel().definition.name,
                       request.caller.script,
                       request.caller.test.value_or(QString()),
                       QJsonArray::fromStringList(request.caller.arguments),
                       QJsonArray::fromStringList(request.base->options.ignoredCodes),
                       m_sweep.table().isTimed,
                       own.target.spelling()};
    subject << own.report["arguments"] << QString::fromLatin1(own.code.toHex())
            << QJsonArray::fromStringList(own.point.values.values() + reference.values());
    for (const SweepMachine& machine : request.machines)
        subject << (machine ? machine->name : QString());
    return CompileCache::keyFor(QJsonDocument(subject).toJson(QJsonDocument::Compact),
                                interpreterFor(request.base->options, request.base->path));
}

std::optional<SweepVerdict> SweepJournal::find(int row)
{
    const QByteArray key = keyOf(row);
    const auto entry = m_sweep.cache().find(key, Stage::None, false, &m_stamps);
    if (!entry)
        return std::nullopt;
    m_keys.append(key);
    const QJsonValue json = entry->events.first();
    return SweepVerdict{json["right"].toBool() ? SweepRow::Result::Right : SweepRow::Result::Wrong,
                        json["reason"].toString(),
                        json["compared"].toBool(),
                        json["seconds"].isDouble() ? std::optional(json["seconds"].toDouble()) : std::nullopt,
                        json["gpu"].toString(),
                        json["degree"].isDouble() ? std::optional(json["degree"].toInteger()) : std::nullopt};
}

void SweepJournal::store(int row, const SweepVerdict& verdict, const QJsonObject& manifest)
{
    if (manifest.isEmpty() || verdict.result == SweepRow::Result::Unknown)
        return;
    const QJsonObject json{{"right", verdict.result == SweepRow::Result::Right},
                           {"reason", verdict.reason},
                           {"compared", verdict.isCompared},
                           {"seconds", verdict.seconds ? *verdict.seconds : QJsonValue()},
                           {"gpu", verdict.gpu},
                           {"degree", verdict.conflictDegree ? *verdict.conflictDegree : QJsonValue()}};
    m_sweep.cache().store(m_keys.emplaceBack(keyOf(row)), {{}, Stage::None, manifest, {json}});
}

void SweepJournal::forget()
{
    for (const QByteArray& key : std::exchange(m_keys, {}))
        m_sweep.cache().remove(key);
}

} // namespace tilescope
