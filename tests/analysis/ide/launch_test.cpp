#include "analysis/ide/diagnostics.h"
#include "analysis/ide/kernel_summary.h"
#include "tests/support/support.h"

namespace tilescope::test {

/// Launches that compile and cannot start, and sizes that only a compiler knows.
class LaunchTest : public QObject {
    Q_OBJECT

    static QStringList errorsIn(const QString& name, const QByteArray& text, const QString& target)
    {
        QStringList errors;
        for (const Diagnostic& found :
             diagnostics(*analyse(writeFile("launches/" + name, text), text, compiling(target)))) {
            if (found.severity == Severity::Error)
                errors.append(found.code + ' ' + found.message);
        }
        return errors;
    }

    static QByteArray cuda(const QByteArray& attributes, const QByteArray& launch)
    {
        return "__global__ void " + attributes
               + " k(float* p) {\n    extern __shared__ float s[];\n"
                 "    p[0] = s[threadIdx.x];\n}\nvoid run(float* p) { "
               + launch + "(p); }\n";
    }

    static QByteArray triton(const QByteArray& body, const QByteArray& launch)
    {
        return "import torch, triton\nimport triton.language as tl\n@triton.jit\ndef k(p):\n    " + body
               + "\nx = torch.empty(1 << 20, device='cuda', dtype=torch.float16)\n" + launch + '\n';
    }

    static QByteArray tileLang(const QByteArray& launch)
    {
        return imports
               + ("@T.prim_func\ndef k(A: T.Tensor((8,), 'float32')):\n    with " + launch
                  + " as b:\n        A[0] = 1.0\n");
    }

