#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"
#include "analysis/base/format.h"
#include "analysis/dialects/tilelang/checks/checks.h"

#include <QCoreApplication>

namespace tilescope::tilelang {
namespace {

/// One mma.sync instruction makes a tile of so many rows and columns, from so many bits of each row of A.
constexpr int mmaRows = 16;
constexpr int mmaColumns = 8;
constexpr int mmaDepthBits = 256;
constexpr int warpSize = 32;

bool isNarrowFloat(const QString& dtype)
{
    return dtype.startsWith("float") && dtypeBits(dtype) <= 8;
}

/// Empty where the rule is not known.
QStringList accumulatorsFor(const QString& dtype)
{
    if (dtype == "float16" || dtype.startsWith("float8"))
        return {"float32", "float16"};
    if (dtype == "bfloat16" || dtype == "float32" || dtype == "tfloat32")
        return {"float32"};
    if (dtype == "int8" || dtype == "uint8" || dtype == "int4" || dtype == "uint4")
        return {"int32"};
    return dtype == "float64" ? QStringList{dtype} : QStringList();
}

class GemmCheck {
    Q_DECLARE_TR_FUNCTIONS(GemmCheck)

public:
    GemmCheck(const Program& program, const Program::Operation& operation, const Gemm& gemm, Findings& findings)
        : m_program(program),
          m_operation(operation),
          m_gemm(gemm),
          m_a(program.bufferOf(*gemm.a)),
          m_b(program.bufferOf(*gemm.b)),
          m_c(program.bufferOf(*gemm.c)),
          m_findings(findings)
    {
    }

    void run(const Target& target)
    {
        // Older GPUs fall back on plain arithmetic, and tensor memory has rules of its own.
        if (m_c.scope == MemoryScope::TensorMemory || !shapesAgree() || smVersion(target) < 80)
            return;
        checkDtypes();
        checkAccumulator();
        checkTile();
    }

private:
    static std::optional<qint64> size(const Program::Access* access, int axis)
    {
        return access->extent[axis].constant();
    }

    Finding& report(const char* code, const QString& message, const std::vector<const Program::Buffer*>& buffers,
                    Stage failsBefore = Stage::Source)
    {
        Finding& finding = m_findings.emplace_back(Finding{m_operation.site, Severity::Error, code, message});
        for (const Program::Buffer* buffer : buffers)
            finding.related.push_back(
                {buffer->site, tr("%1 is %2").arg(buffer->name, formatType(buffer->dtype, buffer->shape))});
        finding.failsBefore = failsBefore;
        return finding;
    }

    bool shapesAgree()
    {
        const auto& [a, b, c, mOfA, kOfA, kOfB, nOfB, mOfC, nOfC] = m_gemm;
        QStringList clashes;
        const auto compare = [&](const char* letter, const Program::Access* one, int axis, const Program::Access* other,
                                 int otherAxis) {
            if (const auto x = size(one, axis), y = size(other, otherAxis); x && y && x != y)
                clashes.append(tr("%1 is %2 in %3 but %4 in %5")
                                   .arg(letter, QString::number(*x), m_program.bufferOf(*one).name, QString::number(*y),
                                        m_program.bufferOf(*other).name));
        };
        compare("M", a, mOfA, c, mOfC);
        compare("K", a, kOfA, b, kOfB);
        compare("N", b, nOfB, c, nOfC);
        if (clashes.isEmpty())
            return true;

        Finding& finding =
            report(codes::gemmShapes, tr("The shapes do not make a product: %1.").arg(clashes.join("; ")),
                   {&m_a, &m_b, &m_c}, Stage::Shapes);
        const auto offerFlip = [&](const char* keyword, int position, bool isTransposed) {
            finding.remedies.push_back(
                {{{Change::Form::Keyword, m_operation.site, keyword, position, isTransposed ? "False" : "True"}},
                 Stage::Source,
                 tr("would make them agree")});
        };
        const bool rowsAgree = size(a, mOfA) == size(c, mOfC);
        const bool columnsAgree = size(b, nOfB) == size(c, nOfC);
        if (rowsAgree && size(b, nOfB) == size(a, kOfA) && size(b, kOfB) == size(c, nOfC))
            offerFlip("transpose_B", gemmArgument::transposeB, kOfB > nOfB);
        else if (columnsAgree && size(a, mOfA) == size(b, kOfB) && size(a, kOfA) == size(c, mOfC))
            offerFlip("transpose_A", gemmArgument::transposeA, mOfA > kOfA);
        return false;
    }

