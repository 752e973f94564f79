#pragma once

#include "debugger/session.h"
#include "debugger/values.h"

namespace tilescope {

/// cuda-gdb debugs NVIDIA's GPUs alone.
inline constexpr int lanesPerWarp = 32;

/// It gets what was read, or else why it could not be.
template<typename T>
using Answer = std::function<void(T value, const QString& error)>;

struct KernelInfo {
    QString name;
    BlockIndex grid{};
    BlockIndex block{};
    /// Runs of blocks that are on the GPU now, both ends included, counted with x fastest.
    std::vector<Interval> resident{};
};

/// Neighbouring threads of one block that stand at one instruction.
struct ThreadRun {
    Interval threads; ///< Counted with x fastest. Threads that have exited are in no run.
    Place place;
};

struct Instruction {
    QString address;
    QString text;
    int line = 0; ///< Of the generated source; 0 if it is from elsewhere.
};

enum class AddressSpace { Global, Shared, Local, Generic };

/// These read the stopped program, in the focused thread.
namespace inspect {

/// The focused kernel comes first.
void kernels(Session& session, const Answer<std::vector<KernelInfo>>& answer);
void threadsOfBlock(Session& session, const Answer<std::vector<ThreadRun>>& answer);
void locals(Session& session, const Answer<std::vector<Variable>>& answer);
void evaluate(Session& session, const QString& expression, const Answer<Variable>& answer);
void registers(Session& session, const Answer<std::vector<Variable>>& answer);
/// Instructions are 16 bytes long on a GPU; `before` and `after` count them.
void disassemble(Session& session, const QString& address, int before, int after,
                 const Answer<std::vector<Instruction>>& answer);
void memory(Session& session, AddressSpace space, const QString& address, qint64 bytes,
            const Answer<QByteArray>& answer);
/// Any gdb command, or at a stop in Python a statement. The answer is what it printed.
void console(Session& session, const QString& command, const Answer<QString>& answer);

/// The command that reads so many bytes, rounded up to words, which `readWords` then takes apart.
QString wordsCommand(const Session& session, AddressSpace space, const QString& address, qint64 bytes);

} // namespace inspect

qint64 linearIndex(const BlockIndex& index, const BlockIndex& size);
BlockIndex indexAt(qint64 linear, const BlockIndex& size);
/// Of the launch that the session has stopped in, as the compiler reported it.
BlockIndex blockSizeOf(const Stop& stop);

} // namespace tilescope
