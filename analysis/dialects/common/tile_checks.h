#pragma once

#include "analysis/evaluate/evaluator.h"
#include "analysis/model/dialect.h"

namespace tilescope {

/// One step of a kernel that computes with whole tiles: a function of its language, an operator, or `[]`.
struct TileStep {
    QString name;
    Call call; ///< A method's receiver comes first.
    Value result;
    Range statement;
    bool isDoubtful = false; ///< It may never be compiled.

    Value operand(size_t index) const { return index < call.positional.size() ? call.positional[index] : Value(); }
    /// Whether its result has the elements of its first operand.
    bool keepsValues() const;
};

/// What the checks of such a kernel share. They look for mistakes that a run shows only as a wrong number, and follow
/// values no further than they can prove.
class TileChecks {
public:
    explicit TileChecks(KernelFacts& facts) : m_facts(facts) {}
    virtual ~TileChecks() = default;

    /// `inKernel` is what the kernel sees of an argument.
    virtual void passed(const QString& name, const Value& argument, const Value& inKernel) = 0;
    virtual void stepped(const TileStep& step) = 0;

protected:
    int siteOf(Range range);
    /// Once for each place.
    void warn(Range range, const char* code, const QString& message, const std::vector<Finding::Related>& related = {});

private:
    KernelFacts& m_facts;
};

/// Padding that reaches a maximum, a minimum or a mean.
std::unique_ptr<TileChecks> paddingChecks(KernelFacts& facts);
/// For Triton: dots that run as TF32, tuners that repeat an update, and strides that are not followed.
std::unique_ptr<TileChecks> pointerChecks(KernelFacts& facts, const KernelDefinition& kernel, const Target& target);

} // namespace tilescope
