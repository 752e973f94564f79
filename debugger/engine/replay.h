#pragma once

#include "debugger/engine/inspector.h"

namespace tilescope {

/// Where one element of a tile or a tensor is kept.
struct ElementPlace {
    enum class Kind { Memory, Marked, Tensor };

    Kind kind = Kind::Memory;
    QString dtype{};
    QString name{};    ///< An expression for the start of the memory, or the tensor's name.
    qint64 offset = 0; ///< In bits from that start. Of a marked value, the element's number.
    int thread = -1;   ///< Whose local memory it is in.
    int variable = 0;  ///< Of the marks.
    Element index{};   ///< In the tensor.
    QString label{};   ///< `acc[3, 5]`
};

struct Writer {
    Focus focus;
    Place place;
};

/// `gemm.py:25, CUDA line 69; block (0,0,0), thread (37,0,0)`
QString describeWriter(const Writer& writer);

/// What only an engine can do that can run a launch again. It reaches back to the start of the stopped launch.
class Replay {
public:
    virtual ~Replay() = default;

    // Each of these ends in a stop.
    virtual void stepBack(Step step) = 0;
    /// To the last breakpoint or watched change before now.
    virtual void reverse() = 0;
    virtual void goToWriter(const ElementPlace& element) = 0;

    /// It is empty if nothing in this launch has written the element.
    virtual void lastWriter(const ElementPlace& element, const Answer<std::optional<Writer>>& answer) = 0;
    /// Replaces the one that is watched, until the launch ends.
    virtual void watch(const std::optional<ElementPlace>& element, bool onlyNan, const Answer<bool>& answer) = 0;
};

} // namespace tilescope
