#include "analysis/evaluate/evaluator.h"
#include "analysis/evaluate/operators.h"
#include "analysis/syntax/touches.h"

#include <QScopedValueRollback>

namespace tilescope {
namespace {

constexpr qsizetype mostIterations = 256;
/// The statement, its assignment and the name.
constexpr int depthOfTopLevelTarget = 3;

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
    const size_t operands = m_operands.size();
    const Flow flow = executeStatement(node);
    m_operands.resize(std::min(operands, m_operands.size()));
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
        declare(node);
        break;
    case Kind::Delete:
        executeDelete(node);
        break;
    case Kind::Assert:
        if (!observer && node.first().text().find_first_of("(:") != std::string_view::npos)
            evaluate(node.first());
        break;
    case Kind::Raise:
        return Flow::Raise;
    case Kind::Break:
        return Flow::Break;
    case Kind::Continue:
        return Flow::Continue;
    default:
        if (!node.children().isEmpty()) {
            doubt(node);
            for (const Node inner : statementsIn(node)) {
                if (inner.is(Kind::Return))
                    m_result = Value();
                m_unsureReturns += inner.is(Kind::Return) ? 1 : 0;
                m_unsureJumps += inner.is(Kind::Break) || inner.is(Kind::Continue) ? 1 : 0;
                if (inner.is(Kind::Return) || inner.is(Kind::Break) || inner.is(Kind::Continue))
                    m_region = ++m_regions;
            }
        }
        break;
    }
    return Flow::Next;
}

void Evaluator::declare(Node statement)
{
    for (const Node name : atTopLevel() ? Node::List() : statement.children()) {
        Scope* home = statement.text().starts_with("global") ? globals() : m_scope->parent;
        while (home->parent && !home->variables.contains(name.string()))
            home = home->declared.value(name.string(), home->parent);
        m_scope->declared.insert(name.string(), home);
    }
}

void Evaluator::executeDelete(Node node)
{
    for (const Node target : node.first().is(Kind::Tuple) ? node.first().children() : node.children()) {
        if (target.is(Kind::Identifier)) {
            forget({target.string()});
        } else if (const Value object = evaluate(target.first()); object.identity()) {
            escape(object);
        } else {
            escapeLost();
        }
    }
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
        const Value manager = evaluate(subject);
        const auto body = [&] {
            return observed(subject, manager, true, [&](const Value& entered) {
                if (value.is(Kind::AsPattern))
                    assign(value[Field::Alias], entered);
                return enter(index + 1);
            });
        };
        // Any but a library's manager may swallow an exception. While a kernel is traced, the others are its frames.
        const Value root = name(rootName(subject).string());
        const QString path = root.as<Imported>() ? root.as<Imported>()->path : QString();
        if (isWellKnown(path) || (observer && !atTopLevel() && !manager.record() && !path.startsWith("contextlib")))
            return body();
        escape(manager);
        return executeGuarded(boundNames(node), body, {Node()});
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
    const int exits = m_unsureReturns + m_unsureJumps;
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

    if (firstFlow == Flow::Raise || secondFlow == Flow::Raise || firstFlow == secondFlow) {
        m_region = m_unsureReturns + m_unsureJumps == exits ? m_region : ++m_regions;
        return firstFlow == Flow::Raise ? secondFlow : firstFlow;
    }
    // What follows may not run.
    for (const Flow flow : {firstFlow, secondFlow}) {
        m_unsureReturns += flow == Flow::Return ? 1 : 0;
        m_unsureJumps += flow == Flow::Break || flow == Flow::Continue ? 1 : 0;
    }
    m_region = ++m_regions;
    return Flow::Next;
}

void Evaluator::executeUnknownLoop(Node node)
{
    const bool isOnDevice = observer && observer->isRunTimeLoop(node);
    const NameSet names = isOnDevice ? NameSet() : boundNames(node);
    const int changes = m_changes;
    const int returns = m_unsureReturns;
    const QScopedValueRollback jumps(m_unsureJumps);
    const Value earlier = lookUp(node[Field::Left].string()) ? *lookUp(node[Field::Left].string()) : Value();
    lose(earlier);
    forget(names);
    const Flow flow = inNewRegion([&] {
        if (!isOnDevice && node.is(Kind::While))
            evaluate(node[Field::Condition]);
        return observed(node, {}, true, [&](const Value& item) {
            assign(node[Field::Left], item);
            return executeBlock(node[Field::Body]);
        });
    });
    // One pass stands for all only if it has left nothing different for the next.
    if (!isOnDevice && m_changes != changes)
        spoil(node, m_scope);
    forget(names);
    m_unsureReturns += flow == Flow::Return ? 1 : 0;
    if (m_unsureReturns != returns && !isOnDevice) {
        m_result = m_changes == changes ? m_result : Value();
        m_region = ++m_regions;
    }
}

Evaluator::Flow Evaluator::executeUnsureElse(Node loop)
{
    const Node clause = loop.children().back();
    if (!clause.is(Kind::Else))
        return Flow::Next;
    return executeEither(
        boundNames(clause), [&] { return executeBlock(clause[Field::Body]); }, [] { return Flow::Next; });
}