    static QString shapesIn(const Snapshot& snapshot)
    {
        QStringList shapes;
        for (const BufferSummary& array : summariseBuffers(snapshot.file(), *snapshot.selected(), Staleness::Excluded))
            shapes.append(array.buffer.name + '=' + array.buffer.shape.at(0).text);
        return shapes.join(' ');
    }

private slots:
    void obstacles_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("target");
        QTest::addColumn<QString>("error");
        const QByteArray store = "tl.store(p + tl.arange(0, 4096), 1.0)";
        const QByteArray product = "i = tl.arange(0, 512)[:, None]\n    j = tl.arange(0, 16)[None, :]\n"
                                   "    a = tl.load(p + i * 16 + j)\n"
                                   "    tl.store(p + i * 256 + tl.arange(0, 256)[None, :], tl.dot(a, tl.load(p + "
                                   "tl.arange(0, 16)[:, None] * 256 + tl.arange(0, 256)[None, :])))";
        const QByteArray optIn = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16); ";
        QTest::newRow("warps.py") << triton(store, "k[(1,)](x, num_warps=64)") << "sm_80"
                                  << "TS019 A block has 2,048";
        QTest::newRow("tall.py") << triton(store, "k[(1, 100000)](x)") << "sm_80"
                                 << "TS019 The grid has 100,000";
        QTest::newRow("long.py") << triton(store, "k[(100000,)](x)") << "sm_80"
                                 << "";
        QTest::newRow("ctas.py") << triton(store, "k[(3,)](x, num_ctas=2)") << "sm_90a"
                                 << "";
        QTest::newRow("tmem.py") << triton(product, "k[(1,)](x, num_warps=8)") << "sm_100a"
                                 << "TS019 It allocates 1,024 columns";
        QTest::newRow("uneven.py") << tileLang("T.ClusterKernel(3, cluster_dims=2)") << "sm_90a"
                                   << "TL011 The grid has 3";
        QTest::newRow("even.py") << tileLang("T.ClusterKernel(4, cluster_dims=2)") << "sm_90a"
                                 << "";
        QTest::newRow("huge.py") << tileLang("T.ClusterKernel(32, cluster_dims=32)") << "sm_90a"
                                 << "TL011 A cluster has 32";
        QTest::newRow("dynamic.cu") << cuda("", "k<<<1, 32, 1 << 16>>>") << "sm_80"
                                    << "TS013 It needs 65,536";
        QTest::newRow("raised.cu") << cuda("", optIn + "k<<<1, 32, 1 << 16>>>") << "sm_80"
                                   << "";
        QTest::newRow("beyond.cu") << cuda("", optIn + "k<<<1, 32, 1 << 20>>>") << "sm_80"
                                   << "TS013 It needs 1,048,576";
        QTest::newRow("fraction.py") << triton(store, "k[(4096 / 64,)](x)") << "sm_80"
                                     << "TS019 The grid is (64.0,)";
        QTest::newRow("negative.py") << triton(store, "k[(-1,)](x)") << "sm_80"
                                     << "TS019 The grid has -1";
        QTest::newRow("empty.cu") << cuda("", "k<<<0, 32>>>") << "sm_80"
                                  << "TS019 The grid has 0";
        QTest::newRow("short.cu") << cuda("", optIn + "k<<<1, 32, 70000>>>") << "sm_80"
                                  << "TS013 It is launched with 70,000";
        QTest::newRow("carved.cu") << cuda(
            "", "cudaFuncSetAttribute(k, cudaFuncAttributePreferredSharedMemoryCarveout, 50); k<<<1, 32, 1 << 16>>>")
                                   << "sm_80"
                                   << "TS013 It needs 65,536";
        QTest::newRow("narrowed.cu") << cuda("", "k<<<1, (unsigned char)2080>>>") << "sm_80"
                                     << "";
        QTest::newRow("unsigned.cu") << cuda("", "k<<<1, (-1 < 1u ? 2048 : 32)>>>") << "sm_80"
                                     << "";
        QTest::newRow("bounds.cu") << cuda("__launch_bounds__(128)", "k<<<1, 256>>>") << "sm_80"
                                   << "TS019 A block has 256";
        QTest::newRow("deep.cu") << cuda("", "k<<<1, dim3(1, 1, 128)>>>") << "sm_80"
                                 << "TS019 A block has 128 threads along z";
        QTest::newRow("cluster.cu") << cuda("__cluster_dims__(2, 1, 1)", "k<<<5, 32>>>") << "sm_90a"
                                    << "TS019 The grid has 5";
    }

    void obstacles()
    {
        QFETCH(QByteArray, text);
        QFETCH(QString, target);
        QFETCH(QString, error);
        const QStringList errors = errorsIn(QTest::currentDataTag(), text, target);
        QVERIFY2(error.isEmpty() ? errors.isEmpty() : errors.size() == 1 && errors[0].startsWith(error),
                 qPrintable(errors.join('\n')));
    }

    void constantsFollowTheirScopes()
    {
        const QByteArray text =
            "constexpr int R = 2, Q = 3;\n"
            "struct Small { static constexpr int R = 8; };\nstruct Large { static constexpr int R = 64; };\n"
            "namespace x { constexpr int Q = 16; namespace y { constexpr int Q = 32, P = Q + 1; } }\n"
            "enum { E = 5 };\nenum class F { E = 6 };\n"
            "namespace x {\n__global__ void k() {\n"
            "    __shared__ float a[Small::R], b[R], c[Q], d[y::Q], e[y::P], f[E], g[(int)F::E], h[Other::R];\n}\n}\n";
        Options options;
        options.mayRun = false;
        QCOMPARE(shapesIn(*analyse(writeFile("launches/scopes.cu", text), text, options)),
                 "a=8 b=2 c=16 d=32 e=33 f=5 g=6 h=Other::R");
    }

    void headersHaveTheirSay()
    {
        writeFile("launches/sizes.h", "#define TILE 64\nconstexpr int ROWS = 12;\n");
        const QByteArray text = "#include <cstdio>\n#include <cuda_runtime.h>\n#include \x22sizes.h\x22\n#ifndef "
                                "TILE\n#define TILE 16\n#endif\n"
                                "#if __CUDACC_VER_MAJOR__ >= 11\n#define NEW 4\n#else\n#define NEW 2\n#endif\n"
                                "__global__ void k(float* p) {\n    __shared__ float s[TILE], r[ROWS], n[NEW];\n"
                                "    int t = threadIdx.x;\n    s[t] = r[t] = n[t] = p[t];\n    __syncthreads();\n    "
                                "p[t] = s[t / 2] + r[t / 2] + n[t / 2];\n}\n"
                                "void run(float* p) { k<<<1, TILE>>>(p); }\n";
        const QString path = writeFile("launches/header.cu", text);
        Options options = compiling("sm_80");
        const SnapshotPtr compiled = analyse(path, text, options);
        QCOMPARE(shapesIn(*compiled), "s=64 r=12 n=4");
        QCOMPARE(summariseLaunches(compiled->file(), *compiled->selected(), Staleness::Excluded).at(0).block[0].value,
                 64);
        options.mayRun = false;
        QCOMPARE(shapesIn(*analyse(path, text, options)), "s=TILE r=ROWS n=4");
    }

    void aFlagWidensTheWavefront()
    {
        const QByteArray text = "constexpr int kLanes = 1 << 5;\n__global__ void k(unsigned long long* p) {\n"
                                "    int group = threadIdx.x / kLanes;\n    p[group] = __ballot(p[0] > 0);\n}\n";
        Options options = compiling("gfx1100");
        options.mayRun = false;
        const QString path = writeFile("launches/lanes.hip", text);
        QCOMPARE(problemsOf(*analyse(path, text, options)), QStringList());
        options.arguments.insert("flags", "'-mwavefrontsize64'");
        QCOMPARE(problemsOf(*analyse(path, text, options)), QStringList{"3:17 warning HIP004"});
    }

    void whatPythonAcceptsIsNoSyntaxError()
    {
        for (const char* text :
             {"def f():\n    return dx, *[None] * 3\n", "x = *(1, 2), 3\n", "def f():\n    yield *[1], 2\n",
              "for i in *[1], *[2]:\n    pass\n", "def f():\n    (a.\nb)\n    return [1 +\n  2]\n",
              "print(f'{'#'.join(x)} {'(' + y}')\n", "x = f'{a +\n b:>{w}}'\n", "if x:\n    a\n\f    b\n",
              "def f[T = int,\n *U = *V[int]](x): pass\n", "class A[T: int = B]:\n    pass\n", "type X[T = int] = T\n",
              "x[*(1, 2)] = 1\n"})
            QVERIFY2(parseSource("a.py", text)->errors().empty(), text);
        for (const char* text : {"return dx, *[None] * * 3\n", "x = f'{a\ny = 2\n", "x = *\n"})
            QVERIFY2(!parseSource("a.py", text)->errors().empty(), text);
    }
};

TILESCOPE_TEST(LaunchTest)

} // namespace tilescope::test

#include "launch_test.moc"
