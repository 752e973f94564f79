#include "analysis/dialects/dialects.h"

#include "analysis/dialects/cuda/cuda.h"
#include "analysis/dialects/cute/cute.h"
#include "analysis/dialects/cutile/cutile.h"
#include "analysis/dialects/tilelang/tilelang.h"
#include "analysis/dialects/triton/triton.h"

namespace tilescope {

const std::vector<const Dialect*>& dialects()
{
    static const std::vector<const Dialect*> all{&tilelang::dialect(), &cutile::dialect(),  &triton::dialect(),
                                                 &cute::dialect(),     &cuda::hipDialect(), &cuda::dialect()};
    return all;
}

} // namespace tilescope