Evaluator::Flow Evaluator::executeFor(Node node)
{
    const Value iterable = evaluate(node[Field::Right]);
    const auto items = observer && observer->isRunTimeLoop(node) ? std::nullopt : iterate(iterable);
    if (!items || std::ssize(*items) > mostIterations) {
        loseContentsOf(iterable);
        executeUnknownLoop(node);
        return executeUnsureElse(node);
    }
    const int region = m_region;
    const int returns = m_unsureReturns;
    const int jumps = m_unsureJumps;
    Flow flow = Flow::Next;
    bool hasListChanged = false;
    for (size_t i = 0; i < items->size() && !hasListChanged && (flow == Flow::Next || flow == Flow::Continue); ++i) {
        assign(node[Field::Left], (*items)[i]);
        flow = executeBlock(node[Field::Body]);
        const Sequence* list = iterable.sequence();
        hasListChanged = list && list->kind == Sequence::Kind::Plain && !list->isTuple
                         && (!list->isComplete || list->items.size() != items->size()
                             || (i + 1 < items->size() && !(*items)[i + 1].isUnknown()
                                 && !isSame(list->items[i + 1], (*items)[i + 1])));
    }
    const bool isSure = std::exchange(m_unsureJumps, jumps) == jumps && !hasListChanged;
    if (!isSure) {
        // The passes that we have made may not be those that Python makes.
        const auto isReturn = [](Node inner) { return inner.is(Kind::Return); };
        if (std::ranges::any_of(statementsIn(node), isReturn)) {
            m_result = Value();
            ++m_unsureReturns;
        }
        loseContentsOf(iterable);
        doubt(node);
    }
    m_region = m_unsureReturns == returns ? region : ++m_regions;
    if (!isSure)
        return executeUnsureElse(node);
    if (flow != Flow::Next && flow != Flow::Continue)
        return flow == Flow::Break ? Flow::Next : flow;
    return node.children().back().is(Kind::Else) ? executeBlock(node.children().back()[Field::Body]) : Flow::Next;
}

Evaluator::Flow Evaluator::executeWhile(Node node)
{
    const int region = m_region;
    const int regions = m_regions;
    const int returns = m_unsureReturns;
    const int jumps = m_unsureJumps;
    for (qsizetype i = 0; i < mostIterations && m_regions == regions; ++i) {
        const auto truth = evaluate(node[Field::Condition]).truth();
        if (!truth)
            break;
        if (!*truth)
            return node.children().back().is(Kind::Else) ? executeBlock(node.children().back()[Field::Body])
                                                         : Flow::Next;
        const Flow flow = executeBlock(node[Field::Body]);
        if (flow != Flow::Next && flow != Flow::Continue && m_unsureJumps == jumps)
            return flow == Flow::Break ? Flow::Next : flow;
    }
    m_unsureJumps = jumps;
    m_region = m_unsureReturns == returns ? region : m_region;
    executeUnknownLoop(node);
    return executeUnsureElse(node);
}

Evaluator::Flow Evaluator::executeGuarded(const NameSet& names, const std::function<Flow()>& body,
                                          const Node::List& handlers)
{
    // The body may stop anywhere, so a handler knows nothing of what the body assigns. An import gives its name a
    // meaning all the same.
    QHash<QString, Value> imports;
    const auto first = [&] {
        const Flow flow = body();
        for (const QString& name : names) {
            if (const Value* value = lookUp(name);
                value && value->as<Imported>() && isWellKnown(value->as<Imported>()->path))
                imports.insert(name, *value);
        }
        return flow;
    };
    const std::function<Flow(qsizetype)> handle = [&](qsizetype index) {
        const auto own = [&] { return handlers[index] ? executeBlock(handlers[index].children().back()) : Flow::Next; };
        if (index + 1 == handlers.size() || !spend())
            return own();
        const QScopedValueRollback depth(m_depth, m_depth + 1);
        return executeEither(names, own, [&] { return handle(index + 1); });
    };
    const Flow flow = executeEither(names, first, [&] {
        for (const QString& name : names) {
            forget({name});
            if (!m_scope->variables.contains(name) && !m_scope->declared.contains(name))
                bind(name, Value::named(name));
        }
        return handle(0);
    });
    for (const auto& [name, value] : imports.asKeyValueRange())
        bind(name, Imported{value.as<Imported>()->path, value.as<Imported>()->code, true});
    return flow;
}

Evaluator::Flow Evaluator::executeTry(Node node)
{
    Node::List handlers;
    Node otherwise;
    Node finally;
    for (const Node clause : node.children()) {
        if (clause.is(Kind::Else))
            otherwise = clause;
        else if (clause.is(Kind::Finally))
            finally = clause;
        else if (!clause.is(Kind::Block))
            handlers.push_back(clause);
    }
    const auto body = [&] {
        const Flow flow = executeBlock(node[Field::Body]);
        return flow == Flow::Next && otherwise ? executeBlock(otherwise.first()) : flow;
    };
    const Flow flow = handlers.isEmpty() ? body() : executeGuarded(boundNames(node), body, handlers);
    const Flow last = finally ? executeBlock(finally.first()) : Flow::Next;
    return last == Flow::Next ? flow : last;
}

