#include "analysis/model/dialect.h"

#include "analysis/tilelang/tilelang.h"

namespace tilescope {

const std::vector<const Dialect*>& dialects()
{
    static const std::vector<const Dialect*> all{&tilelang::dialect()};
    return all;
}

} // namespace tilescope
