#include "analysis/ide/diagnostics.h"
#include "tests/support/support.h"

namespace tilescope::test {

class ArgumentsTest : public QObject {
    Q_OBJECT

    /// A file with the kernel `k(M, N=2, dtype="float16")` on line 6, and `above` on line 4.
    static QByteArray file(const QByteArray& above, const QByteArray& below = {})
    {
        return imports
               + ("import argparse, dataclasses, functools, itertools, pytest, torch\n" + above
                  + "\n@tilelang.jit\ndef k(M, N=2, dtype='float16'):\n"
                    "    @T.prim_func\n    def main(X: T.Tensor((M, N), dtype)):\n        pass\n    return main\n"
                  + below + '\n');
    }

    static QByteArray applied(const Snapshot& snapshot)
    {
        const TextEdit edit = diagnostics(snapshot).at(0).fixes.at(0).edit;
        return QByteArray(snapshot.text().bytes())
            .replace(edit.range.begin, edit.range.end - edit.range.begin, edit.text.toUtf8());
    }

private slots:
    void directiveValues_data()
    {
        QTest::addColumn<QByteArray>("directive");
        QTest::addColumn<QString>("hint");
        const auto row = [](const char* directive, const char* hint) {
            QTest::newRow(directive) << QByteArray(directive) << hint;
        };
        row("# <typecheck> M=8, N=4, kernel=k", "f16[8, 4] global 64 B");
        row("#<typecheck> M = 8 N = 4  # why", "f16[8, 4] global 64 B");
        row("# <typecheck> M=2 * (3 + 1), dtype=int8,", "i8[8, 2] global 16 B");
        row("# <typecheck> M=(1, 8)[1], dtype=T.float32, target=cuda -arch=sm_80", "f32[8, 2] global 64 B");
        row("# <typecheck> M=MockTensor((3, 8), dtype=\"bfloat16\").shape[1], dtype='int32'", "i32[8, 2] global 64 B");
    }

    void directiveValues()
    {
        QFETCH(QByteArray, directive);
        const SnapshotPtr snapshot = analyseStatically(file(directive));
        QCOMPARE(problemsOf(*snapshot), QStringList());
        QTEST(hintOn(*snapshot, "def main"), "hint");
    }

    void directiveMistakes_data()
    {
        QTest::addColumn<QByteArray>("directive");
        QTest::addColumn<QString>("problem");
        const auto row = [](const char* settings, const char* problem) {
            QTest::newRow(settings) << "# <typecheck> M=1, " + QByteArray(settings) << problem;
        };
        row("1024", "4:20 error TS002");
        row("N=", "4:20 error TS002");
        row("N=(1, 2", "4:22 error TS002");
        row("M=2", "4:20 error TS002");
        row("n=2", "4:20 warning TS002");
        row("kernel=k, target=sm_81", "4:37 error TS005");
        row("N=MockTensor((1,), dtype='flaot16')", "4:45 error TS002");
        row("N=MockTensor(1, 2)", "4:22 error TS002");
    }

    void directiveMistakes()
    {
        QFETCH(QByteArray, directive);
        QTEST(problemsOf(*analyseStatically(file(directive))).join('|'), "problem");
    }

    void aDirectiveBelongsToTheKernelItNamesOrStandsAbove()
    {
        const QByteArray other = "@tilelang.jit\ndef other(M=1):\n    pass\n";
        QCOMPARE(analyseStatically(file("# <typecheck> M=8", other))->kernels[1].plan->arguments[0].code, "1");
        QCOMPARE(analyseStatically("# <typecheck> M=8\n" + file("", other))->kernels[1].plan->arguments[0].code, "8");
        const SnapshotPtr named = analyseStatically(file("# <typecheck> M=8, kernel=other", other));
        QCOMPARE(named->selected()->plan->definition.name, "other");
        QCOMPARE(argumentsOf(*named), "M=8:directive");
        QCOMPARE(applied(*analyseStatically(file("# <typecheck> kernel=othr", other))),
                 file("# <typecheck> kernel=other", other));
    }