Value Evaluator::executeAssignment(Node node)
{
    const Node target = node[Field::Left];
    if (node.is(Kind::AugmentedAssignment)) {
        const std::string_view op = node[Field::Operator].text();
        if (target.text().find('(') != std::string_view::npos && !observer) {
            doubt(node); // its calls must not be made twice
            escapeLost();
            return {};
        }
        const Value left = evaluate(target);
        const Value right = evaluate(node[Field::Right]);
        // A list or a dict changes in place, under all its names.
        Sequence* list = left.sequence() && !left.sequence()->isTuple ? left.sequence() : nullptr;
        if (const auto added = list && list->isComplete && op == "+=" ? iterate(right) : std::nullopt;
            added && mayChange(left)) {
            list->items.insert(list->items.end(), added->begin(), added->end());
        } else if (list || left.record()) {
            escape(left);
            escape(right);
            assign(target, {});
        } else {
            if (left.isUnknown() && !left.isRunTime() && !right.number())
                escapeLost();
            assign(target, binary(op.substr(0, op.size() - 1), left, right));
        }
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
        if (bound.sequence() && bound.sequence()->kind == Sequence::Kind::View) {
            loseContentsOf(bound);
            bound = Value();
        }
        // The code that made it may give something else later, so a global stands for itself.
        const bool isGlobal = atTopLevel() && m_depth <= depthOfTopLevelTarget && !bound.code().isEmpty();
        if (const auto* unknown = bound.as<Unknown>()) {
            Unknown renamed = unknown->renamed(name);
            if (isGlobal)
                std::tie(renamed.code, renamed.codePrecedence) = std::pair{name, Precedence::Atom};
            bound = renamed;
        } else if (const auto* imported = bound.as<Imported>(); imported && isGlobal && !isWellKnown(imported->path)) {
            bound = Imported{imported->path, name};
        }
        bind(name, bound);
        break;
    }
    case Kind::Tuple:
    case Kind::List: {
        if (target.is(Kind::Tuple) && parts.size() == 1 && target.text().find(',') == std::string_view::npos)
            return assign(parts.front(), value);
        const auto items = iterate(value);
        const bool hasRest = std::ranges::any_of(parts, [](Node part) { return part.is(Kind::Splat); });
        const QString code = hasRest || items    ? QString()
                             : value.isUnknown() ? value.code(Precedence::Atom)
                                                 : QString();
        const qsizetype surplus = items ? std::ssize(*items) - parts.size() : 0;
        const bool fits = items && (hasRest ? surplus >= -1 : surplus == 0);
        if (!fits)
            loseContentsOf(value);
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
    case Kind::Subscript:
        assignInside(target, value);
        break;
    default:
        break;
    }
}

void Evaluator::assignInside(Node target, const Value& value)
{
    const Node::List parts = target.children();
    const Value object = evaluate(parts.front());
    const bool isAttribute = target.is(Kind::Attribute);
    if (!isAttribute && observeSubscript(target, object, true))
        return;
    const Value key = isAttribute         ? Value(target[Field::Attribute].string())
                      : parts.size() == 2 ? evaluate(parts.back())
                                          : Value();
    Record* record = object.record();
    Sequence* list = object.sequence();
    const qint64 size = list ? std::ssize(list->items) : 0;
    const qint64 index = key.integer().value_or(size);
    if (record && isAttribute == (record->form != Record::Form::Dict) && !key.text().startsWith("\"__")) {
        store(*record, key, value);
        if (record->form == Record::Form::Object)
            record->code.clear();
    } else if (list && list->isComplete && !isAttribute && index >= -size && index < size) {
        Value& item = list->items[(index + size) % size];
        item = mayChange(object) ? value : either(item, value);
    } else if (object.tensor()) {
        if (isAttribute && key.text() == "\"data\"")
            object.tensor()->shape.reset();
    } else {
        if (object.function())
            object.function()->isWrapped = true;
        object.isUnknown() ? escapeLost() : escape(object);
        escape(value);
    }
}

void Evaluator::executeImport(Node node)
{
    for (const ImportedName& imported : importedNames(node)) {
        noteUseOf(imported.path);
        if (imported.name != "*") {
            bind(imported.name, Imported{imported.path, atTopLevel() ? imported.name : imported.path});
            continue;
        }
        m_starredModules.append(imported.path);
        // It may bind any name again.
        for (const QString& name : isWellKnown(imported.path) ? QStringList() : m_scope->variables.keys()) {
            if (const Value value = m_scope->variables[name]; !value.as<Imported>() && !name.startsWith('_')) {
                lose(value);
                if (value.function())
                    value.function()->isWrapped = true;
                else
                    bind(name, Unknown{name, name});
            }
        }
    }
}

} // namespace tilescope
