#include "app/desktop/debug_dialog.h"
#include "app/desktop/dry_run_dialog.h"
#include "app/desktop/language.h"
#include "app/desktop/settings_dialog.h"
#include "tests/app/desktop/window_fixture.h"
#include "tests/support/debugging.h"
#include "widgets/help/manual_window.h"
#include "widgets/style/caption.h"
#include "widgets/style/theme.h"

#include <QLabel>
#include <QListView>
#include <QTabBar>
#include <QTabWidget>

namespace tilescope::test {

/// Goes through every pane and dialog in each look. With TILESCOPE_PICTURES=FOLDER it saves what it sees.
class AppearanceTest : public QObject {
    Q_OBJECT

    /// Those that are painted less high than they were laid out.
    static QStringList shortenedRows(const QListView& list)
    {
        QStringList found;
        for (int row = 1; row < list.model()->rowCount(); ++row) {
            const QModelIndex above = list.model()->index(row - 1, 0);
            const int gap = list.visualRect(above.siblingAtRow(row)).top() - list.visualRect(above).bottom() - 1;
            if (gap != 2 * list.spacing())
                found.append(above.data().toString());
        }
        return found;
    }

    /// The text that has no room, and the rows of tabs or tools that overflow.
    static QStringList cutOff(const QWidget& top)
    {
        QStringList found;
        for (const QWidget* widget : top.findChildren<QWidget*>()) {
            if (widget->visibleRegion().isEmpty())
                continue;
            const auto* label = qobject_cast<const QLabel*>(widget);
            if (label && label->metaObject() == &QLabel::staticMetaObject && !label->text().isEmpty()
                && (label->wordWrap() ? label->heightForWidth(label->width()) > label->height()
                                      : label->sizeHint().width() > label->width()))
                found.append(label->text());
            else if (widget->objectName() == "ScrollRightButton")
                found.append("the tabs from " + static_cast<QTabBar*>(widget->parent())->tabText(0));
            else if (widget->objectName() == "qt_toolbar_ext_button")
                found.append("the tool bar");
            else if (const auto* list = qobject_cast<const QListView*>(widget); list && list->wordWrap())
                found += shortenedRows(*list);
        }
        return found;
    }

    void look(QWidget& top, const QString& name)
    {
        QTest::qWait(50);
        for (const QString& what : cutOff(top))
            m_faults.append(name + ": " + what);
        if (const QString folder = qEnvironmentVariable("TILESCOPE_PICTURES"); !folder.isEmpty())
            top.grab().save(folder + '/' + QTest::currentDataTag() + '-' + name + ".png");
    }

    static void arrange(Window& window)
    {
        QFETCH(QSize, size);
        window.resize(size);
        QTest::qWait(0);
        Window::keys({"Ctrl+1"});
    }

    static void addLooks()
    {
        QTest::addColumn<QString>("theme");
        QTest::addColumn<QString>("locale");
        QTest::addColumn<QSize>("size");
        const QSize laptop(1366, 700); // what a desktop leaves of 1366x768
        QTest::newRow("light") << "light"
                               << "en" << QSize(1680, 1000);
        QTest::newRow("dark") << "dark"
                              << "en" << QSize(1680, 1000);
        QTest::newRow("light-small") << "light"
                                     << "en" << laptop;
        QTest::newRow("dark-small") << "dark"
                                    << "en" << laptop;
        QTest::newRow("chinese") << "light"
                                 << "zh_CN" << laptop;
    }

    QStringList m_faults;
    std::unique_ptr<QObject> m_language;

private slots:
    void init()
    {
        QFETCH(QString, theme);
        QFETCH(QString, locale);
        m_faults.clear();
        m_language = std::make_unique<QObject>();
        useLanguage(QLocale(locale), m_language.get());
        applyTheme(theme);
    }

    void cleanup()
    {
        m_language.reset();
        applyTheme("light");
    }

