#include "debugger/simulator/module.h"

#include <algorithm>
#include <cstring>

namespace tilescope::simulator {
namespace {

constexpr uint64_t mostVariableBytes = 1 << 28;

} // namespace

Module::Module(std::string text) : m_text(std::move(text)), m_syntax(parsePtx(m_text))
{
    m_variables[gridBarrier] = {reinterpret_cast<std::byte*>(m_memory.emplace_back(1).data()), sizeof(Slot)};
    for (uint64_t total = 0; const Variable& variable : m_syntax.variables) {
        if (variable.space != Space::Global || variable.isExternal || variable.elementBytes == 0
            || variable.elementBytes > 8)
            continue;
        if (total += variable.bytes(); total > mostVariableBytes)
            throw Unmodelled("the module's variables are too large");
        auto* storage = reinterpret_cast<std::byte*>(m_memory.emplace_back(variable.bytes() / sizeof(Slot) + 1).data());
        m_variables[variable.name] = {storage, variable.bytes()};
        for (const Term& value : variable.initial) {
            uint64_t bits = value.bits + (value.form == Term::Form::Name ? addressOf(value.name) : 0);
            if (variable.type == "f32" && value.form == Term::Form::Double)
                bits = f32.encode(f64.decode(bits));
            std::memcpy(storage, &bits, variable.elementBytes);
            storage += variable.elementBytes;
        }
    }
}

uint64_t Module::addressOf(std::string_view variable) const
{
    const auto found = m_variables.find(variable);
    return found == m_variables.end() ? 0 : reinterpret_cast<uint64_t>(found->second.storage);
}

const Kernel& Module::kernel(const std::string& name)
{
    if (!m_kernels.contains(name)) {
        const auto entry = std::ranges::find_if(m_syntax.functions, [&name](const Function& each) {
            return each.isEntry && each.hasBody && each.name == name;
        });
        if (entry == m_syntax.functions.end())
            throw Unmodelled("the PTX has no kernel named " + name);
        m_kernels.emplace(name, buildKernel(*this, *entry));
    }
    return m_kernels.at(name);
}

Launch Module::withVariables(Launch launch) const
{
    launch.ownBuffers = launch.buffers.size();
    for (const auto& [name, buffer] : m_variables)
        launch.buffers.push_back(buffer);
    return launch;
}

} // namespace tilescope::simulator
