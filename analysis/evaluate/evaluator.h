#pragma once

#include "analysis/evaluate/observer.h"
#include "analysis/model/argument.h"
#include "analysis/syntax/slice.h"

#include <deque>
#include <functional>

namespace tilescope {

struct Scope {
    Scope* parent = nullptr;
    int region = 0; ///< See Evaluator::isCertain.
    bool isComprehension = false;
    QHash<QString, Value> variables{};
    QHash<QString, Scope*> declared{}; ///< Where the names of `global` and `nonlocal` statements live.
    NameSet volatiles{};               ///< Code that is not followed may assign to these at any time.
    bool isExposed = false;            ///< Or to all of them.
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
/// whatever it cannot prove, or has no steps left for, becomes an unknown value.
class Evaluator {
public:
    Evaluator(Semantics& semantics, const QString& moduleName);
    Q_DISABLE_COPY_MOVE(Evaluator)
    ~Evaluator() = default;

    /// Runs one top-level statement.
    void run(Node statement);
    /// Leaves the globals as a compile finds them.
    void run(const Slice& slice);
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
    void bind(const QString& name, const Value& value);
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
    void store(Record& record, const Value& key, const Value& value);
    /// Says that a container is about to change. False if we cannot follow that, and it must become unknown.
    bool mayChange(const Value& container);

    // doubts.cpp
    /// Code that is not followed has got hold of the value, and may change it, or call it, from now on.
    void escape(const Value& value);
    /// An unknown value may be this one, so it escapes once anything unknown is changed.
    void lose(const Value& value);
    /// The value itself if both are the same, else unknown.
    Value either(const Value& first, const Value& second);
    Value defaultDtype() const;
    void setDefaultDtype(const Value& dtype);
    /// Whether the values at hand are only likely: a wrapper or the script's command line may change them.
    bool isGuessing() const { return hasGuessed || m_wrappers > 0; }
    bool hasGuessed = false;
    bool mayHaveArguments = false; ///< The script has used `sys.argv`.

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
    void assign(Node target, const Value& value);
    void assignInside(Node target, const Value& value);
    void bindIn(Scope& scope, const QString& name, const Value& value);
    void declare(Node statement);
    void executeDelete(Node node);
    /// The `else` of a loop that may or may not have been left by `break`.
    Flow executeUnsureElse(Node loop);
    Flow executeGuarded(const NameSet& names, const std::function<Flow()>& body, const Node::List& handlers);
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
    /// For an operand that Python may not evaluate.
    Value evaluatePerhaps(Node node);
    Value comparison(Node node);
    Value conditional(Node node);
    Value comprehension(Node node);
    bool comprehend(const Node::List& clauses, qsizetype index, const std::function<void()>& produce);

    // calls.cpp
    Value callExpression(Node node);
    Value instantiate(Record& type, const Call& call);
    Value callUnknown(const Call& call, const Value& receiver = {});

    // definitions.cpp
    void define(Node node);
    Value defineClass(Node node, const Node::List& decorators);
    Function& makeFunction(Node node);

    // doubts.cpp
    void forget(const NameSet& names);
    /// `code` may have run, any number of times.
    void doubt(Node code);
    /// The same, for code whose own bindings do not matter.
    void spoil(Node code, Scope* scope);
    void escapeRecord(Record& record);
    void loseContentsOf(const Value& value);
    void escapeLost();
    void makeVolatile(Scope& scope, const QString& name);
    void exposeVariables();
    void noteUseOf(const QString& path);
    void passToUnknown(const Call& call, bool isTrusted);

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
    int m_unsureReturns = 0; ///< How often the running function may have returned, and we have gone on.
    int m_unsureJumps = 0;   ///< The same for `break` and `continue`.
    int m_changes = 0;       ///< Counts the changes to containers and outer variables that may not have happened.
    int m_wrappers = 0;
    std::vector<Value> m_operands; ///< The containers that the expressions under way are made from.
    QSet<const void*> m_escaped;
    std::vector<Value> m_escaping;
    bool m_isEscaping = false;
    QHash<const void*, Value> m_lost;
    QSet<const Function*> m_cached; ///< Those with a cache that have been called.
    Value m_defaultDtype = Imported{"torch.float32", "torch.float32"};
    bool m_mayHaveSetDtype = false;
};

/// A default is what it was when its function was defined, if that is one of `functions`.
Value valueOfArgument(Evaluator& evaluator, const Argument& argument, const QHash<QString, QString>& aliases,
                      const std::vector<const Function*>& functions);

} // namespace tilescope