    bool isOnlyCopiedInto(const Program::Buffer& buffer) const
    {
        return std::ranges::all_of(m_program.operations, [&](const Program::Operation& operation) {
            return operation.name == "copy" || &operation == &m_operation
                   || std::ranges::none_of(operation.accesses, [&](const Program::Access& access) {
                          return m_program.storageOf(access) == buffer.storage;
                      });
        });
    }

    void checkDtypes()
    {
        if (!dtypeBits(m_a.dtype) || !dtypeBits(m_b.dtype))
            return;
        const bool areBytes = dtypeBits(m_a.dtype) <= 8 && dtypeBits(m_b.dtype) <= 8
                              && isNarrowFloat(m_a.dtype) == isNarrowFloat(m_b.dtype);
        if (m_a.dtype != m_b.dtype && !areBytes) {
            const bool isAWider = dtypeBits(m_a.dtype) >= dtypeBits(m_b.dtype);
            const bool haveFloat = m_a.dtype.contains("float") == m_b.dtype.contains("float");
            // A narrow or integer operand is widened; of two floats the wider is narrowed, as tensor cores prefer.
            const bool changesA = isAWider == (haveFloat && std::min(dtypeBits(m_a.dtype), dtypeBits(m_b.dtype)) > 8);
            const Program::Buffer& changed = changesA ? m_a : m_b;
            const QString dtype = changesA ? m_b.dtype : m_a.dtype;
            Finding& finding =
                report(codes::gemmOperands,
                       tr("T.gemm needs operands of one dtype, but %1 is %2 (line %3) and %4 is %5 (line %6). Allocate "
                          "%7 as %8, and T.copy will convert.")
                           .arg(m_a.name, m_a.dtype, lineMark(m_a.site), m_b.name, m_b.dtype, lineMark(m_b.site),
                                changed.name, dtype),
                       {&m_a, &m_b});
            if (isOnlyCopiedInto(changed))
                finding.remedies = {{{{Change::Form::Dtype, changed.site, changed.name, -1, dtype}}}};
        } else if (m_a.dtype == "float32") {
            report(codes::gemmPrecision,
                   tr("This float32 T.gemm runs as TF32, keeping 10 of the 23 mantissa bits of its inputs. For full "
                      "precision, multiply in a T.Parallel loop; if TF32 is meant, declare the operands T.tfloat32."),
                   {&m_a, &m_b}, Stage::None)
                .severity = Severity::Warning;
        }
    }

    void checkAccumulator()
    {
        const QStringList allowed = m_a.dtype == m_b.dtype ? accumulatorsFor(m_a.dtype) : QStringList();
        if (m_c.scope != MemoryScope::Fragment) {
            report(
                codes::gemmAccumulator,
                tr("T.gemm accumulates in registers, but %1 is in %2 memory. Make it with T.alloc_fragment, and copy "
                   "it out afterwards.")
                    .arg(m_c.name, scopeName(m_c.scope)),
                {&m_c});
        } else if (!allowed.isEmpty() && dtypeBits(m_c.dtype) && !allowed.contains(m_c.dtype)) {
            report(codes::gemmAccumulator,
                   tr("Tensor cores accumulate %1 products in %2, but %3 is %4 (line %5).")
                       .arg(m_a.dtype, allowed.join(tr(" or ")), m_c.name, m_c.dtype, lineMark(m_c.site)),
                   {&m_c}, Stage::Resources)
                .remedies = {{{{Change::Form::Dtype, m_c.site, m_c.name, -1, allowed.front()}}}};
        }
    }

    static bool divides(qint64 m, qint64 n, qint64 warps)
    {
        for (qint64 down = 1; down <= warps; ++down) {
            if (warps % down == 0 && m % (down * mmaRows) == 0 && n % (warps / down * mmaColumns) == 0)
                return true;
        }
        return false;
    }

