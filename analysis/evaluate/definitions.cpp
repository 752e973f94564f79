#include "analysis/evaluate/evaluator.h"
#include "analysis/evaluate/libraries.h"
#include "analysis/syntax/touches.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

namespace tilescope {
namespace {

/// Whether that decorator leaves a function's arguments and result as they are.
bool isTransparent(const QString& path)
{
    return isWellKnown(path) && !path.contains("singledispatch") && !path.contains("patch");
}

bool hasOnlyKeywords(Node call, const QRegularExpression& allowed)
{
    return std::ranges::all_of(call[Field::Arguments].children(),
                               [&allowed](Node argument) { return argument[Field::Name].string().contains(allowed); });
}

/// Whether a dataclass takes that field as one more argument of its constructor.
bool isPlainField(Node field)
{
    static const QRegularExpression special("ClassVar|InitVar|KW_ONLY");
    static const QRegularExpression harmless("^(default|default_factory|repr|metadata|compare)$");
    const Node value = field[Field::Right];
    return !field[Field::Type].string().contains(special)
           && (!value[Field::Function].text().ends_with("field") || hasOnlyKeywords(value, harmless));
}

} // namespace

Function& Evaluator::makeFunction(Node node)
{
    Function function{node, m_scope};
    for (const ParameterNode& parameter : parametersOf(node)) {
        if (parameter.defaultValue)
            function.defaults.emplace_back(parameter.name.string(), evaluate(parameter.defaultValue));
    }
    return m_functions.emplace_back(std::move(function));
}

void Evaluator::define(Node node)
{
    const Node definition = undecorated(node);
    const QString name = definition[Field::Name].string();
    if (definition.is(Kind::Class)) {
        bind(name, defineClass(definition, decoratorsOf(node)));
        return;
    }
    Function& function = makeFunction(definition);
    function.code = atTopLevel() ? name : QString();
    for (const Node decorator : decoratorsOf(node)) {
        const Value callee = evaluate(decorator.is(Kind::Call) ? decorator[Field::Function] : decorator);
        function.decorators.append(callee.as<Imported>() ? callee.as<Imported>()->path : QString());
        if (!isTransparent(function.decorators.back())) {
            function.isWrapped = true;
            spoil(decorator, m_scope);
            escape(callee);
        }
    }
    if (function.isWrapped)
        spoil(definition, m_scope); // the decorator may call it
    bind(name, &function);
    m_semantics.defined(function);
}

Value Evaluator::defineClass(Node node, const Node::List& decorators)
{
    const QString name = node[Field::Name].string();
    const Node::List bases = node[Field::Superclasses].children();
    const Value base = evaluate(bases.value(0));
    const QString library = base.as<Imported>() ? base.as<Imported>()->path : QString();
    Record* type = makeRecord({Record::Form::Class, {}, name, atTopLevel() ? name : QString(), base.record()});

    // Only a class whose objects are plain bags of attributes is followed.
    static const QRegularExpression plainBase(R"(^(torch\.|abc\.ABC$|builtins\.object$|typing\.NamedTuple$|enum\.))");
    static const QRegularExpression plainOption("^(frozen|slots|repr|eq|order|unsafe_hash)$");
    bool isPlain =
        bases.isEmpty() || (bases.size() == 1 && (type->base ? type->base->isComplete : library.contains(plainBase)));
    bool hasFields = library == "typing.NamedTuple";
    for (const Node decorator : decorators) {
        const Value callee = evaluate(decorator.is(Kind::Call) ? decorator[Field::Function] : decorator);
        const bool isDataclass = callee.as<Imported>() && callee.as<Imported>()->path == "dataclasses.dataclass";
        hasFields = hasFields || isDataclass;
        isPlain = isPlain && isDataclass && hasOnlyKeywords(decorator, plainOption);
        escape(callee);
    }

    const Value inherited = type->base ? attribute(type->base, "__fields__") : Value();
    std::vector<Value> fields = inherited.items() ? *inherited.items() : std::vector<Value>();
    Scope* outer = m_scope;
    const QScopedValueRollback inClass(m_scope, &m_scopes.emplace_back(Scope{outer, m_region}));
    for (const Node statement : node[Field::Body].children()) {
        execute(statement);
        const Node field = statement.first();
        if (!field.is(Kind::Assignment) || !field[Field::Type] || !hasFields)
            continue;
        const Value label = field[Field::Left].string();
        isPlain = isPlain && isPlainField(field);
        if (std::ranges::none_of(fields, [&label](const Value& other) { return isSame(other, label); }))
            fields.push_back(label);
    }

    // An enumeration's members are objects of their own, not the numbers assigned to them.
    const bool isEnum = library.startsWith("enum.");
    static const QRegularExpression usualHook("^__(init|post_init|call|repr|str|slots|doc|enter|exit)__$");
    for (auto member = m_scope->variables.begin(); member != m_scope->variables.end(); ++member) {
        Function* method = member->function();
        if (method && method->closure == m_scope)
            method->closure = outer;
        const QString path = name + '.' + member.key();
        type->set(member.key(), isEnum ? Unknown{path, type->code.isEmpty() ? QString() : path} : *member);
        const bool isHook = member.key().startsWith("__") && member.key().endsWith("__");
        const bool isDescriptor =
            (method && method->decorators.contains(QString())) || (member->record() && !member->record()->isComplete);
        isPlain = isPlain && !isDescriptor && (!isHook || member.key().contains(usualHook))
                  && (member.key() != "__init__" || (!hasFields && !inherited.items()));
    }
    if (hasFields && isPlain)
        type->set(QStringLiteral("__fields__"), makeSequence(std::move(fields), true));
    if (!isPlain) {
        escape(type);
        escape(type->base ? Value(type->base) : Value());
    }
    inheritFromLibrary(*this, *type, library);
    return type;
}

} // namespace tilescope
