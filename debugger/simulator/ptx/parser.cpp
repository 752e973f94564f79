#include "debugger/simulator/ptx/syntax.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <utility>

namespace tilescope::simulator {
namespace {

constexpr uint64_t largestVariable = uint64_t{1} << 26;
constexpr int deepestTerm = 16;

bool isWordPart(char c)
{
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : m_text(text) { advance(); }

    std::string_view peek() const { return m_token; }
    uint32_t line() const { return m_line; }
    bool isDone() const { return m_token.empty(); }

    std::string_view next()
    {
        const std::string_view token = m_token;
        if (token.empty())
            fail("the text ends too soon");
        advance();
        return token;
    }

    bool take(std::string_view token) { return m_token == token && (next(), true); }

    void expect(std::string_view token)
    {
        if (!take(token))
            fail("expected " + std::string(token));
    }

    void skipLine()
    {
        for (const uint32_t line = m_line; !isDone() && m_line == line;)
            advance();
    }

    [[noreturn]] void fail(const std::string& reason) const
    {
        throw Unmodelled("line " + std::to_string(m_line) + " of the PTX: " + reason);
    }

private:
    void moveTo(size_t end)
    {
        end = std::min(end, m_text.size());
        m_line += static_cast<uint32_t>(std::ranges::count(m_text.substr(0, end), '\n'));
        m_text.remove_prefix(end);
    }

    void advance()
    {
        moveTo(m_text.find_first_not_of(" \t\r\n"));
        while (m_text.starts_with("//") || m_text.starts_with("/*")) {
            moveTo(m_text[1] == '/' ? m_text.find('\n') : std::min(m_text.find("*/", 2), m_text.size()) + 2);
            moveTo(m_text.find_first_not_of(" \t\r\n"));
        }
        size_t end = 0;
        while (end < m_text.size() && (isWordPart(m_text[end]) || (end > 0 && m_text.substr(end, 2) == "::")))
            end += m_text[end] == ':' ? 2 : 1;
        if (m_text.starts_with('"'))
            end = std::min(m_text.find_first_of("\"\n", 1), m_text.size() - 1) + 1;
        m_token = m_text.substr(0, std::max<size_t>(end, 1));
        m_text.remove_prefix(m_token.size());
    }

    std::string_view m_text;
    std::string_view m_token;
    uint32_t m_line = 1;
};

class Parser {
public:
    explicit Parser(std::string_view text) : m_lexer(text) {}

    ModuleSyntax run()
    {
        ModuleSyntax module;
        for (bool isExternal = false; !m_lexer.isDone();) {
            const std::string_view word = m_lexer.peek();
            const bool wasExternal = std::exchange(isExternal, word == ".extern");
            if (word == ".version" || word == ".target" || word == ".address_size" || word == ".file"
                || word == ".pragma") {
                m_lexer.skipLine();
            } else if (word == ".section") {
                while (m_lexer.next() != "}") {
                }
            } else if (isExternal || word == ".visible" || word == ".weak" || word == ".common" || word == ";") {
                m_lexer.next();
            } else if (word == ".entry" || word == ".func") {
                module.functions.push_back(function());
            } else {
                for (Variable& variable : declaration()) {
                    variable.isExternal = wasExternal;
                    module.variables.push_back(std::move(variable));
                }
            }
        }
        return module;
    }

private:
    uint64_t size()
    {
        const Term number = term(0);
        if (number.form != Term::Form::Integer || number.bits > largestVariable)
            m_lexer.fail("expected a size");
        return number.bits;
    }

    Term literal(std::string_view word) const
    {
        Term result{Term::Form::Integer};
        const char mark = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | 0x20) : '\0';
        const bool isHexadecimal = mark == 'x' || mark == 'f' || mark == 'd';
        word.remove_suffix(word.ends_with('U') ? 1 : 0);
        word.remove_prefix(isHexadecimal || mark == 'b' ? 2 : 0);
        const char* begin = std::to_address(word.begin());
        const char* end = begin + word.size();
        std::from_chars_result read{};
        if (word.find('.') != std::string_view::npos) {
            double value = 0;
            read = std::from_chars(begin, end, value);
            result = {Term::Form::Double, {}, std::bit_cast<uint64_t>(value)};
        } else {
            const int base = isHexadecimal ? 16 : mark == 'b' ? 2 : word.starts_with('0') ? 8 : 10;
            read = std::from_chars(begin, end, result.bits, base);
            result.form = mark == 'f' ? Term::Form::Single : mark == 'd' ? Term::Form::Double : result.form;
        }
        if (read.ec != std::errc() || read.ptr != end)
            m_lexer.fail("not a number");
        return result;
    }

