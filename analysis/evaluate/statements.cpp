#include "analysis/evaluate/evaluator.h"
#include "analysis/evaluate/libraries.h"
#include "analysis/evaluate/operators.h"
#include "analysis/syntax/logical_lines.h"

#include <QScopedValueRollback>

namespace tilescope {
namespace {

constexpr qsizetype mostIterations = 256;

} // namespace

Evaluator::Flow Evaluator::execute(Node node)
{
    if (!spend()) {
        // Skipping an assignment must not leave the old value standing as if it were current.
        forget(boundNames(node));
        m_result = Value();
        return Flow::Return;
    }
    const QScopedValueRollback depth(m_depth, m_depth + 1);
    if (observer)
        observer->beginning(node);
    const Flow flow = executeStatement(node);
    if (observer)
        observer->completed(node);
    return flow;
}

Evaluator::Flow Evaluator::executeStatement(Node node)
{
    switch (node.kind()) {
    case Kind::Block:
        return executeBlock(node);
    case Kind::ExpressionStatement:
        for (const Node expression : node.children())
            executeAssignment(expression);
        break;
    case Kind::Function:
    case Kind::Class:
    case Kind::Decorated:
        define(node);
        break;
    case Kind::Import:
    case Kind::ImportFrom:
        executeImport(node);
        break;
    case Kind::If: {
        Node::List clauses{node};
        for (const Node child : node.children()) {
            if (child.is(Kind::Elif) || child.is(Kind::Else))
                clauses.push_back(child);
        }
        return executeBranches(clauses, 0);
    }
    case Kind::For:
        return executeFor(node);
    case Kind::While:
        return executeWhile(node);
    case Kind::Try:
        return executeTry(node);
    case Kind::With:
        return executeWith(node);
    case Kind::Return: {
        const Value value = node.first() ? evaluate(node.first()) : Value(None());
        m_result = m_result ? either(*m_result, value) : value;
        return Flow::Return;
    }
    case Kind::Global:
        // Later assignments stay local here, so the outer variable is no longer known.
        for (const Node name : node.children()) {
            if (const Value* outer = lookUp(name.string()); outer && !atTopLevel()) {
                const Value current = std::exchange(*const_cast<Value*>(outer), Value::named(name.string()));
                bind(name.string(), current);
            }
        }
        break;
    case Kind::Raise:
        return Flow::Raise;
    case Kind::Break:
        return Flow::Break;
    case Kind::Continue:
        return Flow::Continue;
    default:
        if (firstWord(node.text()) == "match") {
            walk(node, [this](Node inner) {
                if (inner.is(Kind::ExpressionStatement))
                    forget(boundNames(inner));
                return !inner.is(Kind::ExpressionStatement);
            });
        }
        break;
    }
    return Flow::Next;
}

Evaluator::Flow Evaluator::observed(Node header, const Value& condition, bool truth,
                                    const std::function<Flow(const Value&)>& body)
{
    const Flow flow = body(observer ? observer->entering(header, condition, truth) : Value());
    if (observer)
        observer->leaving();
    return flow;
}

Evaluator::Flow Evaluator::executeWith(Node node)
{
    const Node::List items = node.first().children();
    const std::function<Flow(qsizetype)> enter = [&](qsizetype index) {
        if (index == items.size() || !spend())
            return executeBlock(node[Field::Body]);
        const QScopedValueRollback depth(m_depth, m_depth + 1);
        const Node value = items[index][Field::Value];
        const Node subject = value.is(Kind::AsPattern) ? value.first() : value;
        return observed(subject, evaluate(subject), true, [&](const Value& entered) {
            if (value.is(Kind::AsPattern))
                assign(value[Field::Alias], entered);
            return enter(index + 1);
        });
    };
    return enter(0);
}

Evaluator::Flow Evaluator::executeBlock(Node block)
{
    for (const Node statement : block.children()) {
        if (const Flow flow = execute(statement); flow != Flow::Next)
            return flow;
    }
    return Flow::Next;
}

Evaluator::Flow Evaluator::inNewRegion(const std::function<Flow()>& body)
{
    const QScopedValueRollback region(m_region, ++m_regions);
    return body();
}

Evaluator::Flow Evaluator::executeBranches(const Node::List& clauses, qsizetype index, std::optional<NameSet> bound)
{
    if (index == clauses.size() || !spend())
        return Flow::Next;
    const Node clause = clauses[index];
    if (clause.is(Kind::Else))
        return executeBlock(clause[Field::Body]);

    const QScopedValueRollback depth(m_depth, m_depth + 1);
    const auto taken = [&](const Value&) { return executeBlock(clause[Field::Consequence]); };
    const auto skipped = [&](const Value&) { return executeBranches(clauses, index + 1, bound); };
    const Value condition = evaluate(clause[Field::Condition]);
    if (const auto truth = condition.truth())
        return *truth ? taken({}) : skipped({});
    if (!bound)
        bound = boundNames(clauses.front());
    return executeEither(
        *bound, [&] { return observed(clause, condition, true, taken); },
        [&] { return observed(clause, condition, false, skipped); });
}

Evaluator::Flow Evaluator::executeEither(const NameSet& names, const std::function<Flow()>& first,
                                         const std::function<Flow()>& second)
{
    using Values = QHash<QString, Value>;
    const auto take = [&] {
        Values values;
        for (const QString& name : names) {
            if (m_scope->variables.contains(name))
                values.insert(name, m_scope->variables.take(name));
        }
        return values;
    };
    const auto attempt = [&](const Values& start, const std::function<Flow()>& branch) {
        m_scope->variables.insert(start);
        const Flow flow = inNewRegion(branch);
        return std::pair{flow, take()};
    };
    const Values before = take();
    const auto [firstFlow, firstValues] = attempt(before, first);
    const auto [secondFlow, secondValues] = attempt(before, second);

    const auto leaves = [](Flow flow) { return flow == Flow::Return || flow == Flow::Raise; };
    if (!leaves(secondFlow))
        m_scope->variables.insert(secondValues);
    for (auto entry = firstValues.begin(); !leaves(firstFlow) && entry != firstValues.end(); ++entry) {
        const Value* other = leaves(secondFlow) || !secondValues.contains(entry.key()) ? nullptr : lookUp(entry.key());
        const Value merged = other ? either(entry.value(), *other) : entry.value();
        bind(entry.key(),
             other && merged.isUnknown() ? Unknown{entry.key(), atTopLevel() ? entry.key() : QString()} : merged);
    }

    if (leaves(firstFlow) && leaves(secondFlow))
        return firstFlow == Flow::Raise ? secondFlow : firstFlow;
    return firstFlow == secondFlow ? firstFlow : Flow::Next;
}

void Evaluator::forget(const NameSet& names)
{
    for (const QString& name : names) {
        const Value* previous = lookUp(name);
        if (previous && !(previous->tensor() && previous->tensor()->isScalarVariable))
            bind(name, Value::named(name));
    }
}

void Evaluator::executeUnknownLoop(Node node)
{
    const NameSet names = observer && observer->isRunTimeLoop(node) ? NameSet() : boundNames(node[Field::Body]);
    forget(names);
    inNewRegion([&] {
        return observed(node, {}, true, [&](const Value& item) {
            assign(node[Field::Left], item);
            return executeBlock(node[Field::Body]);
        });
    });
    forget(names);
}

Evaluator::Flow Evaluator::executeFor(Node node)
{
    const Value iterable = evaluate(node[Field::Right]);
    const auto items = observer && observer->isRunTimeLoop(node) ? std::nullopt : iterate(iterable);
    // A `break` under an unknown condition would leave the number of iterations unknown.
    const bool mayBreak = std::ranges::any_of(
        statementsIn(node), [](Node inner) { return inner.is(Kind::Break) || inner.is(Kind::Continue); });
    if (!items || std::ssize(*items) > mostIterations) {
        executeUnknownLoop(node);
        return Flow::Next;
    }
    const int regions = m_regions;
    for (const Value& item : *items) {
        assign(node[Field::Left], item);
        const Flow flow = executeBlock(node[Field::Body]);
        if (flow == Flow::Return || flow == Flow::Raise)
            return flow;
        if (flow == Flow::Break)
            break;
    }
    if (mayBreak && m_regions != regions)
        forget(boundNames(node));
    return Flow::Next;
}

Evaluator::Flow Evaluator::executeWhile(Node node)
{
    const int regions = m_regions;
    for (qsizetype i = 0; i < mostIterations && m_regions == regions; ++i) {
        const auto truth = evaluate(node[Field::Condition]).truth();
        if (!truth)
            break;
        const Flow flow = *truth ? executeBlock(node[Field::Body]) : Flow::Break;
        if (flow != Flow::Next && flow != Flow::Continue)
            return flow == Flow::Break ? Flow::Next : flow;
    }
    executeUnknownLoop(node);
    return Flow::Next;
}

Evaluator::Flow Evaluator::executeTry(Node node)
{
    Flow flow = executeBlock(node[Field::Body]);
    for (const Node clause : node.children()) {
        if (clause.is(Kind::Except)) {
            // A name that a handler sets again depends on whether the body fails; an import is taken to succeed.
            for (const QString& name : boundNames(clause)) {
                if (const Value* value = lookUp(name); !value || !value->as<Imported>())
                    bind(name, Unknown{name, atTopLevel() ? name : QString()});
            }
            flow = flow == Flow::Raise ? Flow::Next : flow;
        } else if (clause.is(Kind::Finally) || (clause.is(Kind::Else) && flow == Flow::Next)) {
            const Flow inner = executeBlock(clause.first());
            flow = inner == Flow::Next ? flow : inner;
        }
    }
    return flow;
}

Value Evaluator::executeAssignment(Node node)
{
    const Node target = node[Field::Left];
    if (node.is(Kind::AugmentedAssignment)) {
        const std::string_view op = node[Field::Operator].text();
        const Value left = evaluate(target);
        assign(target, binary(op.substr(0, op.size() - 1), left, evaluate(node[Field::Right])));
        return {};
    }
    if (!node.is(Kind::Assignment) || !spend())
        return evaluate(node);
    if (!node[Field::Right]) {
        m_semantics.annotated(target, evaluate(node[Field::Type]));
        return {};
    }
    const QScopedValueRollback depth(m_depth, m_depth + 1);
    Value value = executeAssignment(node[Field::Right]);
    assign(target, value);
    return value;
}

void Evaluator::assign(Node target, const Value& value)
{
    if (!target || !spend())
        return;
    const QScopedValueRollback depth(m_depth, m_depth + 1);
    const Node::List parts = target.is(Kind::Identifier) ? Node::List() : target.children();
    switch (target.kind()) {
    case Kind::AsTarget:
    case Kind::Parenthesized:
    case Kind::Splat:
        if (!parts.isEmpty()) {
            assign(parts.front(), value);
            break;
        }
        [[fallthrough]];
    case Kind::Identifier: {
        const QString name = target.string();
        Value bound = m_semantics.assigned(target, lookUp(name), value);
        if (const auto* unknown = bound.as<Unknown>())
            bound = unknown->renamed(name);
        bind(name, bound);
        break;
    }
    case Kind::Tuple:
    case Kind::List: {
        const auto items = iterate(value);
        const bool hasRest = std::ranges::any_of(parts, [](Node part) { return part.is(Kind::Splat); });
        const QString code = hasRest || items    ? QString()
                             : value.isUnknown() ? value.code(Precedence::Atom)
                                                 : QString();
        const qsizetype surplus = items ? std::ssize(*items) - parts.size() : 0;
        const bool fits = items && (hasRest ? surplus >= -1 : surplus == 0);
        for (qsizetype i = 0, next = 0; i < parts.size(); ++i) {
            if (!fits) {
                assign(parts[i],
                       Unknown{"?",
                               code.isEmpty() ? code : QStringLiteral("tuple(%1)[%2]").arg(code, QString::number(i))});
            } else if (parts[i].is(Kind::Splat)) {
                assign(parts[i], makeSequence({items->begin() + next, items->begin() + next + surplus + 1}, false));
                next += surplus + 1;
            } else {
                assign(parts[i], (*items)[next++]);
            }
        }
        break;
    }
    case Kind::Attribute:
        if (Record* record = evaluate(parts.front()).record()) {
            store(*record, target[Field::Attribute].string(), value);
            record->code.clear();
        }
        break;
    case Kind::Subscript: {
        const Value object = evaluate(parts.front());
        if (observeSubscript(target, object, true))
            break;
        const Value key = parts.size() == 2 ? evaluate(parts.back()) : Value();
        if (Record* record = object.record()) {
            store(*record, key, value);
        } else if (Sequence* list = object.sequence()) {
            const qint64 index = key.integer().value_or(-1);
            if (index >= 0 && index < std::ssize(list->items))
                list->items[index] = isCertain(list->region) ? value : Value();
            else
                list->isComplete = false;
        }
        break;
    }
    default:
        break;
    }
}

void Evaluator::executeImport(Node node)
{
    for (const ImportedName& imported : importedNames(node)) {
        if (imported.name == "*")
            m_starredModules.append(imported.path);
        else
            bind(imported.name, Imported{imported.path, atTopLevel() ? imported.name : imported.path});
    }
}

void Evaluator::define(Node node)
{
    const Node definition = undecorated(node);
    const QString name = definition[Field::Name].string();
    QStringList decorators;
    for (const Node decorator : decoratorsOf(node)) {
        const Value callee = evaluate(decorator.is(Kind::Call) ? decorator[Field::Function] : decorator);
        decorators.append(callee.as<Imported>() ? callee.as<Imported>()->path : QString());
    }
    if (definition.is(Kind::Class)) {
        bind(name, defineClass(definition, decorators));
        return;
    }
    Function& function =
        m_functions.emplace_back(Function{definition, m_scope, decorators, atTopLevel() ? name : QString()});
    bind(name, &function);
    m_semantics.defined(function);
}

Value Evaluator::defineClass(Node node, const QStringList& decorators)
{
    const QString name = node[Field::Name].string();
    const Value base = evaluate(node[Field::Superclasses].first());
    Record* type = makeRecord({Record::Form::Class, {}, name, atTopLevel() ? name : QString(), base.record()});
    const bool isNamedTuple = base.as<Imported>() && base.as<Imported>()->path == "typing.NamedTuple";
    const Value* inherited = type->base ? type->base->find(QStringLiteral("__fields__")) : nullptr;
    std::vector<Value> fields = inherited && inherited->items() ? *inherited->items() : std::vector<Value>();

    Scope* outer = m_scope;
    const QScopedValueRollback inClass(m_scope, &m_scopes.emplace_back(Scope{outer}));
    for (const Node statement : node[Field::Body].children()) {
        execute(statement);
        if (const Node field = statement.first(); field.is(Kind::Assignment) && field[Field::Type])
            fields.emplace_back(field[Field::Left].string());
    }
    // An enumeration's members are objects of their own, not the numbers assigned to them.
    const bool isEnum = base.as<Imported>() && base.as<Imported>()->path.startsWith("enum.");
    for (auto member = m_scope->variables.begin(); member != m_scope->variables.end(); ++member) {
        if (Function* method = member->function(); method && method->closure == m_scope)
            method->closure = outer;
        const QString path = name + '.' + member.key();
        type->set(member.key(), isEnum ? Unknown{path, type->code.isEmpty() ? QString() : path} : *member);
    }
    if (base.as<Imported>())
        inheritFromLibrary(*this, *type, base.as<Imported>()->path);
    if (isNamedTuple || decorators.contains("dataclasses.dataclass"))
        type->set(QStringLiteral("__fields__"), makeSequence(std::move(fields), true));
    return type;
}

} // namespace tilescope
