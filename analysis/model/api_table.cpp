#include "analysis/model/api_table.h"

#include "analysis/base/dtype.h"

#include <QJsonArray>

namespace tilescope {

ApiTable::ApiTable(const QJsonValue& table, QString prefix) : m_prefix(std::move(prefix))
{
    const QJsonObject object = table.toObject();
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        const QJsonArray fields = entry->toArray();
        m_entries.push_back({entry.key(), m_prefix + entry.key() + fields[0].toString(), fields[1].toString()});
    }
}

ApiTable ApiTable::withDtypes(const QStringList& names) &&
{
    for (const QString& name : names)
        m_entries.push_back({name, m_prefix + name, describeDtype(name), true});
    return std::move(*this);
}

std::optional<ApiEntry> ApiTable::find(const QString& name) const
{
    const auto found = std::ranges::find(m_entries, name, &ApiEntry::name);
    return found == m_entries.end() ? std::nullopt : std::optional(*found);
}

} // namespace tilescope
