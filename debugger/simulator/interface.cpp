// The library's C interface. probe/simulation/engine.py is its other side.

#include "debugger/simulator/module.h"

#include <cstring>
#include <memory>

using namespace tilescope::simulator;

/// What `tilescopeLaunch` fills in. Its pointers hold until the module's next launch.
struct TilescopeOutcome {
    Outcome::Status status;
    uint32_t line;
    uint64_t instructions;
    const char* reason;
    const char* printed;
    const Finding* findings;
    uint64_t findingCount;
    const uint32_t* writtenOnLines; ///< Null if it did not start.
    uint32_t dynamicSharedStart;
};

template<typename T>
struct TilescopeList {
    const T* first;
    uint64_t count;

    std::vector<T> copy() const { return {first, first + count}; }
};

struct TilescopeLaunch {
    const char* kernel;
    LaunchShape shape;
    TilescopeList<TilescopeList<std::byte>> arguments;
    TilescopeList<Buffer> buffers;
    TilescopeList<SharedLimit> sharedLimits;
    TilescopeList<uint64_t> chosenBlocks;
};

struct TilescopeModule {
    std::unique_ptr<Module> module;
    std::string error;
    Outcome last;
};

namespace {

Outcome launchKernel(Module& module, const TilescopeLaunch& given, Control& control)
{
    const Kernel& kernel = module.kernel(given.kernel);
    const auto arguments = given.arguments.copy();
    Launch launch{given.shape, {}, given.buffers.copy(), given.sharedLimits.copy(), given.chosenBlocks.copy()};
    if (arguments.size() != kernel.parameters.size())
        throw Unmodelled("the kernel takes " + std::to_string(kernel.parameters.size()) + " arguments, and is given "
                         + std::to_string(arguments.size()));
    launch.parameters.resize(kernel.parameterBytes);
    for (size_t index = 0; const auto& [offset, bytes] : kernel.parameters) {
        // An integer may be given wider than it is wanted.
        if (arguments[index].count < bytes)
            throw Unmodelled("argument " + std::to_string(index) + " has too few bytes");
        std::memcpy(launch.parameters.data() + offset, arguments[index++].first, bytes);
    }
    return module.run(kernel, std::move(launch), control);
}

} // namespace

#define TILESCOPE_EXPORT extern "C" __attribute__((visibility("default")))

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
    try {
        if (loaded->module)
            last = launchKernel(*loaded->module, *launch, *control);
    } catch (const std::exception& error) {
        last.reason = error.what();
    }
    *outcome = {last.status,
                last.line,
                last.instructions,
                last.reason.c_str(),
                last.printed.c_str(),
                last.findings.data(),
                last.findings.size(),
                last.writtenOnLines.empty() ? nullptr : last.writtenOnLines.data(),
                last.dynamicSharedStart};
}
