#pragma once

#include "analysis/evaluate/evaluator.h"

namespace tilescope {

/// The shapes and dtypes of Triton's and cuTile's operations. A tile is a Tensor, and a run-time scalar one with no
/// dimensions. Where the two languages or their versions may differ, the dtype is left unknown.
class TileTypes {
public:
    using Sizes = std::optional<std::vector<Value>>;

    explicit TileTypes(Evaluator& evaluator) : m_evaluator(evaluator) {}

    Value tile(Sizes shape, const Value& dtype) const;
    Value scalar(const Value& dtype) const { return tile(std::vector<Value>(), dtype); }
    Value pointerTo(const Value& element) const;
    /// `float16`, `*float16` or `?`.
    static QString nameOf(const Value& dtype);

    Value operate(std::string_view op, const std::vector<Value>& operands) const;
    /// `x[:, None]`
    Value index(const Tensor& tensor, const std::vector<Subscript>& indices) const;
    /// Of the language's function or method `name`. A method's receiver is the first argument.
    Value apply(const QString& name, Call call) const;

private:
    static Sizes broadcast(const std::vector<Value>& operands);
    static Value promote(const std::vector<Value>& operands);
    Value create(const QString& name, const Call& call) const;
    Value load(const Call& call) const;
    Value reduce(const QString& name, const Call& call) const;
    Value multiply(const QString& name, const Call& call) const;
    Value rearrange(const QString& name, const Call& call) const;

    Evaluator& m_evaluator;
};

} // namespace tilescope
