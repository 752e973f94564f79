// The library's C interface. probe/simulation/engine.py is its other side.

#include "debugger/simulator/interface.h"

#include "debugger/simulator/machine/device.h"

#include <cstring>

using namespace tilescope::simulator;

TilescopeOutcome TilescopeOutcome::of(const Outcome& outcome)
{
    return {outcome.status,
            outcome.line,
            outcome.instructions,
            outcome.reason.c_str(),
            outcome.printed.c_str(),
            outcome.findings.data(),
            outcome.findings.size(),
            outcome.writtenOnLines.empty() ? nullptr : outcome.writtenOnLines.data(),
            outcome.dynamicSharedStart,
            outcome.counts.totals,
            {outcome.counts.groups.data(), outcome.counts.groups.size()},
            {outcome.counts.footprints.data(), outcome.counts.footprints.size()}};
}

Launch TilescopeLaunch::read(const Kernel& decoded) const
{
    Launch launch{shape, {}, buffers.copy(), sharedLimits.copy(), chosenBlocks.copy(), firstBlocks.copy()};
    launch.keepsWriters = keepsWriters != 0;
    launch.counting = {groups.copy(), lastFootprint};
    if (arguments.count != decoded.parameters.size())
        throw Unmodelled("the kernel takes " + std::to_string(decoded.parameters.size()) + " arguments, and is given "
                         + std::to_string(arguments.count));
    launch.parameters.resize(decoded.parameterBytes);
    for (size_t index = 0; const auto& [offset, bytes] : decoded.parameters) {
        // An integer may be given wider than it is wanted.
        if (arguments.first[index].count < bytes)
            throw Unmodelled("argument " + std::to_string(index) + " has too few bytes");
        std::memcpy(launch.parameters.data() + offset, arguments.first[index++].first, bytes);
    }
    return launch;
}

/// If the text cannot be read, each launch says so.
TILESCOPE_EXPORT TilescopeModule* tilescopeLoad(const char* ptx, uint64_t size)
{
    auto* loaded = new TilescopeModule;
    try {
        loaded->module = std::make_unique<Module>(std::string(ptx, size));
    } catch (const std::exception& error) {
        loaded->error = error.what();
    }
    return loaded;
}

/// Of a variable in global or constant memory; 0 if there is none.
TILESCOPE_EXPORT uint64_t tilescopeAddressOf(const TilescopeModule* loaded, const char* variable)
{
    return loaded->module ? loaded->module->addressOf(variable) : 0;
}

TILESCOPE_EXPORT void tilescopeUnload(TilescopeModule* loaded)
{
    delete loaded;
}

TILESCOPE_EXPORT void tilescopeLaunch(TilescopeModule* loaded, const TilescopeLaunch* launch, Control* control,
                                      TilescopeOutcome* outcome)
{
    Outcome& last = loaded->last = {Outcome::Status::Incomplete, {}, {}, loaded->error};
    loaded->journal = launch->isUndoable != 0 ? std::make_unique<Journal>() : nullptr;
    try {
        if (loaded->module) {
            const Kernel& kernel = loaded->module->kernel(launch->kernel);
            Launch read = loaded->module->withVariables(launch->read(kernel));
            read.journal = loaded->journal.get();
            last = run(kernel, std::move(read), *control);
        }
    } catch (const std::exception& error) {
        last.reason = error.what();
    }
    *outcome = TilescopeOutcome::of(last);
}

/// For the last launch, which was undoable: it is either undone, or made final.
TILESCOPE_EXPORT void tilescopeSettle(TilescopeModule* loaded, int undoes)
{
    if (const auto journal = std::move(loaded->journal); journal && undoes != 0)
        journal->undo();
}

/// Of the last launch, if it kept them. They must be dropped before the module is.
TILESCOPE_EXPORT std::shared_ptr<const Device>* tilescopeTakeWriters(TilescopeModule* loaded)
{
    return loaded->last.device ? new std::shared_ptr(std::move(loaded->last.device)) : nullptr;
}

/// For offsets in bytes from the start of a buffer's view.
TILESCOPE_EXPORT void tilescopeWriters(const std::shared_ptr<const Device>* device, uint64_t buffer,
                                       const uint64_t* offsets, uint64_t count, Writer* writers)
{
    for (uint64_t index = 0; index < count; ++index)
        writers[index] = (*device)->lastWriter((*device)->views.at(buffer), offsets[index]);
}

TILESCOPE_EXPORT void tilescopeDropWriters(std::shared_ptr<const Device>* device)
{
    delete device;
}
