#include "analysis/runtime/storage/trust.h"
#include "tests/support/support.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope::test {

class CommandTest : public QObject {
    Q_OBJECT

    const QString m_gemm = sourcePath("tests/data/kernels/scaled_gemm.py");

private slots:
    void jsonHasThePromisedKeys()
    {
        const Outcome outcome =
            command({"inspect", m_gemm, "--json", "--target", "A100", "--python", replayingPython()});
        QCOMPARE(outcome.status, 0);
        const QJsonDocument report = QJsonDocument::fromJson(outcome.out.toUtf8());
        QCOMPARE(report["version"], 1);
        QCOMPARE(report["file"], m_gemm);
        QCOMPARE(report["diagnostics"], QJsonArray());
        const QJsonValue kernel = report["kernels"][0];
        QCOMPARE(kernel["name"], "scaled_gemm");
        QCOMPARE(kernel["dialect"], "tilelang");
        QCOMPARE(kernel["line"], 6);
        QCOMPARE(kernel["status"], "compiled");
        QCOMPARE(kernel["target"], "sm_80");
        QCOMPARE(kernel["arguments"]["M"], "1024");

        const QJsonValue launch = kernel["launches"][0];
        QCOMPARE(launch["grid"], QJsonArray({8, 8, 1}));
        QCOMPARE(launch["block"], QJsonArray({128, 1, 1}));
        QCOMPARE(launch["shared_bytes"], 32768);
        QVERIFY(launch["registers"].toInt() > 170);
        QCOMPARE(launch["spill_bytes"], 0);
        QCOMPARE(launch["blocks_per_sm"], 2);
        const QJsonObject acc{{"name", "acc"},      {"line", 16},          {"shape", QJsonArray{128, 128}},
                              {"dtype", "float32"}, {"scope", "fragment"}, {"stages", 1}};
        QCOMPARE(kernel["buffers"][5], acc);
        QVERIFY(report["hints"].toArray().contains(
            QJsonObject{{"line", 16}, {"column", 16}, {"label", "f32[128, 128] fragment 64 KiB, 128/thread"}}));

        QStringList kinds;
        for (const QJsonValue listing : kernel["listings"].toArray()) {
            kinds.append(listing["kind"].toString());
            QCOMPARE(listing["source_lines"].toArray().size(), listing["text"].toString().count('\n') + 1);
            QVERIFY(listing["source_lines"][0].isNull());
            QCOMPARE(listing["source_lines"].toArray().contains(21), kinds.last() != "host");
        }
        kinds.sort();
        QCOMPARE(kinds, QStringList({"cuda", "host", "lowered", "ptx", "sass", "tir"}));
    }

