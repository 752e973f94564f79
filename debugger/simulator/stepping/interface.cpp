// The C interface of a debugged launch. probe/simulation/debugging/stepper.py is its other side.

#include "debugger/simulator/interface.h"

#include "debugger/simulator/stepping/stepper.h"

using namespace tilescope::simulator;

// A function of C cannot return a type that has not been made yet.
template struct TilescopeList<Position>;
template struct TilescopeList<Finding>;
template struct TilescopeList<std::byte>;

/// A list that it returns holds until the next of its kind.
struct TilescopeStepper {
    Stepper stepper;
    Outcome outcome{};
    std::string registerNames{};
    std::vector<Position> positions{};
    std::vector<Finding> waits{};
    std::vector<uint64_t> values{};
};

/// Null if it cannot start. A plain launch then says why.
TILESCOPE_EXPORT TilescopeStepper* tilescopeBegin(TilescopeModule* loaded, const TilescopeLaunch* given,
                                                  const Mark* marks, uint64_t count)
{
    if (!loaded->module)
        return nullptr;
    try {
        const Kernel& kernel = loaded->module->kernel(given->kernel);
        auto* begun =
            new TilescopeStepper{{kernel, loaded->module->withVariables(given->read(kernel)), {marks, count}}};
        for (const auto& [name, operand] : kernel.registers)
            begun->registerNames += std::string(name)
                                    + (operand.isPredicate ? " 1\n"
                                       : operand.isWide    ? " 64\n"
                                                           : " 32\n");
        return begun;
    } catch (const std::exception&) {
        return nullptr;
    }
}

/// Memory stays as it is.
TILESCOPE_EXPORT void tilescopeEnd(TilescopeStepper* begun)
{
    delete begun;
}

TILESCOPE_EXPORT void tilescopeAdvance(TilescopeStepper* begun, const Goal* goal, Progress* progress)
{
    *progress = begun->stepper.advance(*goal);
}

TILESCOPE_EXPORT void tilescopeRewind(TilescopeStepper* begun, uint64_t time)
{
    begun->stepper.timeline().rewind(time);
}

TILESCOPE_EXPORT void tilescopeOutcomeSoFar(TilescopeStepper* begun, TilescopeOutcome* outcome)
{
    *outcome = TilescopeOutcome::of(begun->outcome = begun->stepper.timeline().device().outcome());
}

/// A line for each, with its width in bits.
TILESCOPE_EXPORT const char* tilescopeRegisterNames(const TilescopeStepper* begun)
{
    return begun->registerNames.c_str();
}

TILESCOPE_EXPORT TilescopeList<uint64_t> tilescopeRegisters(TilescopeStepper* begun, uint64_t block,
                                                            uint32_t firstThread, uint32_t threads,
                                                            const uint32_t* chosen, uint64_t count)
{
    begun->values = begun->stepper.registers(block, firstThread, threads, {chosen, count});
    return {begun->values.data(), begun->values.size()};
}

TILESCOPE_EXPORT TilescopeList<Position> tilescopePositions(TilescopeStepper* begun)
{
    begun->positions = begun->stepper.positions();
    return {begun->positions.data(), begun->positions.size()};
}

/// What the warps of that block's cluster are waiting for now.
TILESCOPE_EXPORT TilescopeList<Finding> tilescopeWaits(TilescopeStepper* begun, uint64_t block)
{
    const Block* found = begun->stepper.timeline().block(block);
    begun->waits = found ? found->cluster.waits() : std::vector<Finding>();
    return {begun->waits.data(), begun->waits.size()};
}

/// The block that last wrote at that global address, or -1.
TILESCOPE_EXPORT int64_t tilescopeWritingBlock(TilescopeStepper* begun, const Extent* extent)
{
    Device& device = begun->stepper.timeline().device();
    const View* view = device.viewAt(extent->address);
    const std::byte* at = begun->stepper.bytesAt(*extent).data();
    return view && at
               ? device.lastWriter(*view, static_cast<uint64_t>(at - view->region->start) - view->buffer.start).block
               : -1;
}

TILESCOPE_EXPORT TilescopeList<std::byte> tilescopeBytes(TilescopeStepper* begun, const Extent* extent)
{
    const std::span<std::byte> bytes = begun->stepper.bytesAt(*extent);
    return {bytes.data(), bytes.size()};
}