    Term group(Term::Form form, std::string_view closer, int depth)
    {
        Term result{form};
        while (!m_lexer.take(closer)) {
            if (!result.parts.empty())
                m_lexer.expect(",");
            result.parts.push_back(sum(depth + 1));
        }
        return result;
    }

    Term term(int depth)
    {
        if (depth > deepestTerm || m_lexer.peek() == ";")
            m_lexer.fail("expected an operand");
        const std::string_view word = m_lexer.next();
        if (word == "{" || word == "[" || word == "(")
            return word == "{"   ? group(Term::Form::Vector, "}", depth)
                   : word == "[" ? group(Term::Form::Address, "]", depth)
                                 : group(Term::Form::List, ")", depth);
        if (word == "!" || word == "-") {
            Term inner = term(depth + 1);
            inner.isNegated = word == "!";
            if (word == "-" && inner.form == Term::Form::Name)
                m_lexer.fail("a name cannot be negated");
            if (word == "-")
                inner.bits = inner.form == Term::Form::Integer  ? 0 - inner.bits
                             : inner.form == Term::Form::Single ? inner.bits ^ (uint64_t{1} << 31)
                                                                : inner.bits ^ (uint64_t{1} << 63);
            return inner;
        }
        if (word == "generic" && m_lexer.take("(")) {
            Term inner = term(depth + 1);
            m_lexer.expect(")");
            return inner;
        }
        if (!isWordPart(word[0]))
            m_lexer.fail("expected an operand");
        return std::isdigit(static_cast<unsigned char>(word[0])) != 0 ? literal(word) : Term{Term::Form::Name, word};
    }

    Term sum(int depth)
    {
        Term result = term(depth);
        while (m_lexer.take("+") || m_lexer.peek() == "-") {
            const Term added = term(depth);
            if (added.form != Term::Form::Integer || result.form > Term::Form::Integer)
                m_lexer.fail("only integers can be added");
            result.bits += added.bits;
        }
        return m_lexer.take("|") ? Term{Term::Form::List, {}, 0, false, {result, term(depth)}} : result;
    }

    void applyQualifier(Variable& variable, std::string_view name)
    {
        uint64_t bits = 0;
        const size_t digits = std::min(name.find_first_of("123456789"), name.size());
        std::from_chars(name.data() + digits, name.data() + name.size(),
                        bits); // NOLINT(bugprone-suspicious-stringview-data-usage)
        const std::string_view family = name.substr(0, digits);
        if (name == "align") {
            variable.alignment = std::bit_ceil(size());
        } else if (name == "v2" || name == "v4") {
            variable.elements = bits;
        } else if (name == "pred"
                   || (bits <= 128
                       && (family == "b" || family == "u" || family == "s" || family == "f" || family == "bf"))) {
            variable.type = name;
            variable.elementBytes = bits / 8 * (name.ends_with("x2") ? 2 : 1);
        } else if (name == "reg" || name == "param" || name == "local" || name == "shared" || name == "global"
                   || name == "const") {
            variable.space = name == "reg"      ? Space::Register
                             : name == "param"  ? Space::Parameter
                             : name == "local"  ? Space::Local
                             : name == "shared" ? Space::Shared
                                                : Space::Global;
        } else {
            m_lexer.fail(std::string(name) + " is no qualifier that is known");
        }
    }

    Variable qualifiers()
    {
        Variable variable;
        Variable pointee; // what follows `.ptr`
        for (Variable* described = &variable; m_lexer.peek().starts_with('.');) {
            for (std::string_view rest = m_lexer.next(); !rest.empty();) {
                const std::string_view name = rest.substr(1, rest.find('.', 1) - 1);
                rest.remove_prefix(name.size() + 1);
                if (name == "ptr")
                    described = &pointee;
                else
                    applyQualifier(*described, name);
            }
        }
        if (variable.type.empty())
            m_lexer.fail("expected a declaration");
        variable.alignment = std::max({variable.alignment, variable.elementBytes, uint64_t{1}});
        return variable;
    }

