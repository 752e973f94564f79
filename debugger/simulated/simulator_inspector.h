#pragma once

#include "debugger/engine/traps.h"
#include "debugger/simulated/link.h"

#include <QCoreApplication>

namespace tilescope {

/// Reads a launch that the simulator has stopped. Its instructions and registers are the PTX's.
class SimulatorInspector : public Inspector {
    Q_DECLARE_TR_FUNCTIONS(SimulatorInspector)

public:
    SimulatorInspector(SimulatorLink& link, const Traps& traps, const Stop& stop)
        : Inspector(tr("The simulator cannot read that")), m_link(link), m_traps(traps), m_stop(stop)
    {
    }

    void kernels(const Answer<std::vector<KernelInfo>>& answer) override;
    void threadsOfBlock(const Answer<std::vector<ThreadRun>>& answer) override;
    void locals(const Answer<Variables>& answer) override;
    void evaluate(const QString& expression, const Answer<Variable>& answer) override;
    void registers(const Answer<Variables>& answer) override;
    void disassemble(const QString& address, int before, int after,
                     const Answer<std::vector<Instruction>>& answer) override;
    void memory(AddressSpace space, const QString& address, qint64 bytes, const Answer<QByteArray>& answer) override;
    void localArrays(const QString& name, qint64 bytes, const std::vector<ThreadFrame>& threads,
                     const Answer<QByteArrayList>& answer) override;
    void marks(qint64 first, qint64 words, const std::vector<ThreadFrame>& threads,
               const Answer<QByteArrayList>& answer) override;
    void tensors(const Answer<std::vector<TensorInfo>>& answer) override;
    void tensor(const QString& name, const Element& origin, const std::vector<qint64>& sizes,
                const Answer<QByteArray>& answer) override;

private:
    template<typename T, typename Read>
    void ask(const char* command, QJsonObject fields, const Answer<T>& answer, Read read);
    template<typename T, typename Read>
    void askList(const char* command, const QJsonObject& fields, const Answer<T>& answer, Read readItem);

    SimulatorLink& m_link;
    const Traps& m_traps;
    const Stop& m_stop;
};

} // namespace tilescope
