#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// A dialect whose binaries name the user's own lines, with no generated source in between. They all send the same
/// events, through probe/user_code/stages.py.
class LineTableDialect : public Dialect {
public:
    Abilities abilities() const override { return {.reportsEachValue = true}; }
    void readStage(const probe::StageReached& event, Compiled& compiled) const override;
    std::optional<std::vector<Finding>> check(const Compiled& compiled, const Target& target) const override;

protected:
    /// `kinds`, and then what the target's assembler makes.
    static std::vector<ListingKind> withAssembly(std::vector<ListingKind> kinds, const Target& target);
};

} // namespace tilescope