    void editing_data() { addLooks(); }
    void editing()
    {
        const QString path = writeFile("looks/gemm.py", readFile(sourcePath("examples/gemm.py")));
        Window window(path, {"--trusted", "--target", "sm_80"});
        arrange(window);
        QVERIFY(window.settle());
        look(window, "0-reading");
        QVERIFY(window.editor()->width() + window.panes().listings->width() > window.width() * 95 / 100);
        QVERIFY(window.panes().listings->height() > window.height() * 80 / 100);
        Window::keys({"Ctrl+2", "Ctrl+Shift+Y", "Ctrl+Shift+E"});
        look(window, "1-running");
        QVERIFY(window.panes().launch->height() >= 230);
        Window::keys({"Ctrl+1", "Ctrl+Alt+P"});
        window.typeOver("bk=64", "bk=32");
        QVERIFY(window.settle());
        Window::keys({"Ctrl+H"});
        look(window, "2-compare");
        window.typeOver("bk=32", "bk=512");
        QVERIFY(window.settle());
        Window::keys({"Ctrl+Shift+B", "Ctrl+Shift+M", "Ctrl+Shift+E"});
        window.panes().browser->setCurrentIndex(1);
        look(window, "3-budget");
        Window::keys({"Ctrl+1", "Ctrl+Shift+J", "Ctrl+P"});
        Window::type("gem");
        QVERIFY(window.settle());
        look(window, "3-kernels");
        window.pointAt("bk=512");
        Window::keys({"Shift+F12"});
        window.typeOver("T.clear(acc)", "T.copy(T.all");
        QVERIFY(window.settle());
        look(window, "3-search");
        QTEST(window.size(), "size");

        const auto show = [this](QDialog&& dialog, const QString& name) {
            dialog.show();
            look(dialog, name);
        };
        show(SettingsDialog(&window), "settings");
        show(DebugDialog(path, {}, &window), "debugging");
        show(DryRunDialog(path, QFileInfo(path).path(), &window), "dry-run");
        QCOMPARE(m_faults.join('\n'), "");
    }

    void aCaptionFlowsThenElides_data() { addLooks(); }
    void aCaptionFlowsThenElides()
    {
        Caption caption(nullptr, 2);
        caption.resize(caption.fontMetrics().horizontalAdvance("aaa aaa aaa a"), 40);
        const auto shown = [&caption](const QString& text) {
            caption.setText(text);
            return caption.shownLines().join('|');
        };
        QCOMPARE(shown("aaa\naaa aaa"), "aaa|aaa aaa");
        QCOMPARE(shown("aaa aaa aaa aaa\naaa"), "aaa aaa aaa |aaa  aaa");
        QVERIFY(shown(QString("aaa ").repeated(9)).endsWith("…"));
    }

    void empty_data() { addLooks(); }
    void empty()
    {
        Window window(writeFile("looks/untrusted.py", readFile(sourcePath("examples/softmax.py"))), {});
        arrange(window);
        look(window, "4-untrusted");
        QVERIFY(window.documents().closePage(window.documents().current()));
        look(window, "5-welcome");
        Window::keys({"Ctrl+3"});
        look(window, "5-empty");
        Window::keys({"F1"});
        look(*window.findChild<ManualWindow*>(), "5-manual");
        QCOMPARE(m_faults.join('\n'), "");
    }

    void debugging_data() { addLooks(); }
    void debugging()
    {
        const LaunchSettings host = hostLaunch();
        storeDebugSettings(host.script, "run", "gdb");
        Window window(host.script, {"--trusted", "--python", host.python});
        arrange(window);
        window.editor()->goToLine(11);
        QTest::keyClick(&window, Qt::Key_F9);
        QTest::keyClick(&window, Qt::Key_F5);
        QTRY_COMPARE_WITH_TIMEOUT(window.session().state(), Session::State::Stopped, patience);
        auto* views = window.findChild<QTabWidget*>("debugViews");
        for (int view = 0; view < views->count(); ++view) {
            views->setCurrentIndex(view);
            QTest::qWait(250);
            look(window, "6-debugger-" + QString::number(view));
        }
        QTEST(window.size(), "size");
        QCOMPARE(m_faults.join('\n'), "");
    }
};

TILESCOPE_TEST(AppearanceTest)

} // namespace tilescope::test

#include "appearance_test.moc"
