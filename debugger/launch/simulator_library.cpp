#include "debugger/launch/simulator_library.h"

// As a resource of Qt's, it would be compiled again as an array at every change.
asm(".pushsection .rodata\n"
    "tilescopeSimulatorStart: .incbin \"" TILESCOPE_SIMULATOR "\"\n"
    "tilescopeSimulatorEnd:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char tilescopeSimulatorStart[], tilescopeSimulatorEnd[];

namespace tilescope {

QByteArray simulatorLibrary()
{
    const auto address = [](const char* place) { return reinterpret_cast<qintptr>(place); };
    return QByteArray::fromRawData(tilescopeSimulatorStart,
                                   address(tilescopeSimulatorEnd) - address(tilescopeSimulatorStart));
}

} // namespace tilescope
