#include "analysis/base/framing.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hints.h"
#include "analysis/runtime/storage/text_file.h"
#include "tests/support/support.h"

namespace tilescope::test {

/// docs/limits.md. FailureTest has the limits of a compile, and RealFilesTest that of the cache.
class LimitsTest : public QObject {
    Q_OBJECT

    static QByteArray kernel(const QByteArray& name, const QByteArray& size, const QByteArray& body = "    pass\n")
    {
        return "@T.prim_func\ndef " + name + "(X: T.Tensor((" + size + ",), 'int8')):\n" + body;
    }

    static QByteArray bracketed(int depth) { return QByteArray(depth, '(') + "7" + QByteArray(depth, ')'); }

private slots:
    void aFileOfFiveMegabytesIsAnalysed()
    {
        const QByteArray comment = '#' + QByteArray(1000, 'x') + '\n';
        QByteArray text;
        int count = 0;
        while (text.size() < 5'000'000)
            text += imports + comment + kernel('k' + QByteArray::number(++count), "8");
        const SnapshotPtr snapshot = analyseStatically(text);
        QCOMPARE(std::ssize(hints(*snapshot)), count);
        QCOMPARE(problemsOf(*snapshot), QStringList());
        QCOMPARE(snapshot->kernels.back().plan->slice.statements.size(), 2U); // one import, and itself
    }

    void fiftyThousandCommentsInARowAreAnalysed()
    {
        const QByteArray comments = ('#' + QByteArray(100, 'x') + '\n').repeated(25'000);
        const SnapshotPtr snapshot =
            analyseStatically(imports + kernel("a", "8") + comments + kernel("b", "8") + comments);
        QCOMPARE(std::ssize(hints(*snapshot)), 2);
        QCOMPARE(problemsOf(*snapshot), QStringList());
    }

    void aLargerFileThanTheLimitIsRefused()
    {
        const QString path = writeFile("limits/huge.py", {});
        QVERIFY(QFile::resize(path, (64 << 20) + 1));
        const Outcome outcome = command({"inspect", path, "--static"});
        QCOMPARE(outcome.status, 2);
        QVERIFY2(outcome.err.contains("larger than 64 MiB"), qPrintable(outcome.err));
        QVERIFY(readTextFile("/dev/zero").error.contains("larger than 64 MiB"));
    }

    void pythonsNesting()
    {
        const auto withBrackets = [](int depth) {
            return analyseStatically(imports
                                     + ("n = " + bracketed(depth) + '\n' + kernel("a", "n") + kernel("b", "3")));
        };
        QCOMPARE(hintOn(*withBrackets(200), "def a"), "i8[7] global 7 B");
        const SnapshotPtr deep = withBrackets(201);
        QCOMPARE(problemsOf(*deep), QStringList{"3:205 error TS001"});
        QVERIFY(diagnostics(*deep).front().message.contains("more than 200 deep"));
        QCOMPARE(hintOn(*deep, "def b"), "i8[3] global 3 B");

        const auto withBlocks = [](int depth) {
            QByteArray text;
            for (int level = 0; level < depth; ++level)
                text += QByteArray(level, ' ') + "if x:\n";
            return analyseStatically(text + QByteArray(depth, ' ') + "pass\n");
        };
        QCOMPARE(problemsOf(*withBlocks(99)), QStringList());
        QCOMPARE(problemsOf(*withBlocks(500)), QStringList{"102:102 error TS001"});
    }

    void cppsNesting()
    {
        const auto withBrackets = [](int depth) {
            return analyse("/nowhere/k.cu",
                           "int n = " + bracketed(depth) + ";\n__global__ void k() { __shared__ int s['(' - 36]; }\n",
                           {});
        };
        QCOMPARE(problemsOf(*withBrackets(256)), QStringList());
        const SnapshotPtr deep = withBrackets(50'000);
        QCOMPARE(problemsOf(*deep), QStringList{"1:265 note TS015"});
        QCOMPARE(deep->kernels.at(0).plan->facts.buffers.size(), 1U);
    }

    void aKernelPastTheStepsIsSaidToBeCutShort()
    {
        const QByteArray body = QByteArray("    n = 1 + 2 + 3 + 4\n").repeated(30'000);
        const SnapshotPtr snapshot = analyseStatically(imports + kernel("a", "2", body) + kernel("b", "3"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"4:5 note TS015"});
        QCOMPARE(hintOn(*snapshot, "def a"), "i8[2] global 2 B");
    }

    void parametersPastTheLimitAreNotRead()
    {
        QByteArray parameters;
        for (int index = 0; index < 1025; ++index)
            parameters += 'x' + QByteArray::number(index) + ": T.Tensor((1,), 'int8'), ";
        const SnapshotPtr snapshot =
            analyseStatically(imports + ("@T.prim_func\ndef a(" + parameters + "):\n    pass\n"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"4:5 note TS015"});
        QCOMPARE(snapshot->kernels[0].plan->facts.buffers.size(), 1024U);
    }

    void hugeConstantsStayNames()
    {
        const QByteArray constants = "a = 9**9**9\nb = 1 << 64\nc = len('x' * 10**12)\nd = len(list(range(10**12)))\n";
        const SnapshotPtr snapshot = analyseStatically(imports + constants + kernel("k", "a, b, c, d"));
        QCOMPARE(hintOn(*snapshot, "def k"), "i8[a, b, c, d] global");
    }

    void anEditorCompilesOneKernelOfVeryMany()
    {
        QByteArray text = imports;
        for (size_t index = 0; index <= mostKernelsCompiled; ++index)
            text += kernel('k' + QByteArray::number(qulonglong{index}), "8");
        Options options = compiling("sm_80", Stage::Shapes);
        options.isInteractive = true;
        options.selectedKernel = "k7";
        const SnapshotPtr snapshot = analyse(writeFile("limits/many.py", {}), text, options);
        QVERIFY(snapshot->kernels[7].current);
        QCOMPARE(std::ranges::count(snapshot->kernels, Progress::Static, &KernelState::progress), 200);
    }

    void aLayoutPastTheLimitIsNotDrawn()
    {
        const QByteArray body = "    with T.Kernel(1, threads=128):\n"
                                "        tile = T.alloc_fragment((1 << 22,), 'int8')\n"
                                "        T.copy(X, tile)\n";
        const QString path = writeFile("limits/tile.py", imports + kernel("k", "1 << 22", body));
        const Outcome outcome = command({"layout", path, "tile", "--python", python(), "--target", "sm_80"});
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.err.contains("over 2,097,152 elements"), qPrintable(outcome.err));
    }

    void aMessagePastTheLimitIsRefusedAtItsHeader()
    {
        MessageBuffer buffer;
        buffer.append("Content-Length: 67108865\r\n\r\n");
        QVERIFY(buffer.take().value().error.contains("at most 67108864"));
        buffer.append(QByteArray(100'000, 'x'));
        QVERIFY(!buffer.take());
        buffer.append(framed("{\"id\": 1}"));
        QCOMPARE(buffer.take().value().object.value("id"), 1);
    }
};

TILESCOPE_TEST(LimitsTest)

} // namespace tilescope::test

#include "limits_test.moc"
