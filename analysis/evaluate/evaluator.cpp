#include "analysis/evaluate/evaluator.h"

#include <QScopedValueRollback>

namespace tilescope {
namespace {

constexpr qsizetype stepsAllowed = 200'000;
constexpr int deepestNesting = 300;

} // namespace

const Value* Call::find(int index, QStringView keyword) const
{
    if (index >= 0 && index < std::ssize(positional))
        return &positional[index];
    for (const auto& [name, value] : keywords) {
        if (name == keyword)
            return &value;
    }
    return nullptr;
}

Value Call::get(int index, QStringView keyword, const Value& fallback) const
{
    const Value* found = find(index, keyword);
    return found ? *found : isComplete ? fallback : Value();
}

QString Call::path() const
{
    return callee.as<Imported>() ? callee.as<Imported>()->path : QString();
}

Evaluator::Evaluator(Semantics& semantics, const QString& moduleName)
    : m_semantics(semantics), m_scopes(1), m_scope(&m_scopes.front())
{
    bind("__name__", moduleName);
    refuel();
}

void Evaluator::refuel()
{
    m_steps = stepsAllowed;
}

bool Evaluator::spend(qsizetype steps)
{
    m_steps = std::max<qsizetype>(m_steps - steps, 0);
    const bool mayGoOn = m_steps > 0 && m_depth < deepestNesting;
    m_hasGivenUp = m_hasGivenUp || !mayGoOn;
    return mayGoOn;
}

void Evaluator::run(Node statement)
{
    refuel();
    const bool hadGivenUp = std::exchange(m_hasGivenUp, false);
    const QScopedValueRollback region(m_region);
    execute(statement);
    if (m_hasGivenUp)
        doubt(statement);
    m_hasGivenUp = m_hasGivenUp || hadGivenUp;
}

void Evaluator::run(const Slice& slice)
{
    auto skipped = slice.skipped.begin();
    for (const TopLevel* statement : slice.statements) {
        for (; skipped != slice.skipped.end() && (*skipped)->range.begin < statement->range.begin; ++skipped)
            doubt((*skipped)->node);
        run(statement->node);
        // Neither what a function keeps between calls nor the module's name is followed here.
        if (undecorated(statement->node).is(Kind::Function) || statement->names->uses.contains("__name__"))
            forget(statement->names->binds & slice.stateful);
    }
    refuel();
    if (slice.state.isEmpty())
        forget(slice.changed);
    for (const auto& [place, code] : slice.state.asKeyValueRange()) {
        std::unique_ptr<Tree> tree = place.contains('(') ? nullptr : Tree::ofExpression(place);
        if (!tree)
            continue;
        const Node target = m_parsedCode.emplace_back(std::move(tree))->expression();
        const Value value = evaluate(code, {});
        if (target.is(Kind::Identifier) && !value.isUnknown())
            globals()->variables.insert(place, value);
        else if (!value.isUnknown() || slice.changed.contains(rootName(target).string()))
            assign(target, value);
    }
}

Value Evaluator::evaluate(Node expression)
{
    if (!expression || !spend())
        return {};
    const QScopedValueRollback depth(m_depth, m_depth + 1);
    const size_t outer = m_operands.size();
    Value value = compute(expression);
    // What cannot be worked out from a container may be that container, or something in it.
    const bool isLookUp = expression.is(Kind::Attribute) || expression.is(Kind::Subscript);
    for (size_t i = outer; value.isUnknown() && i < m_operands.size(); ++i) {
        const bool isMethod =
            expression.is(Kind::Attribute)
            && (!m_operands[i].record() || !m_operands[i].record()->find(expression[Field::Attribute].string()));
        isLookUp && !isMethod ? loseContentsOf(m_operands[i]) : lose(m_operands[i]);
    }
    m_operands.resize(std::min(outer, m_operands.size()));
    if (value.identity())
        m_operands.push_back(value);
    return value;
}

Value Evaluator::evaluate(const QString& code, const QHash<QString, QString>& fallbacks)
{
    std::unique_ptr<Tree> tree = Tree::ofExpression(code);
    if (!tree)
        return {};
    Scope& scope = m_scopes.emplace_back(Scope{globals(), m_region});
    for (auto fallback = fallbacks.begin(); fallback != fallbacks.end(); ++fallback) {
        if (!globals()->variables.contains(fallback.key()))
            scope.variables.insert(fallback.key(), Imported{fallback.value(), fallback.key()});
    }
    return evaluateIn(&scope, m_parsedCode.emplace_back(std::move(tree))->expression());
}

Value Evaluator::evaluateIn(Scope* scope, Node expression)
{
    const QScopedValueRollback inScope(m_scope, scope);
    return evaluate(expression);
}

const Value* Evaluator::lookUp(const QString& name) const
{
    for (const Scope* scope = m_scope; scope; scope = scope->parent) {
        if (const Scope* home = scope->declared.isEmpty() ? nullptr : scope->declared.value(name))
            scope = home;
        if (const auto found = scope->variables.constFind(name); found != scope->variables.cend())
            return &*found;
    }
    return nullptr;
}

void Evaluator::bind(const QString& name, const Value& value)
{
    if (Scope* home = m_scope->declared.value(name))
        bindIn(*home, name, value);
    else if ((m_scope->volatiles.contains(name) || m_scope->isExposed) && !value.isCode())
        bindIn(*m_scope, name, value);
    else
        m_scope->variables.insert(name, value);
}

void Evaluator::bindIn(Scope& scope, const QString& name, const Value& value)
{
    const bool isVolatile = (scope.volatiles.contains(name) || scope.isExposed) && !value.isCode();
    if (isCertain(scope.region) && !isVolatile) {
        scope.variables.insert(name, value);
        return;
    }
    ++m_changes;
    const Value merged = either(isVolatile ? Value() : scope.variables.value(name), value);
    scope.variables.insert(name, merged.isUnknown() ? Value::named(name) : merged);
}

Value Evaluator::makeSequence(std::vector<Value> items, bool isTuple)
{
    if (!spend(std::ssize(items)))
        return {};
    return &m_sequences.emplace_back(Sequence{std::move(items), isTuple, true, m_region});
}

Record* Evaluator::makeRecord(Record record)
{
    spend(std::ssize(record.entries));
    record.region = m_region;
    return &m_records.emplace_back(std::move(record));
}

Value Evaluator::makeTensor(Tensor tensor)
{
    return &m_tensors.emplace_back(std::move(tensor));
}

bool Evaluator::mayChange(const Value& container)
{
    if (const Record* record = container.record(); record && record->twin)
        escape(record->twin);
    const int region = container.record() ? container.record()->region : container.sequence()->region;
    m_changes += isCertain(region) ? 0 : 1;
    return isCertain(region) && !m_escaped.contains(container.identity());
}

void Evaluator::store(Record& record, const Value& key, const Value& value)
{
    if (m_escaped.contains(&record))
        return escape(value);
    const bool isFollowed = mayChange(&record);
    for (auto& [other, entry] : record.entries) {
        // A table's keys may be the members of an imported enumeration, which differ.
        if (!equal(other, key) && !(other.as<Imported>() && key.as<Imported>()))
            entry = either(entry, value);
    }
    const Value* previous = record.find(key);
    if (!previous && (!isFollowed || !equal(key, key)))
        record.isComplete = record.isComplete && record.form != Record::Form::Dict && !key.isUnknown();
    if (key.isUnknown())
        lose(value);
    record.set(key, isFollowed ? value : either(previous ? *previous : Value(), value));
}

std::optional<std::vector<Value>> Evaluator::iterate(const Value& iterable)
{
    if (const auto* items = iterable.items()) {
        iterable.sequence()->isComplete = iterable.sequence()->kind != Sequence::Kind::Iterator;
        return spend(std::ssize(*items)) ? std::optional(*items) : std::nullopt;
    }
    // An object's `__iter__`, or the generator behind an unknown value, runs now.
    if (iterable.record() && iterable.record()->form != Record::Form::Dict && !iterable.record()->isComplete)
        escape(iterable);
    const Record* record = iterable.record();
    if (!record || record->form != Record::Form::Dict || !record->isComplete)
        return std::nullopt;
    std::vector<Value> keys;
    for (const auto& entry : record->entries)
        keys.push_back(entry.first);
    return keys;
}

Value valueOfArgument(Evaluator& evaluator, const Argument& argument, const QHash<QString, QString>& aliases,
                      const std::vector<const Function*>& functions)
{
    for (const Function* function : functions) {
        const auto found = std::ranges::find(function->defaults, argument.name, &std::pair<QString, Value>::first);
        if (argument.origin == Origin::Default && found != function->defaults.end())
            return found->second;
    }
    return evaluator.evaluate(argument.code, aliases);
}

} // namespace tilescope
