#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tilescope::simulator {

/// Something that the simulator does not model. It ends a launch as incomplete.
struct Unmodelled : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class Space : uint8_t { Generic, Global, Shared, Local, Parameter, Register };

/// An operand, or a value of an initialiser.
struct Term {
    enum class Form { Name, Integer, Single, Double, Vector, Address, List };

    Form form = Form::Name;
    std::string_view name{};
    uint64_t bits = 0; ///< A literal's, or what is added to a name.
    bool isNegated = false;
    std::vector<Term> parts{};
};

struct Variable {
    std::string_view name;
    Space space = Space::Register;
    std::string_view type{};
    uint64_t alignment = 1;
    uint64_t elementBytes = 0;
    uint64_t elements = 1;   ///< 0 for `name[]`.
    uint64_t familySize = 0; ///< `%r<N>`
    bool isExternal = false;
    std::vector<Term> initial{};

    uint64_t bytes() const { return elementBytes * elements; }
};

struct Statement {
    enum class Form { Instruction, Label, Declaration, Open, Close };

    Form form = Form::Instruction;
    uint32_t line = 0;
    std::string_view text{}; ///< The opcode with its modifiers, or the label.
    Term guard{};
    std::vector<Term> operands{}; ///< For the label of a `.branchtargets`, those.
    std::vector<Variable> variables{};
    bool isUnreadable = false;
};

struct Function {
    std::string_view name;
    bool isEntry = false;
    bool hasBody = false;
    std::vector<Variable> results{};
    std::vector<Variable> parameters{};
    std::vector<Statement> body{};
    std::vector<uint64_t> clusterSize{}; ///< `.reqnctapercluster`
};

/// Its names point into the text that it was read from.
struct ModuleSyntax {
    std::vector<Variable> variables;
    std::vector<Function> functions;
};

/// An instruction that cannot be read is kept, and only fails if it is run. Anything else throws `Unmodelled`.
ModuleSyntax parsePtx(std::string_view text);

} // namespace tilescope::simulator
