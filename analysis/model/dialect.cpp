#include "analysis/model/dialect.h"

#include "analysis/base/data_file.h"

#include <QByteArrayMatcher>

namespace tilescope {

const CallConventions& Dialect::callConventions() const
{
    static const CallConventions none;
    return none;
}

Target Dialect::fallbackTarget(const Slice& slice) const
{
    static const auto rules = [] {
        std::vector<std::pair<QByteArrayMatcher, Target>> result;
        for (const QJsonValue rule : readDataFile("targets").value("fallback_targets").toArray()) {
            for (const QString& word : toStringList(rule["words"]))
                result.emplace_back(QByteArrayMatcher(word.toUtf8()), parseTarget(rule["target"].toString()).target);
        }
        return result;
    }();
    for (const auto& [word, target] : rules) {
        for (const TopLevel* statement : slice.statements) {
            if (word.indexIn(QByteArrayView(statement->node.text())) >= 0)
                return target;
        }
    }
    return defaultTarget();
}

std::optional<ListingKind> findListingKind(const Dialect& dialect, const Target& target, const QString& id)
{
    for (const ListingKind& kind : dialect.listingKinds(target)) {
        if (id == "source" ? kind.isMain : kind.id == id)
            return kind;
    }
    return std::nullopt;
}

} // namespace tilescope
