#include "analysis/base/format.h"
#include "analysis/dialects/cuda/constants.h"
#include "analysis/dialects/cuda/cuda.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace tilescope::cuda {
namespace {

class Outliner {
    Q_DECLARE_TR_FUNCTIONS(CudaOutline)

public:
    Outliner(const Unit& unit, const Dialect& dialect) : m_unit(unit), m_dialect(dialect) {}

    CppFacts run()
    {
        for (const Routine& routine : m_unit.routines()) {
            if (routine.isKernel || routine.isDevice)
                addRoutine(routine);
        }
        for (const Variable& variable : m_unit.variables())
            addVariable(variable);
        m_unit.root().walk([this](CppNode node) {
            if (node.is("identifier"))
                addUse(node);
            else if (node.is("call_expression"))
                addLaunch(node);
            else if ((node.is("struct_specifier") || node.is("class_specifier")) && node["body"])
                addStruct(node);
            return true;
        });
        for (auto& [kernel, facts] : m_facts.kernels)
            completeLaunches(kernel, facts);
        nestSymbols();
        return std::move(m_facts);
    }

private:
    void addRoutine(const Routine& routine)
    {
        const QString name = QString::fromUtf8(routine.name.text());
        // Whatever stands between the type and the name is a star, an ampersand or the class.
        const QByteArray between = routine.node["declarator"].text().left(routine.name.range().begin
                                                                          - routine.node["declarator"].range().begin);
        const QString returned = QString::fromUtf8(routine.node["type"].text() + QByteArray(between.count('*'), '*')
                                                   + QByteArray(between.count('&'), '&'))
                                     .simplified();
        m_symbols.push_back({name, routine.isKernel ? QString() : "__device__ " + returned,
                             routine.isKernel ? Symbol::Form::Kernel : Symbol::Form::Function, routine.name.range(),
                             routine.range});
        if (!routine.isKernel)
            return;
        KernelDefinition kernel{&m_dialect, name, {}};
        const QList<size_t>& namesakes = m_kernelsByName[name] << m_facts.kernels.size();
        if (namesakes.size() > 1)
            kernel.name += '#' + QString::number(namesakes.size());
        kernel.nameRange = routine.name.range();
        kernel.range = routine.range;
        m_facts.kernels.emplace_back(std::move(kernel), KernelFacts());
    }

    void addStruct(CppNode node)
    {
        const CppNode name = node["name"]                          ? node["name"]
                             : node.parent().is("type_definition") ? node.parent()["declarator"]
                                                                   : CppNode();
        if (name)
            m_symbols.push_back({QString::fromUtf8(name.text()),
                                 node.is("class_specifier") ? "class" : "struct",
                                 Symbol::Form::Class,
                                 name.range(),
                                 {node.range().begin, std::max(node.range().end, name.range().end)}});
    }

    KernelFacts* kernelAround(int offset)
    {
        const auto found = std::ranges::upper_bound(m_facts.kernels, offset, {},
                                                    [](const auto& each) { return each.first.range.end; });
        return found != m_facts.kernels.end() && found->first.range.contains(offset) ? &found->second : nullptr;
    }

    Size sizeOf(const QByteArray& expression, int offset) const
    {
        const auto value = m_unit.constant(expression, offset);
        return value ? Size::of(*value) : Size{{}, QString::fromUtf8(expression.simplified())};
    }

    void addVariable(const Variable& variable)
    {
        const CppNode declaration = variable.declarator.parent();
        const Range name = variable.name.range();
        KernelFacts* kernel = kernelAround(name.begin);
        if (kernel && variable.isPointer && declaration.is("parameter_declaration"))
            m_scopes.insert(&variable, MemoryScope::Global);
        if (!declaration.is("declaration") || !m_unit.isQualified(declaration, "__shared__"))
            return;
        const QString dtype = variable.isPointer ? QString() : dtypeOf(variable.type.text());
        Buffer buffer{QString::fromUtf8(variable.name.text()),
                      name,
                      {},
                      dtype.isEmpty()
                          ? QString::fromUtf8(variable.type.text().simplified()) + (variable.isPointer ? "*" : "")
                          : dtype,
                      MemoryScope::Shared};
        for (CppNode part = variable.declarator; part; part = part["declarator"]) {
            if (part.is("array_declarator"))
                buffer.shape.insert(buffer.shape.begin(),
                                    part["size"] ? sizeOf(part["size"].text(), name.begin) : Size{{}, tr("dynamic")});
        }
        const auto bytes = byteCount(buffer.shape, buffer.dtype);
        m_symbols.push_back(
            {buffer.name,
             formatType(buffer.dtype, buffer.shape) + " shared" + (bytes ? ' ' + formatBytes(*bytes) : QString()),
             Symbol::Form::Buffer, name, variable.declarator.range()});
        m_scopes.insert(&variable, MemoryScope::Shared);
        (kernel ? *kernel : m_facts.elsewhere).buffers.push_back(std::move(buffer));
    }

    void addUse(CppNode name)
    {
        if (m_kernelsByName.contains(QString::fromUtf8(name.text())))
            ++m_mentions[name.text()];
        const Variable* variable = m_unit.variable(name.text(), name.range().begin);
        if (m_scopes.contains(variable))
            m_facts.uses.push_back({name.range(), m_scopes[variable], variable->name == name});
    }

