#include "analysis/model/dialect.h"

#include "analysis/cuda/cuda.h"
#include "analysis/cute/cute.h"
#include "analysis/cutile/cutile.h"
#include "analysis/tilelang/tilelang.h"
#include "analysis/triton/triton.h"

namespace tilescope {

const CallConventions& Dialect::callConventions() const
{
    static const CallConventions none;
    return none;
}

const std::vector<const Dialect*>& dialects()
{
    static const std::vector<const Dialect*> all{&tilelang::dialect(), &cutile::dialect(),  &triton::dialect(),
                                                 &cute::dialect(),     &cuda::hipDialect(), &cuda::dialect()};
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
