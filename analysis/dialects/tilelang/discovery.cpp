#include "analysis/dialects/tilelang/tilelang.h"

#include <QRegularExpression>

namespace tilescope::tilelang {
namespace {

constexpr size_t deepestDefinition = 16;

class Finder {
public:
    explicit Finder(const PythonFile& file) : m_file(file) {}

    std::vector<KernelDefinition> run()
    {
        for (const TopLevel& statement : m_file.topLevel()) {
            const size_t before = m_found.size();
            search(statement.node);
            // A macro beside a kernel is traced with it. One that a function only makes is on its own.
            m_takesMadeMacros = true;
            if (m_found.size() == before)
                search(statement.node);
            m_takesMadeMacros = false;
        }
        return std::move(m_found);
    }

private:
    template<typename Matches>
    bool resolvesTo(Node expression, Matches matches) const
    {
        return std::ranges::any_of(m_file.aliases().resolve(expression), matches);
    }

    bool isLanguage(Node expression, const char* name) const
    {
        return resolvesTo(expression, [name](const QString& path) { return languageName(path) == name; });
    }

    void search(Node block)
    {
        if (m_chain.size() > deepestDefinition || block.text().find('@') == std::string_view::npos)
            return;
        for (const Node statement : statementsIn(block)) {
            const Node definition = undecorated(statement);
            if (!definition.is(Kind::Function) && !definition.is(Kind::Class))
                continue;
            m_chain.push_back(statement);
            if (!addIfKernel(statement))
                search(definition[Field::Body]);
            m_chain.pop_back();
        }
    }

    bool addIfKernel(Node statement)
    {
        KernelDefinition kernel{&dialect(), {}, {}};
        bool jit = false;
        bool primFunc = false;
        for (const Node decorator : decoratorsOf(statement)) {
            if (resolvesTo(decorator, isJit)) {
                jit = true;
                kernel.target = keywordArgument(decorator, "target");
            } else if (resolvesTo(decorator, [](const QString& path) {
                           return path.startsWith("tilelang.") && path.endsWith(".autotune");
                       })) {
                kernel.configurations = keywordArgument(decorator, "configs");
            }
            primFunc = primFunc || isLanguage(decorator, "prim_func");
            kernel.isHelper =
                kernel.isHelper || ((m_chain.size() == 1 || m_takesMadeMacros) && isLanguage(decorator, "macro"));
        }
        if (!jit && !primFunc && !kernel.isHelper)
            return false;

        for (const Node link : m_chain) {
            const Node definition = undecorated(link);
            kernel.path.append(definition[Field::Name].string());
            kernel.nodes.push_back(definition);
            if (definition.is(Kind::Function) && (link != statement || jit))
                addParameters(kernel, definition, link == statement);
        }
        // A factory stands for the prim_func that it makes.
        const bool hasFactory =
            !jit && m_chain.size() > 1 && undecorated(m_chain[m_chain.size() - 2]).is(Kind::Function);
        const Node shown = hasFactory ? m_chain[m_chain.size() - 2] : statement;
        kernel.nameRange = undecorated(shown)[Field::Name].range();
        kernel.range = shown.range();
        kernel.isCalled = jit;
        kernel.name = undecorated(shown)[Field::Name].string();

        const auto twin = std::find_if(m_found.rbegin(), m_found.rend(), [&kernel](const KernelDefinition& other) {
            return other.nodes.front() != kernel.nodes.front() || other.path == kernel.path;
        });
        if (twin != m_found.rend() && twin->nodes.front() == kernel.nodes.front())
            twin->nodes.insert(twin->nodes.end(), kernel.nodes.begin(), kernel.nodes.end());
        else
            m_found.push_back(std::move(kernel));
        return true;
    }

    void addParameters(KernelDefinition& kernel, Node function, bool isJitted) const
    {
        NameSet annotatedInBody;
        QStringList sizes;
        for (const Node statement : isJitted ? statementsIn(function[Field::Body]) : std::vector<Node>()) {
            const Node assignment = statement.is(Kind::ExpressionStatement) ? statement.first() : Node();
            const Node value = assignment[Field::Right];
            if (assignment[Field::Type] && !value)
                annotatedInBody.insert(assignment[Field::Left].string());
            if (value.is(Kind::Call) && isLanguage(value, "const")) {
                static const QRegularExpression separator(R"([\s,"']+)");
                sizes += value[Field::Arguments].first().string().split(separator, Qt::SkipEmptyParts);
            }
        }

        const auto add = [&kernel](const Parameter& parameter) {
            if (std::ranges::find(kernel.parameters, parameter.name, &Parameter::name) == kernel.parameters.end())
                kernel.parameters.push_back(parameter);
        };
        for (const QString& size : sizes)
            add({size, Parameter::Role::Size});
        for (const ParameterNode& parameter : parametersOf(function)) {
            const QString name = parameter.name.string();
            const bool typed = isJitted && resolvesTo(parameter.annotation, [](const QString& path) {
                                   return isRunTimeType(languageName(path));
                               });
            if (parameter.form == ParameterNode::Form::Plain || parameter.form == ParameterNode::Form::KeywordOnly)
                add({name,
                     typed || annotatedInBody.contains(name) ? Parameter::Role::RunTime : Parameter::Role::Constant,
                     parameter.defaultValue});
        }
    }

    static bool isRunTimeType(const QString& name)
    {
        static const QRegularExpression pattern(R"(Tensor$|Buffer$|^ptr$|^handle$|^(u?int|b?float)\d)");
        return name.contains(pattern);
    }

    const PythonFile& m_file;
    std::vector<Node> m_chain;
    bool m_takesMadeMacros = false;
    std::vector<KernelDefinition> m_found;
};

} // namespace

std::vector<KernelDefinition> findDefinitions(const PythonFile& file)
{
    return Finder(file).run();
}

} // namespace tilescope::tilelang
