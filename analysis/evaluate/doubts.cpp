// What the evaluator does about code that it does not follow: it gives up all that such code may have changed.

#include "analysis/evaluate/evaluator.h"
#include "analysis/syntax/touches.h"

#include <QScopedValueRollback>

namespace tilescope {
namespace {

std::vector<Value> contentsOf(const Value& value)
{
    std::vector<Value> contents = value.sequence() ? value.sequence()->items : std::vector<Value>();
    if (const Record* record = value.record())
        std::ranges::transform(record->entries, std::back_inserter(contents), &std::pair<Value, Value>::second);
    if (value.function() && value.function()->self)
        contents.push_back(*value.function()->self);
    std::erase_if(contents, [](const Value& part) { return !part.identity(); });
    return contents;
}

} // namespace

void Evaluator::escape(const Value& value)
{
    m_escaping.push_back(value);
    // A function's escape leads back here, and a long chain of those must not use up the stack.
    if (m_isEscaping)
        return;
    const QScopedValueRollback escaping(m_isEscaping, true);
    while (!m_escaping.empty()) {
        const Value next = m_escaping.back();
        m_escaping.pop_back();
        if (!next.identity() || m_escaped.contains(next.identity()))
            continue;
        m_escaped.insert(next.identity());
        ++m_changes;
        std::ranges::copy(contentsOf(next), std::back_inserter(m_escaping));
        if (Sequence* list = next.sequence()) {
            list->isComplete = list->isComplete && list->isTuple;
        } else if (const Function* function = next.function()) {
            spoil(function->node, function->closure);
        } else {
            escapeRecord(*next.record());
        }
    }
}

void Evaluator::escapeRecord(Record& record)
{
    record.isComplete = false;
    if (record.form != Record::Form::Class)
        record.code.clear();
    if (record.twin)
        m_escaping.emplace_back(record.twin);
    for (auto& [key, entry] : record.entries) {
        if (record.form != Record::Form::Class || !entry.function())
            entry = {};
    }
    for (const Record* type = record.base; type; type = type->base) {
        for (const auto& [key, member] : type->entries) {
            if (member.function())
                m_escaping.push_back(member);
        }
    }
}

void Evaluator::lose(const Value& value)
{
    if (value.identity() && !m_escaped.contains(value.identity()))
        m_lost.insert(value.identity(), value);
}

void Evaluator::loseContentsOf(const Value& value)
{
    for (const Value& part : contentsOf(value))
        lose(part);
}

void Evaluator::escapeLost()
{
    for (const Value& value : std::exchange(m_lost, {}))
        escape(value);
}

void Evaluator::makeVolatile(Scope& scope, const QString& name)
{
    scope.volatiles.insert(name);
    if (const auto found = scope.variables.find(name); found != scope.variables.end()) {
        lose(*found);
        *found = Value::named(name);
    }
}

void Evaluator::exposeVariables()
{
    for (Scope* scope = m_scope; scope && !scope->isExposed; scope = scope->parent) {
        scope->isExposed = true;
        for (const QString& name : scope->variables.keys()) {
            if (const Value value = scope->variables[name]; !value.isCode() && name != "__name__")
                makeVolatile(*scope, name);
        }
    }
}

void Evaluator::spoil(Node code, Scope* scope)
{
    const QScopedValueRollback inScope(m_scope, scope);
    const auto pathOf = [this](const QString& dotted) {
        const Value root = name(dotted.section('.', 0, 0));
        return root.as<Imported>() ? root.as<Imported>()->path + dotted.mid(dotted.section('.', 0, 0).size())
                                   : QString();
    };
    for (const Touch& touch : touchesOf(code, usedNames(code))) {
        const Value value = name(touch.name);
        const QString path =
            pathOf(touch.dotted.isEmpty() && touch.how < Touch::How::Exposes ? touch.name : touch.dotted);
        if (touch.how == Touch::How::Rebinds) {
            // It may be `global` or `nonlocal`.
            for (Scope* owner = scope; owner; owner = owner->parent) {
                if (owner->variables.contains(touch.name) || !owner->parent)
                    makeVolatile(*owner, touch.name);
            }
        } else if (touch.how >= Touch::How::Exposes) {
            if (value.function() || !isWellKnown(path))
                escape(value);
            else
                lose(value);
        } else if (value.as<Imported>()) {
            noteUseOf(path);
        } else if (value.isUnknown()) {
            escapeLost();
        } else {
            escape(value);
        }
    }
}

void Evaluator::doubt(Node code)
{
    spoil(code, m_scope);
    forget(boundNames(code));
}

void Evaluator::noteUseOf(const QString& path)
{
    if (reachesAllVariables(path))
        exposeVariables();
    else if (path.startsWith("sys.argv"))
        mayHaveArguments = true;
    else if (!isWellKnown(path) || path.startsWith("torch.set_default_"))
        m_mayHaveSetDtype = true;
}

void Evaluator::passToUnknown(const Call& call, bool isTrusted)
{
    const auto pass = [&](const Value& value) {
        const bool isCallable = value.function() || (value.record() && value.record()->type == u"functools.partial");
        // Even trusted code calls functions back, and uses iterators up.
        if (!isTrusted || isCallable || (value.sequence() && value.sequence()->kind == Sequence::Kind::Iterator))
            escape(value);
        if (value.isUnknown() && !isTrusted)
            escapeLost();
    };
    std::ranges::for_each(call.positional, pass);
    for (const auto& keyword : call.keywords)
        pass(keyword.second);
    if (!isTrusted && !call.isComplete)
        escapeLost();
}

void Evaluator::forget(const NameSet& names)
{
    for (const QString& name : names) {
        const Value* previous = lookUp(name);
        if (previous && !(previous->tensor() && previous->tensor()->isScalarVariable)) {
            lose(*previous);
            bind(name, Value::named(name));
        }
    }
}

Value Evaluator::either(const Value& first, const Value& second)
{
    if (isSame(first, second))
        return first;
    lose(first);
    lose(second);
    return {};
}

Value Evaluator::defaultDtype() const
{
    Value dtype = m_defaultDtype;
    if (const auto* imported = dtype.as<Imported>(); imported && m_mayHaveSetDtype)
        return Imported{imported->path, imported->code, true};
    return dtype;
}

void Evaluator::setDefaultDtype(const Value& dtype)
{
    m_defaultDtype = isCertain(0) ? dtype : either(m_defaultDtype, dtype);
}

} // namespace tilescope
