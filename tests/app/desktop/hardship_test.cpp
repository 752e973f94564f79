#include "analysis/runtime/storage/storage.h"
#include "tests/app/desktop/window_fixture.h"
#include "widgets/project/browser_pane.h"

#include <QApplication>
#include <QDir>
#include <QHelpEvent>
#include <QLabel>
#include <QRandomGenerator>
#include <QTextDocument>
#include <QToolTip>
#include <QTreeView>

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tilescope::test {

/// The window with hostile names, damaged settings and a folder that cannot be written. tests/hardship has the
/// commands.
class HardshipTest : public QObject {
    Q_OBJECT

    /// Root writes anywhere, unless it lays that right down.
    static void obeyPermissions(bool obeys)
    {
        __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
        std::array<__user_cap_data_struct, 2> rights{};
        syscall(SYS_capget, &header, rights.data());
        rights[0].effective = rights[0].permitted & ~(obeys ? 1U << CAP_DAC_OVERRIDE : 0U);
        syscall(SYS_capset, &header, rights.data());
    }

    /// All that Qt would read as markup: such labels, and the tool tips all over the window.
    static QStringList markupIn(QWidget& window)
    {
        QStringList found;
        for (QWidget* widget : window.findChildren<QWidget*>()) {
            if (const auto* label = qobject_cast<QLabel*>(widget); label && label->textFormat() != Qt::PlainText)
                found.append(label->text());
            for (int y = 2; widget->isVisible() && y < widget->height(); y += 9) {
                for (int x = 8; x < std::min(widget->width(), 400); x += 40) {
                    QHelpEvent event(QEvent::ToolTip, {x, y}, widget->mapToGlobal(QPoint(x, y)));
                    QApplication::sendEvent(widget, &event);
                    found.append(QToolTip::text());
                }
            }
        }
        found.removeDuplicates();
        return found;
    }

private slots:
    void theUsersTextStaysText()
    {
        const QByteArray text = readFile(sourcePath("examples/softmax.py"))
                                    .replace("rows=8192", "tag='', rows=8192")
                                    .replace("    @T.prim_func", "    assert not tag, tag\n    @T.prim_func");
        Window window(writeFile("<img src=x>/<img src=x>&k.py", text),
                      {"--trusted", "--up-to", "tir", "--set", "tag='<img src=x>'"});
        QVERIFY(window.settle());
        Window::keys({"Ctrl+2", "Ctrl+Shift+M", "Ctrl+Shift+E"});
        QVERIFY(window.findChild<ProblemsPane*>()->model().index(0).data().toString().contains(
            "AssertionError: <img src=x>"));
        QCOMPARE(window.documents().tabText(0), "<img src=x>&&k.py");
        const QStringList markup = markupIn(window);
        QCOMPARE(markup.filter("<img"), QStringList());
        const QStringList escaped = markup.filter("&lt;img");
        QVERIFY2(escaped.size() >= 5, qPrintable(escaped.join('\n')));
        QVERIFY(std::ranges::all_of(escaped, [](const QString& each) { return Qt::mightBeRichText(each); }));
    }

    void aReadOnlyFolderLosesNoText()
    {
        const QString path = writeFile("read-only/k.py", "x = 1\n");
        const QString folder = QFileInfo(path).path();
        Window window(path, {});
        window.typeOver("1", "2");
        QVERIFY(QFile::setPermissions(folder, QFile::ReadOwner | QFile::ExeOwner));
        obeyPermissions(true);
        answerNextQuestion(QMessageBox::Ok);
        const bool isSaved = window.documents().save(window.documents().current());
        obeyPermissions(false);
        QVERIFY(QFile::setPermissions(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner));
        QVERIFY(!isSaved && window.documents().current()->isModified());
        QCOMPARE(readFile(path), "x = 1\n");
        QVERIFY(window.documents().save(window.documents().current()));
        QCOMPARE(readFile(path), "x = 2\n");
    }

    void aFullDiskLosesNoText()
    {
        const QString path = writeFile("full-disk/k.py", "x = 1\n");
        Window window(path, {});
        window.typeOver("1", "2");
        const auto copies = [] { return QDir(dataFolder() + "/recovered").entryList({"*.json"}).size(); };
        QTRY_COMPARE(copies(), 1);
        answerNextQuestion(QMessageBox::Ok);
        QVERIFY(!onFullDisk(0, [&] { return window.documents().save(window.documents().current()); }));
        QVERIFY(window.documents().current()->isModified());
        QCOMPARE(readFile(path), "x = 1\n");
        QCOMPARE(copies(), 1);
    }

    void unsavedBytesOfAnyEncodingAreKept()
    {
        RecoveryCopy copy;
        QCOMPARE(copy.write({"/k.cu", "// Andr\xE9\n", {}}), QString());
        QCOMPARE(copy.read().text, "// Andr\xE9\n");
        QCOMPARE(copy.write({"/k.cu", "// plain\n", {}}), QString());
        QCOMPARE(copy.read().text, "// plain\n");
        copy.discard();
    }

    void subfoldersShowTheirFiles()
    {
        const QString inner = writeFile("tree/ops/deep/inner.py", "x = 1\n");
        BrowserPane pane;
        pane.setFolder(QFileInfo(writeFile("tree/top.py", {})).path());
        pane.show();
        auto* tree = qobject_cast<QTreeView*>(pane.widget(0));
        QModelIndex row = tree->rootIndex();
        QString chosen;
        connect(&pane, &BrowserPane::fileChosen, this, [&chosen](const QString& path) { chosen = path; });
        for (const char* name : {"ops", "deep", "inner.py"}) {
            QTRY_COMPARE(tree->model()->index(0, 0, row).data().toString(), name);
            row = tree->model()->index(0, 0, row);
            QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualRect(row).center());
            QTest::keyClick(tree, Qt::Key_Right);
        }
        QCOMPARE(chosen, inner);
    }

    void damagedSettingsStillGiveAWindow()
    {
        const QString path = writeFile("damaged/k.py", readFile(sourcePath("examples/softmax.py")));
        const QString settings = Settings().fileName();
        QVERIFY(Window(path, {}).close());
        const QByteArray sound = readFile(settings);
        QVERIFY(sound.contains("layout="));
        QRandomGenerator random(2);
        for (int round = 0; round < 24; ++round) {
            QByteArray damaged = round % 3 == 0 ? sound.left(random.bounded(sound.size())) : sound;
            for (int flips = round; flips > 0 && !damaged.isEmpty(); --flips)
                damaged[random.bounded(damaged.size())] = static_cast<char>(random.bounded(256));
            QFile file(settings);
            QVERIFY(file.open(QIODevice::WriteOnly) && file.write(damaged + QByteArray(round + 1, '\n')) > 0);
            file.close();
            Window window(path, {});
            QVERIFY(window.editor()->isVisible());
            QCOMPARE(window.editor()->labelsOn(lineOf(readFile(path), "values = ")).size(), 1);
        }
        QVERIFY(QFile::remove(settings));
    }
};

TILESCOPE_TEST(HardshipTest)

} // namespace tilescope::test

#include "app/desktop/recovery.h"
#include "hardship_test.moc"
