#include "analysis/runtime/storage/trust.h"
#include "app/desktop/debug_dialog.h"
#include "tests/app/desktop/window_fixture.h"
#include "widgets/debug/breakpoint_margin.h"

#include <QComboBox>
#include <QMenu>
#include <QSignalSpy>
#include <QToolButton>

namespace tilescope::test {

/// The window with a host behind a plain prefix, which says that it has an A100.
class HostTest : public QObject {
    Q_OBJECT

    static QString makeProject(const QString& name)
    {
        writeProgram(name + "-far/nvidia-smi", "echo '8.0, NVIDIA A100-SXM4-80GB, GPU-1, 1410'");
        const QString prefix =
            writeProgram(name + "-far/enter", "cd \"$(dirname \"$0\")\"; echo $$ >pid; unset CUDA_VISIBLE_DEVICES\n"
                                              "PATH=$PWD:$PATH XDG_CACHE_HOME=$PWD exec \"$@\"");
        for (const char* file : {"scaling.py", "test_scaling.py"})
            writeFile(name + '/' + file, readFile(sourcePath("tests/data/debugged/") + file));
        const QString settings = QStringLiteral("[hosts.box]\ncommand = ['%1']\npython = '%2'\n").arg(prefix, python());
        return QFileInfo(writeFile(name + "/tilescope.toml", settings.toUtf8())).path();
    }

    static QToolButton* picker(Window& window) { return window.findChild<QToolButton*>("host"); }

    /// Returns what was on offer.
    static QStringList choose(Window& window, const QString& start)
    {
        QMenu* menu = picker(window)->menu();
        emit menu->aboutToShow();
        QStringList offered;
        for (QAction* action : menu->actions()) {
            offered += action->isCheckable() ? QStringList{action->text()} : QStringList();
            if (action->text().startsWith(start))
                action->trigger();
        }
        return offered;
    }

private slots:
    void aHostIsChosenRememberedLostAndFoundAgain()
    {
        const QString root = makeProject("hosted");
        const QStringList options{"--up-to", "ttir"};
        {
            Window window(root + "/scaling.py", options);
            QCOMPARE(picker(window)->text(), "This machine");
            QCOMPARE(choose(window, "box"), QStringList{"This machine"}); // the project is not trusted
            window.files().chooseHost("box");
            QVERIFY(window.settle());
            QVERIFY(!QFileInfo::exists(root + "-far/pid"));
        }
        QCOMPARE(setTrusted(root, true), "");
        Window window(root + "/scaling.py", options);
        QVERIFY(window.settle());
        QVERIFY2(picker(window)->text().startsWith("box: A100"), qPrintable(picker(window)->text()));
        const auto listing = [&window] {
            const auto compiled = window.snapshot()->selected()->current;
            return compiled && compiled->listing("ttir") ? compiled->listing("ttir")->text : QByteArray();
        };
        QCOMPARE(window.snapshot()->selected()->plan->target.target.arch, "sm_80");
        QVERIFY(listing().contains("arith.mulf"));

        const QString pid = QString::fromLatin1(readFile(root + "-far/pid")).trimmed();
        Host::local().signal(pid.toLongLong(), SIGKILL);
        QTRY_COMPARE_WITH_TIMEOUT(picker(window)->text(), "box: failed", patience);
        QVERIFY2(window.notices().contains("The link to box was lost"), qPrintable(window.notices()));
        window.typeOver("* factor", "- factor");
        QVERIFY(window.settle());
        QVERIFY(listing().isEmpty());
        QVERIFY(window.press("Connect Again"));
        QTRY_VERIFY_WITH_TIMEOUT(listing().contains("arith.subf"), patience);
        QVERIFY(!window.notices().contains("was lost"));
        QVERIFY(window.editor()->utf8().contains("x - factor")
                && readFile(root + "/scaling.py").contains("x * factor"));

        const QString second = QString::fromLatin1(readFile(root + "-far/pid")).trimmed();
        window.workspace().cancel(root + "/scaling.py");
        QCOMPARE(choose(window, "This machine").size(), 2);
        QCOMPARE(picker(window)->text(), "This machine");
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(second.toLongLong()).isEmpty(), patience);
        QVERIFY(window.documents().save(window.documents().current()));
    }

    void theTestAtTheCursorIsDebuggedThere()
    {
        const QString root = makeProject("hosted-test");
        DebugDialog dialog(root + "/test_scaling.py", {}, nullptr);
        dialog.findChild<QComboBox*>("on")->setCurrentIndex(1); // the simulator
        dialog.accept();
        QCOMPARE(setTrusted(root, true), "");
        Window window(root + "/scaling.py", {"--up-to", "ttir"});
        choose(window, "box");
        const int line = lineOf(window.editor()->utf8(), "tl.store");
        window.editor()->goToLine(line);
        window.editor()->setFocus();
        Window::keys({"F9"});

        window.files().openFile(root + "/test_scaling.py");
        window.pointAt("import torch");
        Window::keys({"Alt+Shift+F5"});
        QTRY_VERIFY(window.notices().contains("Put the cursor in a test"));
        window.pointAt("x = torch.arange");
        QSignalSpy ended(&window.session(), &Session::ended);
        Window::keys({"Alt+Shift+F5"});
        QTRY_VERIFY_WITH_TIMEOUT(window.session().state() == Session::State::Stopped || !ended.isEmpty(), patience);
        QCOMPARE(window.session().settings().arguments.first(), "test_scaling.py::TestScale::test_triples");
        QCOMPARE(window.session().settings().host->name, "box");
        QCOMPARE(window.documents().current()->path(), root + "/scaling.py");
        QCOMPARE(window.editor()->findChild<BreakpointMargin*>()->stoppedLine(), line);
        window.editor()->setFocus();
        Window::keys({"F9", "F5"});
        QTRY_COMPARE_WITH_TIMEOUT(ended.size(), 1, patience);
        QCOMPARE(ended.first().first().toInt(), 0);
    }
};

TILESCOPE_TEST(HostTest)

} // namespace tilescope::test

#include "host_test.moc"
