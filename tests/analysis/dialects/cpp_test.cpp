#include "analysis/ide/completion.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hover.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/ide/symbols.h"
#include "tests/support/support.h"

#include <QRegularExpression>

namespace tilescope::test {

/// CUDA and HIP source, with nothing run.
class CppTest : public QObject {
    Q_OBJECT

    static SnapshotPtr read(const QString& name, const QByteArray& text, const QString& target = {})
    {
        Options options;
        options.target = target.isEmpty() ? std::nullopt : std::optional(parseTarget(target).target);
        return analyse("/nowhere/" + name, text, options);
    }

    /// `line CODE`
    static QStringList linesOf(const Snapshot& snapshot)
    {
        return problemsOf(snapshot).replaceInStrings(QRegularExpression(R"(:\d+ warning)"), "");
    }

    static QStringList marked(const QByteArray& text)
    {
        QStringList found;
        int number = 0;
        for (const QByteArray& line : text.split('\n')) {
            if (++number; line.contains("// expect: "))
                found.append(QString::number(number) + ' ' + line.right(6));
        }
        return found;
    }

    static QStringList namesOf(const std::vector<Symbol>& symbols)
    {
        QStringList names;
        for (const Symbol& symbol : symbols)
            names += QStringList{(symbol.name + ' ' + symbol.detail).trimmed()} + namesOf(symbol.children);
        return names;
    }

    const QByteArray m_kernels = R"(#include <cuda_runtime.h>
#define ROWS (2 * 16)
#define INLINE __device__ __forceinline__
constexpr int kColumns = ROWS + 1;
struct Pair { float a, b; };
INLINE const float* row(const float* base) { return base; }
// __global__ void mentioned() {}
namespace ops {
template<int N>
__global__ void __launch_bounds__(256) turn(const float* in, float* out) {
    __shared__ __align__(16) float tile[ROWS][kColumns], spare[sizeof(double)];
    extern __shared__ unsigned char rest[];
    __shared__ float4 wide[N];
    tile[threadIdx.y][threadIdx.x] = in[0];
    __syncthreads();
}
}
#ifdef NEVER
__global__ void absent() {}
#endif
void host(float* data, int n) {
    dim3 block(ROWS, 8);
    ops::turn<4><<<dim3((n + 31) / 32, 2), block, 4 * 1024>>>(data, data);
    hipLaunchKernelGGL(HIP_KERNEL_NAME(other<2>), dim3(4), dim3(64), 0, 0, data);
}
)";

private slots:
    void symbolsAndHints()
    {
        const SnapshotPtr snapshot = read("turn.cu", m_kernels);
        QCOMPARE(namesOf(outline(*snapshot)),
                 (QStringList{"Pair struct", "row __device__ float*", "turn", "tile f32[32, 33] shared 4.13 KiB",
                              "spare f32[8] shared 32 B", "rest u8[dynamic] shared", "wide f32x4[N] shared"}));
        QCOMPARE(hintOn(*snapshot, "<<<"), "grid (n + 31) / 32 x 2, 32x8 threads, 4 KiB dynamic shared");
        QCOMPARE(hintOn(*snapshot, "hipLaunch"), "grid 4, 64 threads");
        QCOMPARE(snapshot->selected()->plan->definition.dialect->name(), "cuda");
    }

    void hoverCompletionAndTokens()
    {
        const SnapshotPtr snapshot = read("turn.cu", m_kernels);
        const auto at = [this](const char* needle) { return static_cast<int>(m_kernels.indexOf(needle)); };
        QVERIFY(hoverAt(*snapshot, at("tile[threadIdx"))->title.startsWith("tile: f32[32, 33] shared"));
        for (const char* word : {"threadIdx.y", "__syncthreads", "__launch_bounds__"})
            QVERIFY2(!hoverAt(*snapshot, at(word))->paragraphs.value(0).isEmpty(), word);
        QCOMPARE(completionsAt(*snapshot, at("tile[threadIdx") + 2).items.at(0).text, "tile");
        QVERIFY(completionsAt(*snapshot, at("__syncthreads") + 6).items.size() > 1);
        QStringList uses;
        for (const BufferUse& use : bufferUses(*snapshot)) {
            if (!use.isDeclaration)
                uses.append(snapshot->text().text(use.range) + ' ' + scopeName(use.scope));
        }
        QCOMPARE(uses, (QStringList{"tile shared", "in global"}));
    }

