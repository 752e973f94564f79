#include "analysis/dialects/cutile/typecheck_block.h"

#include "analysis/base/spelling.h"

#include <QCoreApplication>

namespace tilescope::cutile {
namespace {

constexpr QByteArrayView opening = "<typecheck>";
constexpr QByteArrayView closing = "</typecheck>";

class BlockReader {
    Q_DECLARE_TR_FUNCTIONS(TypecheckBlock)

public:
    BlockReader(Node function, Node docstring)
        : m_function(function), m_text(docstring.text()), m_base(docstring.range().begin)
    {
    }

    std::optional<ArgumentBlock> run()
    {
        const QByteArrayView body =
            m_text
                .sliced(static_cast<qsizetype>(std::min<size_t>(toView().find_first_not_of("rRuU\"'"), m_text.size())))
                .trimmed();
        if (!body.startsWith(opening))
            return std::nullopt;
        const qsizetype end = body.indexOf(closing);
        if (end < 0) {
            complain(body.first(opening.size()), tr("The block is never closed. End it with </typecheck>"));
            return m_block;
        }
        std::vector<QByteArrayView> lines;
        for (QByteArrayView rest = body.first(end).sliced(opening.size()); !rest.isEmpty();) {
            const qsizetype length = rest.contains('\n') ? rest.indexOf('\n') + 1 : rest.size();
            if (const QByteArrayView line = rest.first(length).trimmed(); !line.isEmpty() && !line.startsWith('#'))
                lines.push_back(line);
            rest = rest.sliced(length);
        }

        const std::vector<ParameterNode> parameters = parametersOf(m_function);
        const auto needed =
            std::ranges::count_if(parameters, [](const ParameterNode& each) { return !each.defaultValue; });
        if (std::ssize(lines) < needed || lines.size() > parameters.size()) {
            QStringList names;
            std::ranges::transform(parameters, std::back_inserter(names),
                                   [](const ParameterNode& each) { return each.name.string(); });
            complain(lines.size() > parameters.size() ? lines[parameters.size()] : body.first(opening.size()),
                     tr("The block needs one line for each parameter of %2 (%4), which is %3, but it has %1")
                         .arg(lines.size())
                         .arg(m_function[Field::Name].string())
                         .arg(parameters.size())
                         .arg(names.join(", ")));
            return m_block;
        }
        for (size_t i = 0; i < lines.size(); ++i)
            read(parameters[i].name.string(), lines[i]);
        return m_block;
    }

private:
    std::string_view toView() const { return {m_text.data(), static_cast<size_t>(m_text.size())}; }

    Range rangeOf(QByteArrayView part) const
    {
        const int begin = m_base + static_cast<int>(part.data() - m_text.data());
        return {begin, begin + static_cast<int>(part.size())};
    }

    Diagnostic& complain(QByteArrayView part, const QString& message)
    {
        return m_block.problems.emplace_back(Diagnostic{rangeOf(part), Severity::Error, codes::directive, message});
    }

    void read(const QString& name, QByteArrayView line)
    {
        const auto tree = Tree::ofExpression(QString::fromUtf8(line.endsWith(',') ? line.chopped(1) : line));
        const Node value = tree ? tree->expression() : Node();
        const Node dtype = value[Field::Function].text() == "MockTensor" ? argumentOf(value, 1, "dtype") : Node();
        const QString spelling = dtype.string().remove('"').remove('\'');
        if (!value || dtype.is(Kind::Integer)) {
            complain(line, tr("Write %1 as a number, or as MockTensor((128, 64), dtype=\"float16\")").arg(name));
        } else if (dtype.is(Kind::String) && !arrayDtypes().contains(spelling)) {
            const QString nearest = nearestSpelling(spelling, arrayDtypes());
            const QByteArrayView place = line.sliced(dtype.range().begin - 1, std::ssize(dtype.text()));
            complain(place, tr("Unknown dtype '%1'; the nearest is %2. There are: %3")
                                .arg(spelling, nearest, arrayDtypes().join(", ")))
                .fixes = {{tr("Change to %1").arg(nearest),
                           {rangeOf(place), '"' + nearest + '"'},
                           isSlip(spelling, arrayDtypes())}};
        } else {
            m_block.arguments.push_back({name, value.string(), Origin::Directive, rangeOf(line)});
        }
    }

    Node m_function;
    QByteArrayView m_text;
    int m_base;
    ArgumentBlock m_block;
};

} // namespace

const QStringList& arrayDtypes()
{
    static const QStringList names{"bool",     "uint8",    "uint16",        "uint32",     "uint64",  "int8",
                                   "int16",    "int32",    "int64",         "float16",    "float32", "float64",
                                   "bfloat16", "tfloat32", "float8_e4m3fn", "float8_e5m2"};
    return names;
}

std::optional<ArgumentBlock> readTypecheckBlock(const KernelDefinition& kernel)
{
    const Node docstring = kernel.nodes.back()[Field::Body].first().first();
    return docstring.is(Kind::String) ? BlockReader(kernel.nodes.back(), docstring).run() : std::nullopt;
}

} // namespace tilescope::cutile