    void emitPrintsOneListing()
    {
        const Outcome outcome =
            command({"inspect", m_gemm, "--emit", "cuda", "--set", "tile_k=64", "--python", replayingPython()});
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome.out.startsWith("#if") && outcome.out.contains("k < 16"));
        QVERIFY(outcome.err.contains("note TS006"));
        QCOMPARE(command({"inspect", m_gemm, "--emit", "ptx", "--python", "/no/python"}).status, 2);
        QCOMPARE(command({"inspect", m_gemm, "--emit", "ptx", "--target", "metal", "--python", "/no/python"}).status,
                 2);
    }

    void staticRunsNothing()
    {
        const QString marker = writeFile("static/marker", {});
        const QString interpreter = writeProgram("static/.venv/bin/python", "echo ran >'" + marker.toUtf8() + "'");
        const QString path = writeFile("static/含 空格.py", readFile(m_gemm).replace("M=1024, N", "M, N"));
        const Outcome outcome = program({"inspect", "--static", "--json", path});
        QCOMPARE(outcome.status, 0);
        const QJsonValue kernel = QJsonDocument::fromJson(outcome.out.toUtf8())["kernels"][0];
        QCOMPARE(kernel["status"], "static");
        QCOMPARE(kernel["buffers"][0]["shape"], QJsonArray({"M", 1024}));
        QVERIFY(kernel["launches"][0]["registers"].isNull());
        QVERIFY(program({"inspect", "--static", "--set", "M=8", path}).out.contains("# f16[8, 1024] global 16 KiB"));
        QCOMPARE(readFile(marker), "");
        program({"inspect", "--set", "M=8", path});
        QCOMPARE(readFile(marker), "ran\n");
    }

    void checkTakesFilesAndFolders()
    {
        const QString good = writeFile("folder/good.py", readFile(m_gemm));
        const QString bad =
            writeFile("folder/sub/bad.py", readFile(m_gemm).replace("T.clear(acc)", "T.clear(missing)"));
        writeFile("folder/plain.py", "print(");
        writeFile("folder/.hidden/bad.py", readFile(bad));
        const QStringList options{"--target", "sm_80", "--up-to", "tir", "--python", replayingPython()};
        const Outcome outcome = command(QStringList{"check", QFileInfo(good).path()} + options);
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.out.startsWith(bad + ":17:13: error TS009: ") && outcome.out.count('\n') == 1,
                 qPrintable(outcome.out));
        QCOMPARE(command(QStringList{"check", good} + options).status, 0);
        const Outcome json = command(QStringList{"check", "--json", good, "/no/file.py", bad} + options);
        QCOMPARE(json.status, 2);
        QCOMPARE(QJsonDocument::fromJson(json.out.toUtf8()).array().size(), 2);
    }

    void wrongUsage_data()
    {
        QTest::addColumn<QStringList>("arguments");
        const auto row = [this](const char* message, const QStringList& options) {
            QTest::newRow(message) << QStringList{"inspect", m_gemm, "--static"} + options;
        };
        row("the nearest is sm_80", {"--target", "sm_8O"});
        row("The kernels are: scaled_gemm", {"--kernel", "other"});
        row("no parameter is named m", {"--set", "m=1"});
        row("Expected NAME=VALUE", {"--set", "M"});
        row("is not one of", {"--up-to", "cubin"});
        row("--frobnicate", {"--frobnicate"});
        QTest::newRow("Cannot read /no/file.py") << QStringList{"inspect", "/no/file.py"};
        QTest::newRow("is not a folder") << QStringList{"trust", m_gemm};
    }

    void wrongUsage()
    {
        QFETCH(QStringList, arguments);
        const Outcome outcome = program(arguments);
        QCOMPARE(outcome.status, 2);
        QVERIFY2(outcome.err.contains(QTest::currentDataTag()), qPrintable(outcome.err));
        QCOMPARE(outcome.out, QString());
    }

    void trustIsGivenListedAndWithdrawn()
    {
        const QString file = writeFile("trusted/k.py", {});
        QCOMPARE(program({"trust", QFileInfo(file).path()}).status, 0);
        QVERIFY(isTrusted(file));
        QVERIFY(program({"trust"}).out.contains(QFileInfo(file).canonicalPath()));
        QCOMPARE(program({"trust", "--remove", QFileInfo(file).path()}).status, 0);
        QVERIFY(!isTrusted(file));
    }

    void doctorAndTargets()
    {
        QVERIFY(command({"doctor", "--python", "/no/python"})
                    .out.contains(QRegularExpression("MISSING +tilelang +Cannot start")));
        QVERIFY(command({"targets"}).out.contains(QRegularExpression("A100 +sm_80 +Ampere +8.0 +108 +32 +166,912")));
    }

    void theProgramNeedsNoGuiLibrary()
    {
        QProcess ldd;
        ldd.start("ldd", {QCoreApplication::applicationDirPath() + "/tilescope"});
        QVERIFY(ldd.waitForFinished());
        const QByteArray libraries = ldd.readAll();
        QVERIFY(libraries.contains("Qt6Core") && !libraries.contains("Qt6Gui"));
    }
};

TILESCOPE_TEST(CommandTest)

} // namespace tilescope::test

#include "command_test.moc"