    void noSizeIsMadeUp()
    {
        const SnapshotPtr snapshot = read("sizes.cu", R"(#define WIDE 16 + 2
#define LOOP LOOP + 1
__global__ void twin(int*) { __shared__ float tile[WIDE * 2], other[LOOP]; }
__global__ void twin(float*) {}
void pick(int& threads);
void host(int* data) { int threads = 32; pick(threads);
    twin<<<1, threads>>>(data); }
)");
        QCOMPARE(hintOn(*snapshot, "tile["), "f32[20] shared 80 B; f32[LOOP] shared");
        QCOMPARE(hintOn(*snapshot, "<<<"), "grid 1, block size threads");
        QVERIFY(snapshot->selected()->plan->facts.launches.empty());
    }

    void plainCppIsLeftAlone()
    {
        QVERIFY(!read("plain.cpp", "// __global__\nint main() { return 32 << 1; }\n")->hasDeviceCode());
    }

    void everyPrefixOfAFileCanBeRead()
    {
        const QByteArray text = readFile(sourcePath("tests/data/dialects/wave_more.hip")) + m_kernels + "/* \"\\";
        for (qsizetype size = 0; size <= text.size(); size += 37) {
            for (const Diagnostic& diagnostic : diagnostics(*read("cut.hip", text.first(size))))
                QVERIFY(diagnostic.range.begin <= diagnostic.range.end && diagnostic.range.end <= size);
        }
    }

    void wavefronts_data()
    {
        QTest::addColumn<QByteArray>("text");
        for (const char* name : {"wavefront.hip", "wave_more.hip"})
            QTest::newRow(name) << readFile(sourcePath("tests/data/dialects/") + name);
    }

    void wavefronts()
    {
        QFETCH(QByteArray, text);
        QCOMPARE(linesOf(*read("w.hip", text)), marked(text));
        QCOMPARE(linesOf(*read("w.cpp", text, "sm_80")), marked(text));
        QCOMPARE(linesOf(*read("w.hip", QByteArray(text).replace("\n", "\r\n"))), marked(text));
        QCOMPARE(linesOf(*read("w.hip", text, "gfx1100")), QStringList());
        QCOMPARE(linesOf(*read("w.hip", text + "// tilescope: ignore-file[HIP]\n")), QStringList());

        const QByteArray cuda = QByteArray(text).replace("hip/hip_runtime.h", "cuda_runtime.h");
        QCOMPARE(linesOf(*read("w.cu", cuda)), QStringList());
        QCOMPARE(linesOf(*read("w.cu", cuda, "gfx90a")), marked(text));
    }

    void theFixesCureThemAll()
    {
        QByteArray text = readFile(sourcePath("tests/data/dialects/wavefront.hip"));
        int fixes = 0;
        for (auto found = diagnostics(*read("w.hip", text)); !found.empty();
             found = diagnostics(*read("w.hip", text))) {
            const Fix& fix = found.front().fixes.at(0);
            QVERIFY2(fix.title.startsWith("Change to") && ++fixes <= 12, qPrintable(found.front().message));
            text.replace(fix.edit.range.begin, fix.edit.range.end - fix.edit.range.begin, fix.edit.text.toUtf8());
        }
        QCOMPARE(fixes, 12);
    }

    void aTruncatedBallot()
    {
        const QString path = sourcePath("tests/data/dialects/wave64_ballot_truncated");
        const SnapshotPtr snapshot = read("w.hip", readFile(path + ".hip"), "gfx90a");
        QCOMPARE(linesOf(*snapshot), QStringList{"5 HIP003"});
        QVERIFY(diagnostics(*snapshot).front().message.contains("lanes 32..63 are dropped"));
        QCOMPARE(linesOf(*read("w.hip", readFile(path + "_fixed.hip"), "gfx90a")), QStringList());
        QCOMPARE(command({"check", "--static", "--ignore", "HIP", path + ".hip"}).out, "");
    }
};

TILESCOPE_TEST(CppTest)

} // namespace tilescope::test

#include "cpp_test.moc"
