#include "analysis/model/dialect.h"

#include "analysis/tilelang/tilelang.h"

namespace tilescope {

const std::vector<const Dialect*>& dialects()
{
    static const std::vector<const Dialect*> all{&tilelang::dialect()};
    return all;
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
