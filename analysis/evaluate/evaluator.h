#pragma once

#include "analysis/evaluate/observer.h"
#include "analysis/syntax/names.h"

#include <deque>
#include <functional>

namespace tilescope {

struct Scope {
    Scope* parent = nullptr;
    QHash<QString, Value> variables{};
};

struct Call {
    Node node;
    Value callee;
    std::vector<Value> positional{};
    std::vector<std::pair<QString, Value>> keywords{};
    /// False if a `*` or `**` argument could not be spread, so that an absent argument may still be given.
    bool isComplete = true;

    /// The argument at `index` or named `keyword`; pass a negative index for a keyword-only one.
    const Value* find(int index, QStringView keyword) const;
    Value get(int index, QStringView keyword, const Value& fallback = {}) const;
    /// The imported path of the callee, if it has one.
    QString path() const;
};

/// What a library's names mean. The evaluator knows Python itself and asks here for the rest.
class Semantics {
public:
    virtual ~Semantics() = default;

    /// Asked first for every call. `x[...]` on a function or on something imported counts as a call of it.
    virtual std::optional<Value> call(const Call& call) = 0;
    /// Asked first for `receiver.name(...)`, unless the receiver is imported.
    virtual std::optional<Value> callMethod(const Value& /*receiver*/, const QString& /*name*/, const Call& /*call*/)
    {
        return std::nullopt;
    }
    /// Asked first for an operator that has a tensor among its one or two operands.
    virtual std::optional<Value> operated(std::string_view /*op*/, const std::vector<Value>& /*operands*/)
    {
        return std::nullopt;
    }
    /// A `def` has run.
    virtual void defined(Function& /*function*/) {}
    /// Returns what `name` should hold, now that `value` is assigned to it.
    virtual Value assigned(Node /*name*/, const Value* /*previous*/, const Value& value) { return value; }
    /// A statement `name: annotation` has run.
    virtual void annotated(Node /*name*/, const Value& /*annotation*/) {}
};

/// Folds constants through Python code without running it. It always terminates and never fails:
/// whatever it cannot know, or has no steps left for, becomes an unknown value.
class Evaluator {
public:
    Evaluator(Semantics& semantics, const QString& moduleName);
    Q_DISABLE_COPY_MOVE(Evaluator)
    ~Evaluator() = default;

    /// Runs one top-level statement.
    void run(Node statement);
    Value evaluate(Node expression);
    /// Evaluates Python source among the globals. `fallbacks` says what some undefined names stand for.
    Value evaluate(const QString& code, const QHash<QString, QString>& fallbacks);
    Value evaluateIn(Scope* scope, Node expression);

    Value call(const Call& call);
    /// Pairs a call's arguments with parameters; those left to their defaults are absent.
    std::vector<std::pair<QString, Value>> matchArguments(const Function& function, const Call& call);
    /// Runs a function's body. A parameter that `arguments` lacks takes its default, or stays a name.
    Value invoke(const Function& function, const std::vector<std::pair<QString, Value>>& arguments,
                 bool useDefaults = true);
    Value attribute(const Value& object, const QString& name);
    /// The items that a loop over `iterable` would see, if they are known.
    std::optional<std::vector<Value>> iterate(const Value& iterable);

    const Value* lookUp(const QString& name) const;
    void bind(const QString& name, const Value& value) { m_scope->variables.insert(name, value); }
    Scope* globals() { return &m_scopes.front(); }
    const Scope* scope() const { return m_scope; }
    /// Null at the top level.
    const Function* running() const { return m_function; }
    bool isExhausted() const { return m_steps == 0; }
    /// Whether it has ever run out of steps or of depth.
    bool hasGivenUp() const { return m_hasGivenUp; }
    /// May be null.
    Observer* observer = nullptr;
    /// Gives the next piece of work its own allowance of steps.
    void refuel();
    /// While set, a huge `itertools.product` yields only its first rows: for those who want just the first result.
    bool wantsFirstOnly = false;

    /// One option of the script's command line, with a value that is not its default.
    struct Option {
        QString name;
        QString code;
    };
    /// The script is taken to be run with this option, and otherwise with its defaults.
    Option givenOption;
    /// The switches and choices that the script's parser has been seen to offer.
    std::vector<Option> offeredOptions;

    Value makeSequence(std::vector<Value> items, bool isTuple);
    Record* makeRecord(Record record);
    Value makeTensor(Tensor tensor);
    /// Whether changing a container now is sure to happen. It is not if we are in a branch or loop
    /// that may not run, unless the container was made in that same region.
    bool isCertain(int regionOfContainer) const { return regionOfContainer >= m_region; }
    void store(Record& record, const Value& key, const Value& value) const;

private:
    enum class Flow { Next, Return, Raise, Break, Continue };

    // statements.cpp
    Flow execute(Node node);
    Flow executeStatement(Node node);
    Flow executeWith(Node node);
    Flow executeBlock(Node block);
    Flow executeBranches(const Node::List& clauses, qsizetype index, std::optional<NameSet> bound = {});
    Flow executeEither(const NameSet& names, const std::function<Flow()>& first, const std::function<Flow()>& second);
    Flow executeFor(Node node);
    Flow executeWhile(Node node);
    Flow executeTry(Node node);
    void executeUnknownLoop(Node node);
    Value executeAssignment(Node node);
    void executeImport(Node node);
    void define(Node node);
    Value defineClass(Node node, const QStringList& decorators);
    void assign(Node target, const Value& value);
    void forget(const NameSet& names);
    /// Runs a block between the observer's `entering` and `leaving`.
    Flow observed(Node header, const Value& condition, bool truth, const std::function<Flow(const Value&)>& body);
    Flow inNewRegion(const std::function<Flow()>& body);

    // expressions.cpp
    Value compute(Node node);
    Value binary(std::string_view op, const Value& left, const Value& right);
    Value name(const QString& name) const;
    Value string(Node node);
    Value sequence(Node node);
    Value dictionary(Node node);
    Value subscript(Node node);
    std::optional<Value> observeSubscript(Node node, const Value& object, bool isStore);
    Value slice(const Value& object, Node node);
    Value logical(Node node);
    Value comparison(Node node);
    Value conditional(Node node);
    Value comprehension(Node node);
    bool comprehend(const Node::List& clauses, qsizetype index, const std::function<void()>& produce);

    // calls.cpp
    Value callExpression(Node node);
    Value instantiate(Record& type, const Call& call);

    bool spend(qsizetype steps = 1);
    bool atTopLevel() const { return m_scope == &m_scopes.front(); }

    Semantics& m_semantics;
    std::deque<Scope> m_scopes;
    std::deque<Sequence> m_sequences;
    std::deque<Record> m_records;
    std::deque<Function> m_functions;
    std::deque<Tensor> m_tensors;
    std::vector<std::unique_ptr<Tree>> m_parsedCode;
    QStringList m_starredModules;

    Scope* m_scope;
    const Function* m_function = nullptr;
    std::optional<Value> m_result; ///< What the running function has returned so far.
    qsizetype m_steps = 0;
    bool m_hasGivenUp = false;
    int m_depth = 0;
    int m_region = 0;
    int m_regions = 0;
};

/// The value itself if both are the same, else unknown.
Value either(const Value& first, const Value& second);

} // namespace tilescope
