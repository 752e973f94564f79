#pragma once

#include "analysis/algebra/layout.h"
#include "analysis/model/kernel.h"

namespace tilescope {

/// One launch as a list of operations on buffers, for the checks to read. It is made from the text alone, or from the
/// compiler's IR. Its formulas are in blockIdx.x, threadIdx.x and so on, and in the variables of its loops.
struct Program {
    static constexpr int top = -1;

    struct Buffer {
        QString name;
        int site = 0;
        Shape shape;
        QString dtype;
        MemoryScope scope = MemoryScope::Global;
        int storage = 0;            ///< The first buffer that is a view of the same memory.
        bool isManaged = false;     ///< The compiler looks after it: a reducer, a descriptor.
        bool isVariable = false;    ///< A scalar, which starts as zero.
        bool hasOwnPadding = false; ///< What is read past its edge is not zero.
        std::optional<Layout> layout{};
    };

    /// A loop, or one side of a branch.
    struct Control {
        enum class Form { Serial, Parallel, Vector, Branch };

        Form form = Form::Branch;
        int site = 0;
        int parent = top;
        QString variable{};
        Formula start{};
        Formula extent{};
        Formula condition{};
        int other = top; ///< For an `else`, its `if`.
        int stages = 0;
        /// Its statements do not simply run in order for each value: a `while`, a `break`, an explicit schedule.
        bool isIrregular = false;
        /// The text alone does not show whether what it holds is part of the kernel at all.
        bool isDoubtful = false;
        std::optional<Layout> layout{}; ///< On the outermost loop of a parallel nest.

        bool isLoop() const { return form != Form::Branch; }
    };

    struct Access {
        enum class Form {
            Element,
            Tile,
            Pointer, ///< Something is given its address, and may read or write any of it.
        };

        int buffer = 0;
        Form form = Form::Pointer;
        std::vector<Formula> start{};
        std::vector<Formula> extent{};
        bool reads = false;
        bool writes = false;
        std::vector<Formula> guards{}; ///< Conditions inside the statement.
        int bits = 0;
        QStringList via{}; ///< For a pointer, the function that gets it and then that function's arguments.

        bool mayWrite() const { return writes || form == Form::Pointer; }
    };

    struct Operation {
        /// `store`, `bind`, `header` for the expression of a loop or branch, or the function called: `copy`, `gemm`.
        QString name;
        int site = 0;
        int control = top;
        std::vector<Access> accesses{};
        QStringList calls{};           ///< The functions in its expressions.
        QStringList arguments{};       ///< Of a call, as the IR has them: formulas and strings.
        std::vector<Formula> inputs{}; ///< The integers that a stored value depends on.
        bool mayWriteAnything = false; ///< The text alone does not show what it writes.

        /// Of an operation on whole tiles; null if there is none such.
        const Access* tile(int index) const;
        const Access* written() const;
    };

    int site = 0;
    Shape grid;
    Shape block;
    std::vector<Buffer> buffers{};
    std::vector<Control> controls{};
    std::vector<Operation> operations{};

    const Buffer& bufferOf(const Access& access) const { return buffers[access.buffer]; }
    int storageOf(const Access& access) const { return bufferOf(access).storage; }
    /// `control` and those around it, the outermost first.
    std::vector<int> around(int control) const;
    bool isInside(int control, int outer) const;
    /// The outermost loop of that form around `control`, or `top`.
    int outermost(int control, Control::Form form) const;
    bool isDoubtful(const Operation& operation) const;
    /// Whether only some of a block's threads may get there.
    bool dependsOnThread(int control) const;
    /// Whether the two stand on different sides of one branch.
    bool areExclusive(int first, int second) const;

    /// `line[p + 1]`, `A[k * 32 : k * 32 + 32, :]`
    QString describe(const Access& access) const;
    /// A tile's sizes; empty unless they are all numbers.
    static std::vector<qint64> sizesOf(const Access& access);
};

} // namespace tilescope
