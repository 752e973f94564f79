#pragma once

#include "debugger/engine/breakpoints.h"

namespace tilescope {

struct Focus {
    BlockIndex block{};
    BlockIndex thread{};

    bool operator==(const Focus&) const = default;
};

/// Where a thread stands, in all three languages.
struct Place {
    DeviceCodePtr code; ///< Null outside the script's own kernels.
    int line = 0;       ///< Of that code, even while the thread is inside a header's function.
    int frame = 0;      ///< The kernel's own.
    QString address{};
    QString function{};
    QString file{}; ///< Of the innermost frame, with its line.
    int fileLine = 0;
    Site own{}; ///< With no `code`: the frames that are in the user's files, the outermost first.

    /// The kernel's statement first, then each macro's. Empty if there is none.
    Site python() const { return code ? code->pythonAt(line) : own; }
};

/// `gemm.py:24, CUDA line 69`, or a function of the host.
QString describePlace(const Place& place);

/// Endless recursion would take minutes to list.
inline constexpr int mostFrames = 10'000;

/// A frame of the host.
struct StackFrame {
    QString function;
    QString file;
    int line = 0;
    bool isPython = false;
    int number = 0; ///< The engine's own. A Python frame of a native stop has none.
    QString address{};
};

struct Stop {
    enum class Reason { Breakpoint, Launch, Step, Pause, Fault, Signal, Watch };

    Reason reason = Reason::Pause;
    QString description{};
    std::optional<Focus> focus{}; ///< Absent on the host.
    Place place{};
    std::optional<BlockIndex> blockSize{}; ///< As the engine has it, for a kernel that no report tells of.
    /// On the host, the innermost first. A native stop of a hybrid run has Python's frames after its own.
    std::vector<StackFrame> stack{};
    size_t selectedFrame = 0; ///< In that stack; on the simulator, among the place's own frames from the innermost.
    int number = 0;           ///< It counts up each time that the program has run.
};

/// Takes out what lies below the script: our launcher and runpy.
void dropLauncher(std::vector<StackFrame>& frames);

enum class Step { PythonLine, SourceLine, Instruction, Out }; ///< On the host, the first two step over and into.

qint64 linearIndex(const BlockIndex& index, const BlockIndex& size);
BlockIndex indexAt(qint64 linear, const BlockIndex& size);
/// Of the launch that the session has stopped in, as the compiler reported it.
BlockIndex blockSizeOf(const Stop& stop);

} // namespace tilescope
