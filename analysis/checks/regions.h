#pragma once

#include "analysis/layout/footprint.h"

// What the checks of any dialect ask of a Program.

namespace tilescope {

/// Sets one dimension of the buffer that an access covers whole.
Change resized(const Program& program, const Program::Access& access, int axis, qint64 size);

/// The box around an access, in the first iteration of the loops out from `common` and over all of those inside it.
/// Empty if that is not known, or if the statement does not run then.
std::optional<Box> regionOf(const Program& program, const Program::Operation& operation, const Program::Access& access,
                            std::optional<int> common);

/// Which threads run each iteration of the parallel loop around a statement.
class LoopThreads {
public:
    LoopThreads(const Program& laidOut, int control);

    /// False outside a parallel loop, and if its layout is not known.
    bool isKnown() const { return m_placement.has_value(); }
    int loop() const { return m_loop; }
    const std::vector<Formula>& variables() const { return m_variables; }
    const Placement& placement() const { return *m_placement; }
    int replicas() const { return m_replicas; }

private:
    int m_loop;
    int m_replicas = 1;
    std::vector<Formula> m_variables;
    std::optional<Placement> m_placement;
};

} // namespace tilescope
