#include "analysis/model/dialect.h"

namespace tilescope {

const CallConventions& Dialect::callConventions() const
{
    static const CallConventions none;
    return none;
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
