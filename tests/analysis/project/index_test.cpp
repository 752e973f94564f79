#include "analysis/runtime/projects/indexer.h"
#include "tests/support/support.h"

#include <QSignalSpy>

namespace tilescope::test {

class IndexTest : public QObject {
    Q_OBJECT

    const QByteArray m_kernel = "import triton\n@triton.jit\ndef fill(x):\n    pass\ndef launch(x):\n    fill[1,](x)\n";

    static QStringList callers(const ProjectIndex& index, const QString& file)
    {
        QStringList found;
        for (const Caller* caller : index.callersOf(file, {"fill"}))
            found.append(index.project().relative(caller->file) + ' ' + caller->sought.keys().join(' '));
        return found;
    }

    QString makeProject(const QString& name) const
    {
        writeFile(name + "/src/lib/ops/fill.py", m_kernel);
        return QFileInfo(writeFile(name + "/pyproject.toml", {})).path();
    }

private slots:
    void aTestIsFoundThrough_data()
    {
        QTest::addColumn<QByteArray>("package");
        QTest::addColumn<QByteArray>("test");
        const auto row = [](const char* name, const QByteArray& package, const QByteArray& test) {
            QTest::newRow(name) << package << test;
        };
        row("a namespace package", {}, "import lib.ops.fill\ndef test_it():\n    lib.ops.fill.launch(1)\n");
        row("a re-export", "from .ops.fill import (\n    launch as go,  # why\n)\n",
            "import lib as l\ndef test_it():\n    l.go(1)\n");
        row("a star", "from .ops.fill import *\n", "from lib import *\ndef test_it():\n    launch(1)\n");
        row("a lazy export", "def __getattr__(name): ...\n", "from lib import launch\ndef test_it():\n    launch(1)\n");
        row("a class", "from lib.ops import fill\nclass Op:\n    def go(self):\n        fill.launch(1)\n",
            "def test_it():\n    from lib import Op\n    Op().go()\n");
        row("a table", "from .ops.fill import launch\nOPS = {'a': launch}\n",
            "import lib\n@mark(lib.OPS)\ndef test_it(op): op()\n");
        row("an operator", "from .ops.fill import launch\n@custom_op('lib::go')\ndef _go(x): launch(x)\n",
            "def test_it():\n    torch.ops.lib.go.default(1)\n");
        row("a fixture", {}, "def test_it(filler):\n    filler(1)\n");
    }

    void aTestIsFoundThrough()
    {
        QFETCH(QByteArray, package);
        QFETCH(QByteArray, test);
        const QString name = QStringLiteral("index/") + QTest::currentDataTag();
        const QString root = makeProject(name);
        if (!package.isEmpty())
            writeFile(name + "/src/lib/__init__.py", package);
        writeFile(name + "/tests/conftest.py", "from lib.ops.fill import launch\ndef filler():\n    return launch\n");
        writeFile(name + "/tests/unit/test_a.py", test + "def test_other():\n    'launch(1)'  # lib.go\n");
        QCOMPARE(callers(*indexProject(readProject(root, true)).index, root + "/src/lib/ops/fill.py"),
                 QStringList{"tests/unit/test_a.py test_it"});
    }

    void testsComeBeforeScriptsAndBenchmarks()
    {
        const QString root = makeProject("index/order");
        for (const char* file : {"benchmarks/a.py", "examples/b.py"})
            writeFile(QStringLiteral("index/order/") + file, "from lib.ops.fill import launch\nlaunch(1)\n");
        for (const char* file : {"test_all.py", "test_fill.py"})
            writeFile(QStringLiteral("index/order/") + file,
                      "from lib.ops.fill import launch\ndef test_it(): launch(1)\n");
        QCOMPARE(callers(*indexProject(readProject(root, true)).index, root + "/src/lib/ops/fill.py"),
                 QStringList({"test_fill.py test_it", "test_all.py test_it", "examples/b.py ", "benchmarks/a.py "}));
    }

    void itFollowsTheDisk()
    {
        const QString root = makeProject("index/watched");
        Indexer indexer(readProject(root, true), true);
        indexer.refresh({}, {});
        QVERIFY(QSignalSpy(&indexer, &Indexer::refreshed).wait(patience));
        const QString file = root + "/src/lib/ops/fill.py";
        const ModulePtr unchanged = indexer.index()->modules()[file];
        writeFile("index/watched/test_new.py", "from lib.ops.fill import launch\ndef test_one(): launch(1)\n");
        QTRY_COMPARE(callers(*indexer.index(), file), QStringList{"test_new.py test_one"});
        writeFile("index/watched/test_new.py", "from lib.ops.fill import launch\ndef test_two(): launch(1)\n");
        QTRY_COMPARE(callers(*indexer.index(), file), QStringList{"test_new.py test_two"});
        QCOMPARE(indexer.index()->modules()[file], unchanged);
    }

    void anUntrustedProjectIsNeitherObeyedNorSearched()
    {
        const QString root = makeProject("index/untrusted");
        const QString mark = writeFile("index/untrusted/mark", {});
        const QString own = wrappedPython("projects", "echo ran > '" + mark.toUtf8() + "'");
        writeFile("index/untrusted/tilescope.toml", "python = '" + own.toUtf8() + "'\nignore = ['TS']\n");
        writeFile("index/untrusted/test_it.py", "from lib.ops.fill import launch\ndef test_one(): launch(1)\n");
        Options options = compiling("sm_80", Stage::Shapes);
        options.isPythonUsual = true;
        options.environmentHomes = {root + "/src"};
        const SnapshotPtr snapshot = analyse(root + "/src/lib/ops/fill.py", m_kernel, options);
        QCOMPARE(problemsOf(*snapshot), QStringList{"3:5 note TS003"});
        QVERIFY(snapshot->selected()->whyNotFound.isEmpty() && readFile(mark).isEmpty());
    }

    void anEditorGetsCallsAsTheyComeAndCanCancel()
    {
        const QString path = sourcePath("tests/data/library/src/shelf/kernels/rows.py");
        Options options = compiling("sm_80", Stage::Shapes);
        options.isInteractive = true;
        options.usesCache = false;
        Workspace workspace(compiler());
        workspace.open(path, readFile(path), options);
        workspace.waitUntilAnalysed();
        QVERIFY(workspace.snapshot(path)->selected()->isBusy());
        QCOMPARE(problemsOf(*workspace.snapshot(path)), QStringList());
        workspace.cancel(path);
        QVERIFY(workspace.isSettled());
        workspace.recompile(path);
        workspace.waitUntilSettled();
        QCOMPARE(hintOn(*workspace.snapshot(path), "at = tl.program_id(0) * stride"), "i32[1024]");
    }
};

TILESCOPE_TEST(IndexTest)

} // namespace tilescope::test

#include "index_test.moc"
