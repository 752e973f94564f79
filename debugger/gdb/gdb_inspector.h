#pragma once

#include "debugger/engine/inspector.h"
#include "debugger/engine/traps.h"
#include "debugger/gdb/gdb.h"

#include <QCoreApplication>

namespace tilescope {

/// Reads a program that gdb has stopped, TVM's objects included.
class GdbInspector : public Inspector {
    Q_DECLARE_TR_FUNCTIONS(GdbInspector)

public:
    /// It follows the engine's `stop` and `isStopped`, since an answer may take several commands.
    GdbInspector(Gdb& gdb, const Traps& traps, const Stop& stop, const bool& isStopped)
        : Inspector(tr("The program is not stopped")), m_gdb(gdb), m_traps(traps), m_stop(stop), m_isStopped(isStopped)
    {
    }

    void kernels(const Answer<std::vector<KernelInfo>>& answer) override;
    void threadsOfBlock(const Answer<std::vector<ThreadRun>>& answer) override;
    void locals(const Answer<Variables>& answer) override;
    void evaluate(const QString& expression, const Answer<Variable>& answer) override;
    void children(const QString& handle, const Answer<Variables>& answer) override;
    void registers(const Answer<Variables>& answer) override;
    void disassemble(const QString& address, int before, int after,
                     const Answer<std::vector<Instruction>>& answer) override;
    void memory(AddressSpace space, const QString& address, qint64 bytes, const Answer<QByteArray>& answer) override;
    void localArrays(const QString& name, qint64 bytes, const std::vector<ThreadFrame>& threads,
                     const Answer<QByteArrayList>& answer) override;
    void marks(qint64 first, qint64 words, const std::vector<ThreadFrame>& threads,
               const Answer<QByteArrayList>& answer) override;

private:
    /// `address` is an expression, for each thread.
    void readLocal(const QString& address, qint64 bytes, const std::vector<ThreadFrame>& threads,
                   const Answer<QByteArrayList>& answer);
    /// Sends a command if the program is stopped. `read` gets its reply unless that is an error, which `answer` gets.
    template<typename T>
    void ask(const QString& command, const Answer<T>& answer, const Gdb::Reply& read);
    QString wordsCommand(AddressSpace space, const QString& address, qint64 bytes) const;
    /// The answer is empty if `path` is no TVM object, or this gdb has no Python.
    void askTvm(const QString& path, const Answer<QJsonObject>& answer);
    /// Shows as TVM's objects those of `variables` that are. Each name is an expression. One with no type is only a
    /// guess, and is dropped unless it is right.
    void recogniseTvm(Variables variables, const Answer<Variables>& answer);

    Gdb& m_gdb;
    const Traps& m_traps;
    const Stop& m_stop;
    const bool& m_isStopped;
};

} // namespace tilescope
