#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// The reference text for one module, from a table of `"name": ["(parameters)", "summary"]` in resources/data.
class ApiTable {
public:
    /// `prefix` is how the module is usually spelled: `T.`
    ApiTable(const QJsonValue& table, QString prefix);

    ApiTable withDtypes(const QStringList& names) &&;

    std::optional<ApiEntry> find(const QString& name) const;
    const std::vector<ApiEntry>& entries() const { return m_entries; }

private:
    QString m_prefix;
    std::vector<ApiEntry> m_entries;
};

} // namespace tilescope
