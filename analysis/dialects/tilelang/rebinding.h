#pragma once

#include "analysis/evaluate/evaluator.h"
#include "analysis/model/program.h"

namespace tilescope::tilelang {

/// Watches for Python constants that are given a new value in a branch or loop of the device. Tracing runs such
/// an assignment exactly once, and the IR has no sign of it.
class Rebindings {
public:
    struct Place {
        const Scope* scope;
        const Program& program;
        int control;
        std::function<int(Node)> siteOf;
    };

    /// `usesItself`: the statement has read the name.
    void assigned(const Place& place, Node name, const Value* previous, const Value& value, bool usesItself);
    void used(const Place& place, Node name);
    void forgetLaunch() { m_bindings.clear(); }

    std::vector<Finding> findings;

private:
    struct Binding {
        int control = Program::top;
        Node name{};
        QString constant{}; ///< Empty unless it replaced another value under a run-time condition.
        int branch = Program::top;
    };

    QHash<std::pair<const Scope*, QString>, Binding> m_bindings;
};

} // namespace tilescope::tilelang
