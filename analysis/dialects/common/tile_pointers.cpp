#include "analysis/dialects/common/tile_checks.h"

#include "analysis/dialects/common/tile_types.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace tilescope {
namespace {

class PointerChecks : public TileChecks {
    Q_DECLARE_TR_FUNCTIONS(TileChecks)

public:
    PointerChecks(KernelFacts& facts, const KernelDefinition& kernel, const Target& target)
        : TileChecks(facts), m_kernel(kernel), m_target(target)
    {
    }

    void passed(const QString& name, const Value& argument, const Value& inKernel) override
    {
        const Tensor* tensor = argument.tensor();
        if (!inKernel.tensor())
            return;
        m_known[inKernel.tensor()] = tensor ? Known{name, {}, Steps()} : of(argument);
        if (!tensor || !tensor->shape)
            return;
        static const QRegularExpression strides(R"(strides=\(([\d, ]*)\))");
        Passed& passed = m_tensors[name];
        for (const Value& size : *tensor->shape)
            passed.shape.append(size.integer().value_or(0));
        for (const QString& stride :
             strides.match(tensor->options).captured(1).remove(' ').split(',', Qt::SkipEmptyParts))
            passed.strides.append(stride.toLongLong());
    }

    void stepped(const TileStep& step) override
    {
        const Known pointer = of(step.call.get(0, u"pointer"));
        Known known = addressOf(step);
        for (const Value& operand : step.call.positional)
            known.sources += of(operand).sources;
        if (step.name == "load" && !pointer.tensor.isEmpty() && !m_overwritten.contains(pointer.tensor))
            known.sources = {pointer.tensor};
        if (step.result.tensor())
            m_known[step.result.tensor()] = known;
        if (step.isDoubtful)
            return;
        if (step.name == "dot")
            checkDot(step);
        if (pointer.tensor.isEmpty() || (step.name != "load" && step.name != "store" && step.name != "atomic_add"))
            return;
        checkStrides(step, pointer);
        if (step.name == "atomic_add"
            || (step.name == "store" && of(step.call.get(1, u"value")).sources.contains(pointer.tensor)))
            checkTuner(step, pointer.tensor);
        else if (step.name == "store")
            m_overwritten.insert(pointer.tensor);
    }

private:
    /// How far an offset moves when one of the indices in it grows by 1.
    using Steps = QSet<qint64>;
    struct Known {
        QString tensor{};        ///< The one that it points into.
        QSet<QString> sources{}; ///< The tensors whose earlier contents it rests on.
        std::optional<Steps> steps{};
        std::optional<qint64> number{};
        qint64 lanes = 0; ///< Of its longest `arange`.
    };
    struct Passed {
        QList<qint64> shape;
        QList<qint64> strides; ///< Empty if it is contiguous.
    };

    Known of(const Value& value) const
    {
        return value.tensor()    ? m_known.value(value.tensor())
               : value.integer() ? Known{.steps = Steps(), .number = value.integer()}
                                 : Known();
    }

    static std::optional<qint64> product(qint64 a, qint64 b)
    {
        qint64 result = 0;
        return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    }

    Known addressOf(const TileStep& step) const
    {
        if (step.keepsValues() || step.name == "[]")
            return of(step.operand(0));
        const Known a = of(step.operand(0));
        const Known b = of(step.operand(1));
        if (step.name == "program_id" || step.name == "arange")
            return {.steps = Steps{1}, .lanes = b.number.value_or(0)};
        if (step.call.positional.size() != 2 || (step.name != "+" && step.name != "*"))
            return {};
        Known known{.tensor = step.name == "+" ? a.tensor + b.tensor : QString(), .lanes = std::max(a.lanes, b.lanes)};
        if (step.name == "+" && a.steps && b.steps)
            known.steps = *a.steps + *b.steps;
        if (const Known& scaled = a.number ? b : a; step.name == "*" && (a.number || b.number) && scaled.steps) {
            const qint64 factor = a.number ? *a.number : *b.number;
            known.number = scaled.number ? product(*scaled.number, factor) : std::nullopt;
            known.steps = Steps();
            for (const qint64 each : *scaled.steps)
                known.steps->insert(product(each, factor).value_or(-1));
        }
        return known;
    }

