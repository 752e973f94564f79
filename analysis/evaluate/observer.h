#pragma once

#include "analysis/evaluate/value.h"

namespace tilescope {

/// One index in square brackets. For a slice, a part that is left out is None.
struct Subscript {
    Value start;
    std::optional<Value> stop{};
};

/// Follows the statements that an Evaluator runs. A language that traces Python uses it to see the kernel take shape.
class Observer {
public:
    virtual ~Observer() = default;

    /// These two come in pairs, which nest.
    virtual void beginning(Node /*statement*/) {}
    virtual void completed(Node /*statement*/) {}

    virtual void used(Node /*name*/, const Value& /*value*/) {}
    /// `object[...]` is read or assigned to. Returns what it reads as, if that is the observer's to say.
    virtual std::optional<Value> indexed(Node node, const Value& object, const std::vector<Subscript>& indices,
                                         bool isStore) = 0;
    /// `part` of an expression has been evaluated, and counts only if `condition` has that truth.
    virtual void guarded(Node /*part*/, const Value& /*condition*/, bool /*truth*/) {}

    /// Whether this `for` runs on the device, so that its body is traced once, whatever it iterates over.
    virtual bool isRunTimeLoop(Node loop) const = 0;
    /// A block is entered without knowing whether or how often it runs: a loop, the subject of a `with`, or one side
    /// of an `if`. Returns what the loop's or the `with`'s names stand for. `leaving` follows the block.
    virtual Value entering(Node header, const Value& condition, bool truth) = 0;
    virtual void leaving() = 0;
};

} // namespace tilescope