    void aMissingArgumentIsNamedAndHasAFix()
    {
        const SnapshotPtr snapshot = analyseStatically(file(""));
        QCOMPARE(problemsOf(*snapshot), QStringList{"6:5 note TS003"});
        QVERIFY(diagnostics(*snapshot).front().message.contains("a value for M. Nothing in this file calls it."));
        QCOMPARE(applied(*snapshot), file("\n# <typecheck> M="));
        QCOMPARE(applied(*analyseStatically(file("# <typecheck> N=3"))), file("# <typecheck> N=3, M="));
    }

    void sourcesHaveAnOrder()
    {
        Options options;
        options.arguments = {{"dtype", "'int8'"}};
        const QByteArray text = file("# <typecheck> N=5, dtype=int32", "k(3, 4, 'float32')");
        QCOMPARE(argumentsOf(*analyseStatically(text, options)), "M=3:call-site N=5:directive dtype=\"int8\":user");
    }

    void callSites_data()
    {
        QTest::addColumn<QByteArray>("script");
        QTest::addColumn<QString>("values");
        const auto row = [](const char* name, const char* script, const char* values) {
            QTest::newRow(name) << QByteArray(script) << values;
        };
        row("positional and keyword", "k(8, N=4)", "8 4");
        row("locals and defaults",
            "def run(m=4):\n    n = m // 2\n    k(m * 2, n * 2)\nif __name__ == '__main__':\n    run()", "8 4");
        row("an uncalled function", "def run(m=8):\n    k(m)", "8");
        row("argparse",
            "p = argparse.ArgumentParser()\np.add_argument('-m', '--row-count', type=int, default='8')\n"
            "p.add_argument('--wide', action='store_true')\na, _ = p.parse_known_args()\nk(a.row_count, 9 if a.wide "
            "else 4)",
            "8 4");
        row("behind a switch",
            "p = argparse.ArgumentParser()\np.add_argument('--size', choices=['s', 'l'], default='s')\n"
            "a = p.parse_args()\nif a.size != 's':\n    k({'s': 1, 'l': 8}[a.size])",
            "8");
        row("autograd",
            "class F(torch.autograd.Function):\n    @staticmethod\n    def forward(ctx, x):\n        "
            "ctx.save_for_backward(x)\n"
            "    @staticmethod\n    def backward(ctx, g):\n        k(*ctx.saved_tensors[0].shape)\nf = "
            "F.apply\nf(torch.ones(8, 4))",
            "8 4");
        row("dataclass", "@dataclasses.dataclass\nclass C:\n    m: int = 1\n    n: int = 4\nc = C(m=8)\nk(c.m, c.n)",
            "8 4");
        row("dict", "c = dict(M=1)\nc['M'] = 8\nc.update({'N': 4})\nk(**c)", "8 4");
        row("compile method", "k.compile(M=8, N=4)", "8 4");
        row("tensor shapes",
            "x = torch.randn(4, 2, 4, device='cuda').half().view(4, -1).t()\nm, n = x.shape\nk(m, x.size(-1))", "8 4");
        row("partial", "functools.partial(k, N=4)(8)", "8 4");
        row("a partial that other code has had",
            "import other\np = functools.partial(k, N=5)\nother.f(p)\np(9)\nk(8, 4)", "8 4");
        row("a module's methods",
            "class L(torch.nn.Module):\n    def __init__(self, m):\n        self.m = m\n"
            "    def forward(self, x):\n        return k(self.m, len(x))\nL(8)(torch.zeros(4))",
            "8 4");
        row("parametrize", "@pytest.mark.parametrize('m, n', [(8, 4), (1, 1)])\ndef test_k(m, n):\n    k(m, n)", "8 4");
        row("what Python must evaluate", "import sizes\ndef run():\n    k(sizes.rows(2) + 1)\nrun()",
            "sizes.rows(2) + 1");
        row("what depends on data", "def run(x):\n    k(8, x.max().item())\nrun(torch.randn(3))", "8");
        row("a change that may not happen",
            "def run(flag):\n    c = {'M': 8, 'N': 4}\n    if flag:\n        c['N'] = 5\n    k(**c)", "8");
    }

