// Loads any text as PTX and runs its kernel `k`, which has the parameters of tests/debugger/simulator/ptx_launch.py.

#include "debugger/simulator/instructions/tensor_map.h"
#include "debugger/simulator/module.h"

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

using namespace tilescope::simulator;

namespace {

Outcome runUntilStopped(Module& module)
{
    std::vector<Slot> given(1024);
    std::vector<Slot> result(256);
    for (uint32_t next = 1; Slot & slot : given) {
        for (uint32_t& word : slot.words)
            word = next = next * 1664525 + 1013904223;
    }
    const Kernel& kernel = module.kernel("k");
    Launch launch{{.grid = {2, 1, 1}, .block = {128, 1, 1}, .residentBlocks = 2},
                  std::vector<std::byte>(std::max<size_t>(kernel.parameterBytes, 192)),
                  {}};
    launch.counting = {.groups = {0}, .lastFootprint = 0};
    for (std::vector<Slot>* array : {&given, &result}) {
        const auto address = reinterpret_cast<uint64_t>(array->data());
        const auto number = static_cast<int64_t>(launch.buffers.size());
        std::memcpy(&launch.parameters[8 * launch.buffers.size()], &address, 8);
        launch.buffers.push_back(
            {reinterpret_cast<std::byte*>(array->data()), array->size() * sizeof(Slot), 0, number, 4, 8});
    }
    const TensorMap map{
        reinterpret_cast<uint64_t>(given.data()), {1024}, {203, 20}, {32, 16}, {1, 1}, 1, TensorMap::F16, 0, 2};
    std::memcpy(&launch.parameters[64], &map, sizeof map);

    // The fuzzer's own time limit then catches a launch that does not heed Stop.
    Control control;
    const std::jthread stopper([&control](const std::stop_token& hasEnded) {
        std::mutex unused;
        std::unique_lock lock(unused);
        std::condition_variable_any().wait_for(lock, hasEnded, std::chrono::milliseconds(100), [] { return false; });
        control.isStopWanted = 1;
    });
    return run(kernel, module.withVariables(std::move(launch)), control);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) // NOLINT(readability-identifier-naming)
{
    try {
        Module module({data, size});
        runUntilStopped(module);
    } catch (const Unmodelled&) { // NOLINT(bugprone-empty-catch): that is the answer to most inputs
    }
    return 0;
}
