#include "analysis/evaluate/builtins.h"
#include "analysis/evaluate/evaluator.h"
#include "analysis/evaluate/libraries.h"
#include "analysis/syntax/touches.h"

#include <QScopedValueRollback>

namespace tilescope {

Value Evaluator::callExpression(Node node)
{
    const Node callee = node[Field::Function];
    const bool isMethod = callee.is(Kind::Attribute);
    const Value receiver = isMethod ? evaluate(callee[Field::Object]) : Value();
    const QString method = callee[Field::Attribute].string();
    Call invocation{node, isMethod ? attribute(receiver, method) : evaluate(callee)};

    const Node arguments = node[Field::Arguments];
    for (const Node argument : arguments.is(Kind::Comprehension) ? Node::List{arguments} : arguments.children()) {
        if (argument.is(Kind::KeywordArgument)) {
            invocation.keywords.emplace_back(argument[Field::Name].string(), evaluate(argument[Field::Value]));
        } else if (argument.is(Kind::DoubleSplat)) {
            const Value spread = evaluate(argument.first());
            const Record* record = spread.record();
            invocation.isComplete = invocation.isComplete && record && record->isComplete;
            for (const auto& [key, value] : record ? record->entries : Record().entries) {
                if (key.as<QString>())
                    invocation.keywords.emplace_back(*key.as<QString>(), value);
            }
        } else if (argument.is(Kind::Splat)) {
            const auto items = iterate(evaluate(argument.first()));
            invocation.isComplete = invocation.isComplete && items;
            if (invocation.isComplete)
                invocation.positional.insert(invocation.positional.end(), items->begin(), items->end());
        } else if (Value value = evaluate(argument); invocation.isComplete) {
            invocation.positional.push_back(std::move(value));
        }
    }

    if (isMethod && !receiver.as<Imported>()) {
        if (auto result = m_semantics.callMethod(receiver, method, invocation))
            return *result;
        if (auto result = callBuiltinMethod(*this, receiver, method, invocation))
            return *result;
        if (auto result = callLibraryMethod(*this, receiver, method, invocation))
            return *result;
        if (invocation.callee.isUnknown()) {
            const std::optional<Value> result = m_semantics.call(invocation);
            return result ? *result : callUnknown(invocation, receiver);
        }
    }
    return call(invocation);
}

Value Evaluator::callUnknown(const Call& call, const Value& receiver)
{
    const QString path = call.path();
    const bool isMethodOfConstant = receiver.tensor() || receiver.number() || receiver.as<QString>();
    const bool isTrusted = isWellKnown(path) || isMethodOfConstant;
    const QString name = path.isEmpty() ? call.callee.text(Precedence::Atom) : path.section('.', -1);
    Value result = unknownCall(name, call.isComplete ? call.callee.code(Precedence::Atom) : QString(), call.positional,
                               call.keywords);
    if (path == "builtins.super") {
        // A library's methods leave the user's attributes alone.
        const Record* self = m_function && m_function->self ? m_function->self->record() : nullptr;
        const Record* type = self && self->form == Record::Form::Object ? self->base : self;
        if (!type || !type->base)
            return Imported{"builtins.object", {}};
        escape(*m_function->self);
        return {};
    }
    if (path == "builtins.vars" && call.positional.empty())
        exposeVariables();
    if (!path.isEmpty()) {
        noteUseOf(path);
    } else if (!isTrusted) {
        escape(receiver);
        escape(call.callee);
        escapeLost();
    }
    passToUnknown(call, isTrusted);
    return result;
}

Value Evaluator::call(const Call& call)
{
    const Function* function = call.callee.function();
    const QScopedValueRollback wrappers(m_wrappers, m_wrappers + (function && function->isWrapped ? 1 : 0));
    if (auto result = m_semantics.call(call))
        return *result;
    if (Record* type = call.callee.record(); type && type->form == Record::Form::Class)
        return instantiate(*type, call);
    if (!function) {
        if (auto builtin = callBuiltin(*this, call))
            return *builtin;
        const std::optional<Value> value = callLibrary(*this, call);
        return value ? *value : callUnknown(call);
    }

    // A cache gives an earlier result again.
    const bool isCached = !function->decorators.filter("cache").isEmpty();
    const bool isUnsure = function->isWrapped || (isCached && m_cached.contains(function));
    if (isCached)
        m_cached.insert(function);
    const size_t tensors = m_tensors.size();
    const QScopedValueRollback region(m_region, isUnsure ? ++m_regions : m_region);
    Value result = invoke(*function, matchArguments(*function, call), call.isComplete);
    if (function->isWrapped) {
        passToUnknown(call, false);
        spoil(function->node, function->closure);
    }
    if (!call.isComplete)
        escapeLost();
    if (isUnsure)
        result = either(result, {});
    // A function that makes tensors is the script's real work, which an ordinary compile does not run.
    if (m_tensors.size() != tensors || !result.isUnknown() || !result.code().isEmpty())
        return result;
    return unknownCall(call.callee.text(Precedence::Atom),
                       call.isComplete ? call.callee.code(Precedence::Atom) : QString(), call.positional,
                       call.keywords);
}

std::vector<std::pair<QString, Value>> Evaluator::matchArguments(const Function& function, const Call& call)
{
    using Form = ParameterNode::Form;
    std::vector<Value> positional = call.positional;
    if (function.self)
        positional.insert(positional.begin(), *function.self);
    auto next = positional.begin();

    std::vector<std::pair<QString, Value>> matched;
    std::vector<std::pair<QString, Value>> keywords = call.keywords;
    for (const ParameterNode& parameter : parametersOf(function.node)) {
        const QString name = parameter.name.string();
        if (parameter.form == Form::Rest) {
            matched.emplace_back(name, call.isComplete ? makeSequence({next, positional.end()}, true) : Value());
        } else if (parameter.form == Form::Keywords) {
            Record* rest = makeRecord({});
            for (const auto& [keyword, value] : std::exchange(keywords, {}))
                rest->set(keyword, value);
            rest->isComplete = call.isComplete;
            matched.emplace_back(name, rest);
        } else if (parameter.form == Form::Plain && next != positional.end()) {
            matched.emplace_back(name, *next++);
        } else if (const auto found = std::ranges::find(keywords, name, &std::pair<QString, Value>::first);
                   found != keywords.end()) {
            matched.push_back(*found);
            keywords.erase(found);
        }
    }
    matched.insert(matched.end(), keywords.begin(), keywords.end());
    return matched;
}

Value Evaluator::invoke(const Function& function, const std::vector<std::pair<QString, Value>>& arguments,
                        bool useDefaults)
{
    constexpr int depthOfACall = 5;
    if (!spend(depthOfACall))
        return {};
    const QScopedValueRollback depth(m_depth, m_depth + depthOfACall);

    Scope& scope = m_scopes.emplace_back(Scope{function.closure, m_region});
    for (const ParameterNode& parameter : parametersOf(function.node)) {
        const QString name = parameter.name.string();
        const auto given = std::ranges::find(arguments, name, &std::pair<QString, Value>::first);
        const auto usual = std::ranges::find(function.defaults, name, &std::pair<QString, Value>::first);
        Value value = given != arguments.end()           ? given->second
                      : usual == function.defaults.end() ? Value()
                      : useDefaults                      ? usual->second
                                                         : either(usual->second, {});
        if (const auto* unknown = value.as<Unknown>(); unknown && unknown->text.contains('?'))
            value = unknown->renamed(name);
        scope.variables.insert(name, value);
    }

    const QScopedValueRollback inScope(m_scope, &scope);
    const QScopedValueRollback running(m_function, &function);
    const QScopedValueRollback result(m_result, {});
    const QScopedValueRollback region(m_region);
    const QScopedValueRollback returns(m_unsureReturns);
    const QScopedValueRollback jumps(m_unsureJumps);
    const Node body = function.node[Field::Body];
    if (function.node.is(Kind::Lambda))
        return evaluate(body);
    // A generator's body runs later, and perhaps only in part.
    bool isLazy = function.node.text().starts_with("async");
    if (body.text().find("yield") != std::string_view::npos) {
        walk(body, [&isLazy](Node node) {
            isLazy = isLazy || node.is(Kind::Yield);
            return !node.is(Kind::Function);
        });
    }
    if (isLazy) {
        m_region = ++m_regions;
        for (const Value& argument : std::as_const(scope.variables))
            escape(argument);
        spoil(function.node, function.closure);
    }
    const QScopedValueRollback wrappers(m_wrappers, m_wrappers + (isLazy ? 1 : 0));
    if (executeBlock(body) == Flow::Next)
        m_result = m_result ? either(*m_result, None()) : Value(None());
    return isLazy ? Value() : m_result.value_or(Value());
}

Value Evaluator::instantiate(Record& type, const Call& call)
{
    const QString code =
        call.isComplete ? unknownCall({}, type.code, call.positional, call.keywords).code() : QString();
    Record* object = makeRecord({Record::Form::Object, {}, type.type, {}, &type});
    if (!type.isComplete) {
        escape(object);
        passToUnknown(call, false);
    }
    const Value fields = attribute(&type, "__fields__");
    for (int i = 0; fields.items() && i < std::ssize(*fields.items()); ++i) {
        const QString name = *(*fields.items())[i].as<QString>();
        // Only a `default_factory` can give a list or a dict, and it makes one for each object.
        Value usual = attribute(&type, name);
        if (usual.record() || (usual.sequence() && !usual.sequence()->isTuple))
            usual = usual.items() && usual.isSure() ? evaluate(usual.code(), {}) : Value();
        store(*object, name, call.get(i, name, usual));
    }
    Call initialise = fields.items() ? Call{call.node, {}} : call;
    initialise.callee = attribute(object, fields.items() ? "__post_init__" : "__init__");
    if (initialise.callee.function())
        this->call(initialise);
    object->code = code;
    return object;
}

} // namespace tilescope
