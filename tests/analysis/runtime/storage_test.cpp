#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/storage/trust.h"
#include "tests/support/support.h"

#include <QDir>

namespace tilescope::test {

class StorageTest : public QObject {
    Q_OBJECT

private slots:
    void savingKeepsEveryByte_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("text");
        QTest::newRow("mixed line ends") << QByteArray("a\r\nb\nc\r") << "a\r\nb\nc\r";
        QTest::newRow("byte order mark") << QByteArray("\xEF\xBB\xBF# \xE4\xB8\xAD\n") << "# 中\n";
        QTest::newRow("gbk") << QByteArray("#!/bin/python\r\n# -*- coding: gbk -*-\r\n# \xD6\xD0\r\n")
                             << "#!/bin/python\r\n# -*- coding: gbk -*-\r\n# 中\r\n";
        QTest::newRow("latin-1") << QByteArray("# coding=latin_1\n# \xE9\n") << "# coding=latin_1\n# é\n";
        QTest::newRow("empty") << QByteArray() << "";
    }

    void savingKeepsEveryByte()
    {
        QFETCH(QByteArray, bytes);
        const QString path = writeFile("encodings/a 文件.py", bytes);
        const TextFile file = readTextFile(path);
        QCOMPARE(file.error, QString());
        QTEST(QString::fromUtf8(file.utf8), "text");
        QCOMPARE(writeTextFile(path, file.utf8, file.encoding), QString());
        QCOMPARE(readFile(path), bytes);
    }

    void whatCannotBeReadOrSavedSaysWhy()
    {
        QVERIFY(readTextFile(writeFile("bad.py", "x = 1\n# \xD6\xD0\n")).error.contains("line 2 is not valid utf-8"));
        QVERIFY(readTextFile(writeFile("bad.py", "# coding: klingon\n")).error.contains("unknown encoding"));
        QVERIFY(readTextFile(writeFile("bad.py", QByteArray("\xFF\xFEx\0", 4))).error.contains("UTF-16"));
        const QString path = writeFile("latin.py", "# coding: latin-1\n");
        QVERIFY(writeTextFile(path, "# coding: latin-1\n# 中\n", {}).contains("line 2 has a character"));
        QCOMPARE(readFile(path), "# coding: latin-1\n");
    }

    void savingKeepsLinksAndPermissions()
    {
        const QString real = writeProgram("linked/real.py", "");
        QVERIFY(QFile::link(real, real + ".link"));
        QCOMPARE(writeTextFile(real + ".link", "new", {}), QString());
        QCOMPARE(readFile(real), "new");
        QVERIFY(QFileInfo(real + ".link").isSymLink() && QFileInfo(real).isExecutable());
    }

    void trustCoversSubfoldersOnly()
    {
        const QString inside = writeFile("trust/project/sub/k.py", {});
        const QString neighbour = writeFile("trust/project2/k.py", {});
        const QString folder = QFileInfo(inside).path() + "/..";
        QVERIFY(QFile::link(neighbour, folder + "/out.py") && QFile::link(inside, neighbour + ".in"));
        QCOMPARE(setTrusted(folder, true), QString());
        QVERIFY(isTrusted(inside));
        QVERIFY(!isTrusted(neighbour) && !isTrusted(folder + "/out.py") && !isTrusted(neighbour + ".in"));
        QCOMPARE(setTrusted(folder, false), QString());
        QVERIFY(!isTrusted(inside));
    }

    void version1OfTheTrustFileOpens()
    {
        QDir().mkpath(configFolder());
        QCOMPARE(writeTextFile(configFolder() + "/trusted-folders.json", R"({"version": 1, "folders": ["/a/b"]})", {}),
                 QString());
        QCOMPARE(trustedFolders(), QStringList{"/a/b"});
        QCOMPARE(setTrusted("/a/b", false), QString());
    }

    void damagedAndLaterFilesAreNotLost()
    {
        const QString path = writeFile("stored.json", R"({"version": 2, "new": 1})");
        QVERIFY(StoredJson(path, 1).update([](QJsonObject&) {}).contains("a later Tilescope"));
        QCOMPARE(readFile(path), R"({"version": 2, "new": 1})");
        writeFile("stored.json", "{\"vers");
        QCOMPARE(StoredJson(path, 1).update([](QJsonObject& object) { object["a"] = 1; }), QString());
        QCOMPARE(StoredJson(path, 1).read().value("a").toInt(), 1);
        QCOMPARE(readFile(path + ".damaged"), "{\"vers");
    }

    void interpretersHaveAnOrder()
    {
        const QString local = writeProgram("order/.venv/bin/python", "");
        const QString active = writeProgram("order/active/bin/python", "");
        const QString file = writeFile("order/deep/k.py", {});
        QCOMPARE(findInterpreter({}, file), local);
        qputenv("VIRTUAL_ENV", active.chopped(11).toUtf8());
        const QString withActive = findInterpreter({}, file);
        const QString withPreferred = findInterpreter(local.chopped(11), file);
        qunsetenv("VIRTUAL_ENV");
        QCOMPARE(withActive, active);
        QCOMPARE(withPreferred, local);
        QCOMPARE(findInterpreter({}, file, {local.chopped(17)}), local);
        QVERIFY(findInterpreter({}, file, {QFileInfo(file).path()}) != local);
    }

    void doctorRunsNothingOfAnUntrustedFolder()
    {
        const QString folder = QFileInfo(writeFile("doctor/sitecustomize.py", "open(__file__ + '.ran', 'w')\n")).path();
        writeProgram("doctor/.venv/bin/python", "touch \"$0.ran\"");
        const auto doctor = [&folder](const QString& searchPath) {
            QProcess process;
            process.setWorkingDirectory(folder);
            process.start(
                "env", {"PYTHONPATH=" + searchPath, QCoreApplication::applicationDirPath() + "/tilescope", "doctor"});
            process.waitForFinished(patience);
            return process.readAll();
        };
        for (const char* searchPath : {":/nowhere", "/nowhere:", "."}) {
            QVERIFY(doctor(searchPath).contains("its folder is not trusted"));
            QVERIFY(!QFileInfo::exists(folder + "/.venv/bin/python.ran"));
            QVERIFY(!QFileInfo::exists(folder + "/sitecustomize.py.ran"));
        }
        QCOMPARE(setTrusted(folder, true), QString());
        doctor({});
        QVERIFY(QFileInfo::exists(folder + "/.venv/bin/python.ran"));
        QCOMPARE(setTrusted(folder, false), QString());
    }
};

TILESCOPE_TEST(StorageTest)

} // namespace tilescope::test

#include "storage_test.moc"
