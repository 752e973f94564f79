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
    execute(statement);
}

Value Evaluator::evaluate(Node expression)
{
    if (!expression || !spend())
        return {};
    const QScopedValueRollback depth(m_depth, m_depth + 1);
    return compute(expression);
}

Value Evaluator::evaluate(const QString& code, const QHash<QString, QString>& fallbacks)
{
    std::unique_ptr<Tree> tree = Tree::ofExpression(code);
    if (!tree)
        return {};
    Scope& scope = m_scopes.emplace_back(Scope{globals()});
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
        if (const auto found = scope->variables.constFind(name); found != scope->variables.cend())
            return &*found;
    }
    return nullptr;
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

void Evaluator::store(Record& record, const Value& key, const Value& value) const
{
    const Value* previous = record.find(key);
    if (key.isUnknown()) {
        for (auto& entry : record.entries)
            entry.second = {};
    }
    record.set(key, isCertain(record.region) ? value : previous ? either(*previous, value) : Value());
}

std::optional<std::vector<Value>> Evaluator::iterate(const Value& iterable)
{
    if (const auto* items = iterable.items())
        return spend(std::ssize(*items)) ? std::optional(*items) : std::nullopt;
    const Record* record = iterable.record();
    if (!record || record->form != Record::Form::Dict || !record->isComplete)
        return std::nullopt;
    std::vector<Value> keys;
    for (const auto& entry : record->entries)
        keys.push_back(entry.first);
    return keys;
}

Value either(const Value& first, const Value& second)
{
    if (first.tensor() && second.tensor())
        return first.tensor() == second.tensor() || (!first.code().isEmpty() && first.code() == second.code())
                   ? first
                   : Value();
    return equal(first, second) == true ? first : Value();
}

} // namespace tilescope
