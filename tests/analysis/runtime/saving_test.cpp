#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/storage/trust.h"
#include "tests/support/support.h"

#include <QDir>

#include <sys/stat.h>
#include <unistd.h>

namespace tilescope::test {
namespace {

struct stat statusOfFile(const QString& path)
{
    struct stat status {};
    stat(QFile::encodeName(path), &status);
    return status;
}

QStringList filesBeside(const QString& path)
{
    return QFileInfo(path).dir().entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

} // namespace

class SavingTest : public QObject {
    Q_OBJECT

private slots:
    void aFailedWriteLeavesTheFile_data()
    {
        QTest::addColumn<int>("room");
        QTest::addColumn<int>("size");
        QTest::newRow("no room") << 0 << 100;
        QTest::newRow("room for a part") << 50 << 100;
        QTest::newRow("one byte short of a large file") << 99'999 << 100'000;
    }

    void aFailedWriteLeavesTheFile()
    {
        QFETCH(int, room);
        QFETCH(int, size);
        const QString path = writeFile("full/k.py", "old");
        const QString error = onFullDisk(room, [&] { return writeTextFile(path, QByteArray(size, 'x'), {}); });
        QVERIFY2(error.startsWith("Cannot write " + path), qPrintable(error));
        QCOMPARE(readFile(path), "old");
        QCOMPARE(filesBeside(path), QStringList{"k.py"});
    }

    void storedFilesSurviveAFullDisk()
    {
        const QString folder = QFileInfo(writeFile("full-trust/k.py", {})).path();
        QCOMPARE(Settings::store({{"note", QString(400, 'a')}}), QString());
        QCOMPARE(setTrusted(folder, true), QString());
        const QByteArray settings = readFile(Settings().fileName());
        // The larger one leaves room for the lock files.
        for (const int room : {0, 300}) {
            QVERIFY(!onFullDisk(room, [] { return Settings::store({{"note", QString(400, 'b')}}); }).isEmpty());
            QVERIFY(!onFullDisk(room, [] { return setTrusted('/' + QString(400, 'x'), true); }).isEmpty());
            QCOMPARE(readFile(Settings().fileName()), settings);
            QCOMPARE(trustedFolders(), QStringList{folder});
        }
        QCOMPARE(Settings::store({{"note", QString(400, 'c')}}), QString());
        QCOMPARE(Settings().value("note").toString(), QString(400, 'c'));
        QCOMPARE(setTrusted(folder, false), QString());
        QVERIFY(QFile::remove(Settings().fileName()));
    }

    void aSaveKeepsOwnerGroupAndHardLinks()
    {
        const QString path = writeFile("identity/k.py", "old");
        const bool isRoot = geteuid() == 0; // nobody else can give a file away
        QCOMPARE(chown(QFile::encodeName(path), isRoot ? 1234 : geteuid(), isRoot ? 4321 : getegid()), 0);
        QCOMPARE(chmod(QFile::encodeName(path), 0660), 0);
        const struct stat before = statusOfFile(path);
        for (const QByteArray& text : {QByteArray("longer than before"), QByteArray("short")}) {
            QCOMPARE(saveFile(path, text), QString());
            const struct stat after = statusOfFile(path);
            QCOMPARE(std::tie(after.st_uid, after.st_gid, after.st_mode),
                     std::tie(before.st_uid, before.st_gid, before.st_mode));
            link(QFile::encodeName(path), QFile::encodeName(path + ".twin"));
            QCOMPARE(readFile(path + ".twin"), text);
        }
        QVERIFY(!onFullDisk(8, [&] { return saveFile(path, "too long for the room"); }).isEmpty());
        QCOMPARE(readFile(path + ".twin"), "short");
        QCOMPARE(filesBeside(path), (QStringList{"k.py", "k.py.twin"}));
    }

    void storedFilesAreTheOwnersAlone()
    {
        QCOMPARE(Settings::store({{"note", 1}}), QString());
        QCOMPARE(storeFile(cacheFolder() + "/deep/entry", "x", Saving::Cached), QString());
        QCOMPARE(StoredJson(dataFolder() + "/note.json", 1).update([](QJsonObject&) {}), QString());
        for (const QString& path : {Settings().fileName(), cacheFolder() + "/deep/entry", dataFolder() + "/note.json",
                                    configFolder(), cacheFolder(), dataFolder()})
            QVERIFY2((statusOfFile(path).st_mode & 0077) == 0, qPrintable(path));
        QVERIFY(QFile::remove(Settings().fileName()));
    }

    void commandsReportAFailedWrite()
    {
        const QByteArray text = readFile(sourcePath("examples/softmax.py"));
        const QString path = writeFile("full-command/k.py", text);
        const QString binary = QCoreApplication::applicationDirPath() + "/tilescope";
        const auto withoutRoom = [&](const QString& arguments) {
            return QProcess::execute("sh", {"-c", "ulimit -f 0; exec \"$0\" " + arguments + " 2>&-", binary, path});
        };
        QCOMPARE(onFullDisk(0,
                            [&] {
                                return command({"inspect", "--static", "--set", "N=64", "--write-directive", path});
                            })
                     .status,
                 2);
        QCOMPARE(readFile(path), text);
        QCOMPARE(withoutRoom("inspect --static \"$1\" >\"$1.txt\""), 2);
        QCOMPARE(withoutRoom("targets >\"$1.txt\""), 2);
        QCOMPARE(withoutRoom("layout '(4,8):(8,1)' --svg \"$1.svg\""), 2);
        QVERIFY(!QFileInfo::exists(path + ".svg"));
    }

    void noOutputOverwritesASource()
    {
        const QString path = writeFile("outputs/k.py", "x = 1\n");
        const QString other = writeFile("outputs/imported.py", "y = 1\n");
        QVERIFY(QFile::link(path, path + ".svg"));
        QCOMPARE(link(QFile::encodeName(path), QFile::encodeName(path + ".png")), 0);
        for (const QString& output : {path, other, path + ".svg", path + ".png"}) {
            QVERIFY(command({"layout", path, "A", "--svg", output}).err.contains("would overwrite"));
            QVERIFY(command({path, "--screenshot", output}).err.contains("would overwrite"));
        }
        QCOMPARE(readFile(path) + readFile(other), "x = 1\ny = 1\n");
    }

    void cppCommentsMayBeInAnyEncoding()
    {
        const QByteArray kernel = "__global__ void k(float* x) { __shared__ float tile[32]; x[0] = tile[0]; }\n";
        for (const QByteArray& comment : {QByteArray("// Andr\xE9\n"), QByteArray("/* \xD6\xD0\xCE\xC4 */\n")}) {
            const QString path = writeFile("encodings/k.cu", comment + kernel);
            const TextFile file = readTextFile(path);
            QCOMPARE(writeTextFile(path, file.utf8, file.encoding), QString());
            QCOMPARE(readFile(path), comment + kernel);
            const Outcome outcome = command({"check", path, "--python", python(), "--target", "sm_80"});
            QVERIFY2(outcome.status == 0 && outcome.err.contains("of which compiled: 1"), qPrintable(outcome.err));
        }
    }
};

TILESCOPE_TEST(SavingTest)

} // namespace tilescope::test

#include "saving_test.moc"