    Remedy withSizes(qint64 m, qint64 n, qint64 k) const
    {
        const auto& [a, b, c, mOfA, kOfA, kOfB, nOfB, mOfC, nOfC] = m_gemm;
        Remedy remedy{{}, Stage::Source, tr("would fit")};
        for (const auto& [access, axis, wanted] :
             {std::tuple{a, mOfA, m}, {c, mOfC, m}, {b, nOfB, n}, {c, nOfC, n}, {a, kOfA, k}, {b, kOfB, k}}) {
            if (size(access, axis) != wanted)
                remedy.changes.push_back(resized(m_program, *access, axis, wanted));
        }
        return remedy;
    }

    void checkTile()
    {
        constexpr qint64 largestSide = 1 << 16;
        constexpr qint64 mostWarps = 32;
        const qint64 m = size(m_gemm.c, m_gemm.mOfC).value_or(0);
        const qint64 n = size(m_gemm.c, m_gemm.nOfC).value_or(0);
        const qint64 k = size(m_gemm.a, m_gemm.kOfA).value_or(0);
        const int bits = dtypeBits(m_a.dtype).value_or(0);
        if (std::min({m, n, k}) <= 0 || std::max({m, n, k}) > largestSide || bits == 0)
            return;
        const qint64 depth = bits >= 8 && m_a.dtype == m_b.dtype ? mmaDepthBits / bits : 1;
        const qint64 warps =
            m_program.dependsOnThread(m_operation.control) ? 0 : elementCount(m_program.block).value_or(0) / warpSize;

        QString message;
        if (m % mmaRows != 0)
            message = tr("T.gemm needs a multiple of %1 rows, but %2 has %3.").arg(mmaRows).arg(m_a.name).arg(m);
        else if (n % mmaColumns != 0)
            message = tr("T.gemm needs a multiple of %1 columns, but %2 has %3.").arg(mmaColumns).arg(m_c.name).arg(n);
        else if (k % depth != 0)
            message =
                tr("T.gemm steps through K by %1 for %2, but %3 has K=%4.").arg(depth).arg(m_a.dtype, m_a.name).arg(k);
        else if (warps > 0 && warps <= mostWarps && !divides(m, n, warps))
            message =
                tr("The %1x%2 tile %3 cannot be divided among %4 warps: each needs a multiple of %5 rows and of %6 "
                   "columns.")
                    .arg(m)
                    .arg(n)
                    .arg(m_c.name)
                    .arg(warps)
                    .arg(mmaRows)
                    .arg(mmaColumns);
        if (message.isEmpty())
            return;

        Finding& finding = report(codes::gemmPartition, message, {&m_a, &m_b, &m_c});
        const qint64 rows = roundUp(m, mmaRows);
        const qint64 columns = roundUp(n, mmaColumns);
        if (rows != m || columns != n || k % depth != 0) {
            const qint64 enough = std::max<qint64>(warps, 1);
            for (const auto& [tryRows, tryColumns] :
                 {std::pair{rows, columns}, {roundUp(m, enough * mmaRows), columns}}) {
                if (divides(tryRows, tryColumns, enough))
                    finding.remedies.push_back(withSizes(tryRows, tryColumns, roundUp(k, depth)));
            }
            return;
        }
        finding.related.push_back({m_program.site, tr("%1 threads").arg(warps * warpSize)});
        for (qint64 fewer = warps - 1; fewer > 0 && finding.remedies.size() < 2; --fewer) {
            if (divides(m, n, fewer))
                finding.remedies.push_back(
                    {{{Change::Form::Keyword, m_program.site, "threads", -1, QString::number(fewer * warpSize)}},
                     Stage::Source,
                     tr("would fit")});
        }
    }

    const Program& m_program;
    const Program::Operation& m_operation;
    Gemm m_gemm;
    const Program::Buffer& m_a;
    const Program::Buffer& m_b;
    const Program::Buffer& m_c;
    Findings& m_findings;
};

} // namespace

void checkGemms(const Program& program, const Target& target, Findings& findings)
{
    for (const Program::Operation& operation : program.operations) {
        if (const auto gemm = Gemm::of(operation); gemm && !program.isDoubtful(operation))
            GemmCheck(program, operation, *gemm, findings).run(target);
    }
}

} // namespace tilescope::tilelang