    static void flatten(Term term, std::vector<Term>& values)
    {
        for (Term& part : term.parts)
            flatten(std::move(part), values);
        if (term.form != Term::Form::Vector)
            values.push_back(std::move(term));
    }

    Variable declarator(Variable variable)
    {
        variable.name = m_lexer.next();
        if (m_lexer.take("<")) {
            variable.familySize = size();
            m_lexer.expect(">");
        }
        while (m_lexer.take("[")) {
            variable.elements *= m_lexer.peek() == "]" ? 0 : size();
            m_lexer.expect("]");
            if (variable.bytes() > largestVariable || variable.elements > largestVariable)
                m_lexer.fail("the variable is too large");
        }
        if (m_lexer.take("="))
            flatten(sum(0), variable.initial);
        variable.elements = std::max<uint64_t>(variable.elements, variable.initial.size());
        return variable;
    }

    std::vector<Variable> declaration()
    {
        const Variable common = qualifiers();
        std::vector<Variable> variables{declarator(common)};
        while (m_lexer.take(","))
            variables.push_back(declarator(common));
        m_lexer.expect(";");
        return variables;
    }

    std::vector<Variable> parameters()
    {
        std::vector<Variable> variables;
        for (bool isOpen = m_lexer.take("("); isOpen && !m_lexer.take(")"); m_lexer.take(","))
            variables.push_back(declarator(qualifiers()));
        return variables;
    }

    void operands(Statement& statement)
    {
        try {
            while (!m_lexer.take(";")) {
                if (!statement.operands.empty())
                    m_lexer.expect(",");
                statement.operands.push_back(sum(0));
            }
        } catch (const Unmodelled&) {
            statement.isUnreadable = true;
            while (m_lexer.next() != ";") {
            }
        }
    }

    Statement statement()
    {
        Statement result{Statement::Form::Instruction, m_lexer.line()};
        if (m_lexer.peek().starts_with('.'))
            return {Statement::Form::Declaration, result.line, {}, {}, {}, declaration()};
        if (m_lexer.take("@"))
            result.guard = term(0);
        result.text = m_lexer.next();
        if (result.text == "{" || result.text == "}")
            result.form = result.text == "{" ? Statement::Form::Open : Statement::Form::Close;
        else if (m_lexer.take(":"))
            result.form = Statement::Form::Label;
        // A modifier may stand apart.
        while (result.form == Statement::Form::Instruction && m_lexer.peek().starts_with('.')) {
            const std::string_view modifier = m_lexer.next();
            result.text = {result.text.begin(), modifier.end()};
        }
        if (result.form == Statement::Form::Instruction
            || (result.form == Statement::Form::Label
                && (m_lexer.take(".branchtargets") || m_lexer.take(".callprototype") || m_lexer.take(".calltargets"))))
            operands(result);
        return result;
    }

    Function function()
    {
        Function result{{}, m_lexer.next() == ".entry"};
        result.results = parameters();
        result.name = m_lexer.next();
        result.parameters = parameters();
        while (m_lexer.peek() != "{" && m_lexer.peek() != ";") {
            const std::string_view word = m_lexer.next();
            if (word == ".pragma")
                m_lexer.skipLine();
            for (bool more = word == ".reqnctapercluster"; more; more = m_lexer.take(","))
                result.clusterSize.push_back(size());
        }
        result.hasBody = m_lexer.peek() == "{";
        for (int depth = 0; result.hasBody && (result.body.empty() || depth > 0);) {
            if (m_lexer.peek() == ".loc") {
                m_lexer.skipLine();
            } else if (m_lexer.take(".pragma")) {
                while (m_lexer.next() != ";") {
                }
            } else if (!m_lexer.take(";")) {
                const Statement::Form form = result.body.emplace_back(statement()).form;
                depth += form == Statement::Form::Open ? 1 : form == Statement::Form::Close ? -1 : 0;
            }
        }
        return result;
    }

    Lexer m_lexer;
};

} // namespace

ModuleSyntax parsePtx(std::string_view text)
{
    return Parser(text).run();
}

} // namespace tilescope::simulator