    void checkDot(const TileStep& step)
    {
        const auto isSingle = [&step](size_t index) {
            return step.operand(index).tensor() && TileTypes::nameOf(step.operand(index).tensor()->dtype) == "float32";
        };
        const Architecture* hardware = m_target.hardware();
        const bool isChosen = !step.call.isComplete || !step.call.get(3, u"input_precision", None()).isNone()
                              || !step.call.get(4, u"allow_tf32", None()).isNone()
                              || qEnvironmentVariableIsSet("TRITON_F32_DEFAULT")
                              || m_kernel.nodes.back().tree()->bytes().contains("TRITON_F32_DEFAULT");
        if (isSingle(0) && isSingle(1) && !isChosen && hardware && hardware->isNvidia()
            && hardware->name.mid(3).remove(QRegularExpression("\\D")).toInt() >= 80)
            warn(step.statement, codes::tilePrecision,
                 tr("This float32 dot runs as TF32, which keeps 10 of the 23 mantissa bits of its inputs. Pass "
                    "input_precision=\"ieee\", or \"tf32\" if you mean that"));
    }

    void checkTuner(const TileStep& step, const QString& tensor)
    {
        if (const auto& tuner = m_kernel.repeatingTuner;
            tuner && !tuner->restored.contains(tensor) && !m_overwritten.contains(tensor))
            warn(step.statement, codes::tunedInPlace,
                 tr("This updates %1, and the autotuner launches the kernel many times, so the first call applies it "
                    "again and again. Add %2=[\"%1\"] to the autotuner")
                     .arg(tensor, step.name == "store" ? "restore_value" : "reset_to_zero"),
                 {{siteOf(tuner->range), tr("the autotuner")}});
    }

    /// Then a walk through its memory visits each element, and does so in the same order for all that are laid out
    /// alike.
    bool isPermutedLikeTheRest(const Passed& tensor) const
    {
        qint64 span = 1;
        qint64 elements = 1;
        for (qsizetype axis = 0; axis < tensor.shape.size(); ++axis) {
            span += product(tensor.shape[axis] - 1, tensor.strides[axis]).value_or(0);
            elements = product(elements, tensor.shape[axis]).value_or(0);
        }
        return span == elements && std::ranges::all_of(m_tensors, [&](const Passed& other) {
                   return other.shape != tensor.shape || other.strides == tensor.strides;
               });
    }

    void checkStrides(const TileStep& step, const Known& pointer)
    {
        const Passed tensor = m_tensors.value(pointer.tensor);
        if (!pointer.steps || tensor.strides.isEmpty() || tensor.strides.size() != tensor.shape.size()
            || isPermutedLikeTheRest(tensor))
            return;
        const bool leavesRow = pointer.steps->size() > 1 || (pointer.lanes > 1 && tensor.strides.back() != 1);
        const auto listed = [](const QList<qint64>& numbers) {
            QStringList parts;
            std::ranges::transform(numbers, std::back_inserter(parts),
                                   [](qint64 number) { return QString::number(number); });
            return parts.join(", ");
        };
        // Axes that lie evenly after each other may be walked as one.
        for (qsizetype axis = tensor.shape.size(), even = 1; leavesRow && axis-- > 0;) {
            if (tensor.shape[axis] <= 1)
                continue;
            if (tensor.strides[axis] != even && !pointer.steps->contains(tensor.strides[axis]))
                return warn(step.statement, codes::readAsContiguous,
                            tr("%1 has the shape (%2) and the strides (%3), but no index here steps by %4. Pass its "
                               "strides and use them, or pass %1.contiguous()")
                                .arg(pointer.tensor, listed(tensor.shape), listed(tensor.strides))
                                .arg(tensor.strides[axis]));
            even = product(tensor.strides[axis], tensor.shape[axis]).value_or(-1);
        }
    }

    const KernelDefinition& m_kernel;
    const Target& m_target;
    QHash<const Tensor*, Known> m_known;
    QMap<QString, Passed> m_tensors;
    QSet<QString> m_overwritten; ///< What is loaded from these may be the kernel's own.
};

} // namespace

std::unique_ptr<TileChecks> pointerChecks(KernelFacts& facts, const KernelDefinition& kernel, const Target& target)
{
    return std::make_unique<PointerChecks>(facts, kernel, target);
}

} // namespace tilescope