    /// Of a number, `dim3(x, y)`, or a variable that holds one.
    Shape axesOf(QByteArray text, int offset) const
    {
        if (const Variable* variable = m_unit.variable(text, offset);
            variable && variable->type.text().endsWith("dim3")) {
            if (variable->isChanged || variable->value.isEmpty())
                return {{{}, QString::fromUtf8(text + ".x")},
                        {{}, QString::fromUtf8(text + ".y")},
                        {{}, QString::fromUtf8(text + ".z")}};
            text = variable->value.startsWith('(') || variable->value.startsWith('{') ? "dim3" + variable->value
                                                                                      : variable->value;
            offset = variable->name.range().begin;
        }
        const QByteArray list = text.startsWith("dim3") ? text.mid(4).trimmed()
                                : text.startsWith('{')  ? text
                                                        : '(' + text + ')';
        Shape axes;
        for (const QByteArray& part : splitArguments(list.mid(1, list.size() - 2)))
            axes.push_back(part.isEmpty() ? Size::of(1) : sizeOf(part, offset));
        return threeAxes(axes);
    }

    void addAttribute(const std::vector<CppNode>& arguments)
    {
        if (arguments.size() != 3 || !m_kernelsByName.contains(QString::fromUtf8(arguments[0].text())))
            return;
        ++m_attributeCalls;
        Attributes& set = m_attributes[arguments[0].text()];
        ++set.calls;
        const auto bytes = m_unit.constant(arguments[2]);
        if (arguments[1].text().endsWith("MaxDynamicSharedMemorySize") && bytes)
            set.sharedBytes = std::max(set.sharedBytes, bytes);
        else
            set.isUnknown = set.isUnknown || !arguments[1].text().endsWith("Carveout");
    }

    void addLaunch(CppNode call)
    {
        CppNode kernel = call["function"];
        if (kernel.text().endsWith("FuncSetAttribute"))
            return addAttribute(call["arguments"].children());
        std::vector<CppNode> settings =
            call.child(1).is("kernel_call_syntax") ? call.child(1).children() : std::vector<CppNode>();
        if (kernel.text() == "hipLaunchKernelGGL" && call["arguments"].child(0)) {
            settings = call["arguments"].children();
            kernel = settings.front();
            settings.erase(settings.begin());
            while (kernel.is("parenthesized_expression") || kernel.is("call_expression")) // HIP_KERNEL_NAME(...)
                kernel = kernel.is("call_expression") ? kernel["arguments"].child(0) : kernel.child(0);
        }
        if (settings.size() < 2)
            return;
        const int at = call.range().begin;
        const Launch launch{call.range(), axesOf(settings[0].text().simplified(), at),
                            axesOf(settings[1].text().simplified(), at),
                            settings.size() > 2 ? m_unit.constant(settings[2]) : 0};
        // Choosing among overloads and namespaces is the compiler's work.
        const QList<size_t> owners = m_kernelsByName.value(QString::fromUtf8(nameIn(kernel).text()));
        (owners.size() == 1 ? m_facts.kernels[owners.front()].second : m_facts.elsewhere).launches.push_back(launch);
    }

    void completeLaunches(const KernelDefinition& kernel, KernelFacts& facts) const
    {
        static const QRegularExpression clusterSize(R"(__cluster_dims__\s*(\((?:[^()]++|(?1))*\)))");
        const QByteArray& code = m_unit.source().code();
        const QString head =
            QString::fromLatin1(code.mid(kernel.range.begin, kernel.nameRange.begin - kernel.range.begin));
        const QByteArray cluster = clusterSize.match(head).captured(1).toLatin1();
        // Raising a limit takes the kernel's address, here or in a file that includes this one.
        const QByteArray name = code.mid(kernel.nameRange.begin, kernel.nameRange.end - kernel.nameRange.begin);
        const Attributes set = m_attributes.value(name);
        const bool isOutOfSight = m_mentions.value(name) > 1 + std::ssize(facts.launches) + set.calls
                                  || m_unit.file().suffix().endsWith('h') || set.isUnknown
                                  || m_attributeMentions > m_attributeCalls;
        for (Launch& launch : facts.launches) {
            launch.mayOptIn = isOutOfSight || set.sharedBytes;
            launch.raisedSharedBytes = isOutOfSight ? std::nullopt : set.sharedBytes;
            launch.mayBeEmpty = false;
            launch.cluster = cluster.isEmpty() ? Shape() : axesOf("dim3" + cluster, kernel.range.begin);
        }
    }

    void nestSymbols()
    {
        std::ranges::stable_sort(m_symbols, {}, [](const Symbol& symbol) { return symbol.whole.begin; });
        for (Symbol& symbol : m_symbols) {
            std::vector<Symbol>* level = &m_facts.symbols;
            while (!level->empty() && level->back().whole.end >= symbol.whole.end)
                level = &level->back().children;
            level->push_back(std::move(symbol));
        }
    }

    const Unit& m_unit;
    const Dialect& m_dialect;
    CppFacts m_facts;
    qsizetype m_attributeMentions = m_unit.file().code().count("FuncSetAttribute");
    QHash<QByteArray, int> m_mentions; ///< Of each kernel's name.
    /// What cudaFuncSetAttribute is told of one kernel.
    struct Attributes {
        int calls = 0;
        std::optional<qint64> sharedBytes{};
        bool isUnknown = false;
    };
    QHash<QByteArray, Attributes> m_attributes;
    int m_attributeCalls = 0;
    std::vector<Symbol> m_symbols;
    QHash<const Variable*, MemoryScope> m_scopes;
    QHash<QString, QList<size_t>> m_kernelsByName;
};

} // namespace

CppFacts describe(const Unit& unit, const Dialect& dialect)
{
    return Outliner(unit, dialect).run();
}

} // namespace tilescope::cuda
