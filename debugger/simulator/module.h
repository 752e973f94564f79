#pragma once

#include "debugger/simulator/machine/launch.h"

#include <deque>
#include <map>

namespace tilescope::simulator {

/// One PTX text, with its variables. Those keep their values from launch to launch.
class Module {
public:
    /// The variable that the blocks of a cooperative grid meet at. The driver gives its address in two registers.
    static constexpr std::string_view gridBarrier = "%envreg";

    /// Throws `Unmodelled` if it cannot be read.
    explicit Module(std::string text);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    const ModuleSyntax& syntax() const { return m_syntax; }
    /// 0 if there is none of that name in global memory.
    uint64_t addressOf(std::string_view variable) const;
    /// It is decoded when it is first wanted. Throws `Unmodelled`.
    const Kernel& kernel(const std::string& name);
    /// Adds them to its buffers.
    Launch withVariables(Launch launch) const;

private:
    std::string m_text;
    ModuleSyntax m_syntax;
    std::deque<std::vector<Slot>> m_memory;
    std::map<std::string_view, Buffer> m_variables;
    std::map<std::string, Kernel> m_kernels;
};

/// Inlines the entry's calls, lays out its memory, and decodes its instructions.
Kernel buildKernel(const Module& module, const Function& entry);

} // namespace tilescope::simulator
