#pragma once

#include "analysis/base/shape.h"
#include "analysis/model/finding.h"

#include <QHash>
#include <QStringList>

#include <optional>

namespace tilescope {

enum class MemoryScope {
    Global,
    Shared,
    Fragment,
    Local,
    Barrier,
    TensorMemory,
    Tile,   ///< A value, in a language that decides by itself where values live. A scalar has no dimensions.
    Layout, ///< No memory, but a map from coordinates to indices.
};

/// As `--json` spells it.
QString scopeName(MemoryScope scope);

struct Layout;

struct Buffer {
    QString name;
    Range range; ///< Of the name, where it is declared.
    Shape shape;
    QString dtype; ///< Canonical, or the name of an unknown one.
    MemoryScope scope = MemoryScope::Global;
    bool isParameter = false;
    QString label{};                        ///< If not empty, it describes it in place of its type and size.
    std::shared_ptr<const Layout> layout{}; ///< If the text itself spells it out.

    bool operator==(const Buffer&) const = default;
};

struct Loop {
    enum class Form { Serial, Pipelined, Parallel, Unrolled, Vectorized, Persistent };

    Range range; ///< Of the call that makes it.
    Form form = Form::Serial;
    Shape extents;
    std::optional<Size> stages;

    bool operator==(const Loop&) const = default;
};

struct Launch {
    Range range;
    Shape grid; ///< Always x, y and z.
    Shape block;
    std::optional<qint64> dynamicSharedBytes{};
    Shape cluster{};
    /// False if nothing can have raised the limits that CUDA starts with: 48 KiB shared, clusters of 8.
    bool mayOptIn = true;
    std::optional<qint64> raisedSharedBytes{}; ///< The most dynamic shared memory that is asked for, if that is known.
    bool mayBeEmpty = true;                    ///< The launcher skips a grid of no blocks, which CUDA itself refuses.

    bool operator==(const Launch&) const = default;
};

/// A matrix product of whole tiles.
struct Product {
    Range range;
    Shape sizes; ///< M, N and K.

    bool operator==(const Product&) const = default;
};

/// What a kernel's text says, given its arguments. A macro contributes once for each different call.
struct KernelFacts {
    std::vector<Buffer> buffers;
    std::vector<Loop> loops;
    std::vector<Launch> launches;
    std::vector<Product> products;
    QHash<QString, QString> foldedArguments; ///< By name, for those that fold to a constant.
    QStringList missingArguments;
    std::vector<Range> places{Range()}; ///< The sites of the findings.
    std::vector<Finding> findings;
    size_t textFindings = 0; ///< So many of the first findings are about the Python, which the compiler never sees.
    bool isCutShort = false; ///< It is past one of the limits of static analysis.

    bool operator==(const KernelFacts&) const = default;

    template<typename Move>
    void moveRanges(Move move)
    {
        const auto moveAll = [&](auto& facts) {
            for (auto& fact : facts)
                fact.range = move(fact.range);
        };
        moveAll(buffers);
        moveAll(loops);
        moveAll(launches);
        moveAll(products);
        std::transform(places.begin() + 1, places.end(), places.begin() + 1, move);
    }
};

template<typename Fact>
void addOnce(std::vector<Fact>& facts, Fact fact)
{
    if (std::ranges::none_of(facts, [&fact](const Fact& other) { return other.range == fact.range && other == fact; }))
        facts.push_back(std::move(fact));
}

} // namespace tilescope
