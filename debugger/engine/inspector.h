#pragma once

#include "debugger/engine/marked_values.h"
#include "debugger/engine/stop.h"
#include "debugger/engine/values.h"

namespace tilescope {

/// Only NVIDIA's GPUs are debugged.
inline constexpr int lanesPerWarp = 32;
inline constexpr qint64 mostBytesRead = 1 << 20;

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
    QString wait{}; ///< What they are waiting for, if the engine knows.
};

/// An argument of the stopped launch.
struct TensorInfo {
    QString name;
    QString dtype;
    std::vector<qint64> sizes;
};

struct Instruction {
    QString address;
    QString text;
    int line = 0; ///< Of the generated source; 0 if it is from elsewhere.
};

enum class AddressSpace { Global, Shared, Local, Generic };

/// A thread of the focused block, and the frame of its kernel.
struct ThreadFrame {
    BlockIndex thread{};
    int frame = 0;
};

/// Reads the stopped program, in the focused thread. What an engine does not override is refused.
class Inspector {
public:
    using Variables = std::vector<Variable>;

    explicit Inspector(QString refusal) : m_refusal(std::move(refusal)) {}
    virtual ~Inspector() = default;

    /// The focused kernel comes first. On the host there are none.
    virtual void kernels(const Answer<std::vector<KernelInfo>>& answer) { refuse(answer); }
    virtual void threadsOfBlock(const Answer<std::vector<ThreadRun>>& answer) { refuse(answer); }
    virtual void locals(const Answer<Variables>& answer) { refuse(answer); }
    virtual void evaluate(const QString& /*expression*/, const Answer<Variable>& answer) { refuse(answer); }
    /// Of a variable with a `handle`.
    virtual void children(const QString& /*handle*/, const Answer<Variables>& answer) { refuse(answer); }
    virtual void registers(const Answer<Variables>& answer) { refuse(answer); }
    /// Instructions are 16 bytes long on a GPU; `before` and `after` count them.
    virtual void disassemble(const QString& /*address*/, int /*before*/, int /*after*/,
                             const Answer<std::vector<Instruction>>& answer)
    {
        refuse(answer);
    }
    virtual void memory(AddressSpace /*space*/, const QString& /*address*/, qint64 /*bytes*/,
                        const Answer<QByteArray>& answer)
    {
        refuse(answer);
    }
    /// The start of a local array in each of those threads. One that cannot be read gets no bytes, and sets the error.
    virtual void localArrays(const QString& /*name*/, qint64 /*bytes*/, const std::vector<ThreadFrame>& /*threads*/,
                             const Answer<QByteArrayList>& answer)
    {
        refuse(answer);
    }

    /// The same for a range of those threads' marks.
    virtual void marks(qint64 /*first*/, qint64 /*words*/, const std::vector<ThreadFrame>& /*threads*/,
                       const Answer<QByteArrayList>& answer)
    {
        refuse(answer);
    }
    virtual void tensors(const Answer<std::vector<TensorInfo>>& answer) { refuse(answer); }
    /// The elements of a part of one, in row-major order.
    virtual void tensor(const QString& /*name*/, const Element& /*origin*/, const std::vector<qint64>& /*sizes*/,
                        const Answer<QByteArray>& answer)
    {
        refuse(answer);
    }

    void addMarkTable(const MarkTable& table) { m_markTables[table.id] = table; }
    /// By their ids.
    const std::map<quint32, MarkTable>& markTables() const { return m_markTables; }

protected:
    template<typename T>
    void refuse(const Answer<T>& answer) const
    {
        answer({}, m_refusal);
    }

private:
    QString m_refusal;
    std::map<quint32, MarkTable> m_markTables;
};

} // namespace tilescope