    void callSites()
    {
        QFETCH(QByteArray, script);
        const SnapshotPtr snapshot = analyseStatically(file("", script));
        QStringList values;
        for (const Argument& argument : snapshot->selected()->plan->arguments)
            values += argument.origin == Origin::CallSite ? QStringList{argument.code} : QStringList();
        QTEST(values.join(' '), "values");
    }

    void eachDifferentCallIsOffered()
    {
        const QByteArray text = file("", "for m in (8, 16, 8):\n    k(m)\nk(unknown())");
        QCOMPARE(analyseStatically(text)->selected()->plan->invocations.size(), 2U);
        Options options;
        options.kernels["k"].invocation = 1;
        QCOMPARE(hintOn(*analyseStatically(text, options), "def main"), "f16[16, 2] global 64 B");
    }

    void aFactoryTakesItsOptionsFromTheCompileCall()
    {
        const SnapshotPtr snapshot =
            analyseStatically(file("", "tilelang.compile(k(8), target='cuda -arch=sm_80', pass_configs={'a': 1})")
                                  .replace("@tilelang.jit", ""));
        const KernelPlan& plan = *snapshot->selected()->plan;
        QCOMPARE(plan.arguments[0].code, "8");
        QCOMPARE(plan.target.target.shortName(), "sm_80");
        QCOMPARE(plan.invocations[0].options["pass_configs"], "{\"a\": 1}");
    }

    void theFirstAutotuneConfigurationFillsTheGaps()
    {
        const QByteArray configs = "def configs():\n    grid = dict(M=range(8, 200), N=range(4, 200))\n"
                                   "    return [dict(zip(grid, row)) for row in itertools.product(*grid.values())]\n";
        QCOMPARE(argumentsOf(*analyseStatically(file(configs + "@tilelang.autotune(configs=configs())"))),
                 "M=8:autotune N=2:default dtype=\"float16\":default");
        QCOMPARE(argumentsOf(*analyseStatically(
                     file(configs + "@tilelang.autotune(configs=configs)").replace("N=2,", "N=None,"))),
                 "M=8:autotune N=4:autotune dtype=\"float16\":default");
        // TileLang tunes unless the call passes one of the configuration's values.
        QCOMPARE(argumentsOf(*analyseStatically(file("@tilelang.autotune(configs=[{'N': 4}])", "k(8)"))),
                 "M=8:call-site N=4:autotune dtype=\"float16\":default");
        QCOMPARE(argumentsOf(*analyseStatically(file("@tilelang.autotune(configs=[{'M': 1, 'N': 4}])", "k(8)"))),
                 "M=8:call-site N=2:default dtype=\"float16\":default");
    }

    void theSliceHoldsWhatTheKernelNeeds()
    {
        const SnapshotPtr snapshot = analyseStatically(
            "import sys, einops\nimport fla\nsys.path.append('..')\nimport tilelang.language as T\n"
            "SIZES = [1]; x = gpu()\nSIZES.append(2)\n@T.prim_func\ndef main(x: T.Tensor(SIZES, EXTRA)):\n    x[0] = "
            "1\n"
            "run(main)\nif __name__ == '__main__':\n    EXTRA = 'int8'\n    SIZES = None\n    bench()\n");
        QCOMPARE(
            runnableText(*snapshot->file().python(), snapshot->selected()->plan->slice),
            "import sys, einops\n\nsys.path.append('..')\nimport tilelang.language as T\nSIZES = [1]\nSIZES.append(2)\n"
            "@T.prim_func\ndef main(x: T.Tensor(SIZES, EXTRA)):\n    x[0] = 1\n\nif True:\n    EXTRA = 'int8'\n");
    }
};

TILESCOPE_TEST(ArgumentsTest)

} // namespace tilescope::test

#include "arguments_test.moc"
