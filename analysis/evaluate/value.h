#pragma once

#include "analysis/model/kernel.h"
#include "analysis/syntax/tree.h"

#include <optional>
#include <variant>

namespace tilescope {

/// How tightly Python binds an expression, for putting brackets into the text of unknown values.
enum class Precedence : quint8 { Loose, Comparison, BitOr, BitXor, BitAnd, Shift, Sum, Product, Unary, Power, Atom };

/// A value that is not known without running the code.
struct Unknown {
    QString text = QStringLiteral("?"); ///< What to show in its place.
    QString code;                       ///< Python that computes it from the file's globals; empty if there is none.
    Precedence textPrecedence = Precedence::Atom;
    Precedence codePrecedence = Precedence::Atom;
    /// Not empty if it is a value of the device's, which tracing never knows: how it is computed, for Formula to read.
    QString formula{};
    int handle = 0; ///< For the Observer that made it.

    Unknown renamed(const QString& name) const
    {
        return {name, code, Precedence::Atom, codePrecedence, formula, handle};
    }
};

/// Something imported, or a builtin.
struct Imported {
    QString path;         ///< `tilelang.language.float16`
    QString code;         ///< `T.float16`
    bool isGuess = false; ///< It is so unless code that was not followed has changed a default.
};

struct None {};
struct Sequence;
struct Record;
struct Function;
struct Tensor;

/// What static evaluation knows of a Python value. Pointers lead into the Evaluator that made them.
class Value {
    using Data =
        std::variant<Unknown, None, bool, qint64, double, QString, Imported, Sequence*, Record*, Function*, Tensor*>;

public:
    Value() = default;
    template<typename T>
        requires(!std::is_same_v<std::decay_t<T>, Value> && std::is_constructible_v<Data, T>)
    Value(T&& data) : m_data(std::forward<T>(data)) // NOLINT(*-explicit-*, *-forwarding-reference-overload)
    {
    }

    static Value named(const QString& text) { return Unknown{text, {}}; }

    template<typename T>
    const T* as() const
    {
        return std::get_if<T>(&m_data);
    }
    Sequence* sequence() const { return pointer<Sequence>(); }
    Record* record() const { return pointer<Record>(); }
    Function* function() const { return pointer<Function>(); }
    Tensor* tensor() const { return pointer<Tensor>(); }

    bool isUnknown() const { return as<Unknown>() != nullptr; }
    bool isNone() const { return as<None>() != nullptr; }
    /// Whether it is a function or something imported, which a name is taken to keep.
    bool isCode() const { return function() || as<Imported>(); }
    /// What tells a container or a function from an equal one; null for other values.
    const void* identity() const;
    /// Whether `code` is sure to give this very value, whenever it is evaluated.
    bool isSure() const;
    /// Of an int or a bool.
    std::optional<qint64> integer() const;
    std::optional<double> number() const;
    std::optional<bool> truth() const;
    /// The items of a list or tuple, if they are all there.
    const std::vector<Value>* items() const;
    /// The canonical name, if this is a dtype in any spelling.
    QString dtype() const;

    /// For people: numbers are folded, and what is unknown stays a name.
    QString text(Precedence context = Precedence::Loose) const;
    /// For Python, in the file's globals; empty if the value cannot be written down.
    QString code(Precedence context = Precedence::Loose) const;
    Size size() const;
    /// For Formula to read, if it is an integer or a value of the device's; else empty.
    QString formula() const;
    bool isRunTime() const { return !integer() && !formula().isEmpty(); }

private:
    template<typename T>
    T* pointer() const
    {
        const auto* found = std::get_if<T*>(&m_data);
        return found ? *found : nullptr;
    }
    QString write(bool asCode, Precedence context, int& budget) const;

    Data m_data;
};

struct Sequence {
    /// An iterator is empty once it has been read. A view is right only where it is made.
    enum class Kind { Plain, Iterator, View };

    std::vector<Value> items;
    bool isTuple = false;
    bool isComplete = true; ///< False once code that may or may not run has changed it.
    int region = 0;         ///< See Evaluator::isCertain.
    Kind kind = Kind::Plain;
};

/// A dict, a class, or an object with attributes.
struct Record {
    enum class Form { Dict, Class, Object };

    Form form = Form::Dict;
    std::vector<std::pair<Value, Value>> entries{};
    QString type{};
    QString code{};         ///< Python that makes it again, where the entries do not tell.
    Record* base = nullptr; ///< An object's class, or a class's first base.
    bool isComplete = true;
    int region = 0;
    Record* twin = nullptr; ///< The object that a dict from `vars` stands for.

    const Value* find(const Value& key) const;
    void set(const Value& key, Value value);
};

struct Scope;

struct Function {
    Node node; ///< The `def` or `lambda`.
    Scope* closure = nullptr;
    QStringList decorators{}; ///< What each one resolves to.
    QString code{};           ///< Its name, if it is a global.
    std::optional<Value> self{};
    std::vector<std::pair<QString, Value>> defaults{};
    bool isWrapped = false; ///< Code that is not followed decides how it is called, and what comes back.
};

/// A PyTorch tensor or a kernel's buffer.
struct Tensor {
    std::optional<std::vector<Value>> shape;
    Value dtype;
    MemoryScope scope = MemoryScope::Global;
    bool isScalarVariable = false; ///< Assigning to its name stores into it.
    QString name{};                ///< Set once it is a kernel's buffer.
    bool isReducer = false;
    bool isPermuted = false; ///< Its strides do not follow from its shape.
    QString options{};       ///< More keywords of its `MockTensor(...)`, each after a comma.
};

Shape shapeOf(const std::vector<Value>& values);
/// A bare number stands for a shape of one dimension.
std::vector<Value> dimensionsOf(const Value& shape);

std::optional<bool> equal(const Value& left, const Value& right);
/// Whether no program could tell one from the other.
bool isSame(const Value& left, const Value& right);

/// `name(a, b)` as an unknown value; it has code if `code` and all arguments have.
Value unknownCall(const QString& name, const QString& code, const std::vector<Value>& positional,
                  const std::vector<std::pair<QString, Value>>& keywords = {});

} // namespace tilescope
