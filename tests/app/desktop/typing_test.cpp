#include "tests/app/desktop/window_fixture.h"
#include "widgets/editor/assistant.h"
#include "widgets/listing/listing_view.h"

namespace tilescope::test {

/// The keys of the editor, pressed in the real window.
class TypingTest : public QObject {
    Q_OBJECT

private slots:
    /// `|` is the cursor. A step in angle brackets is a key, and any other is typed.
    void keys_data()
    {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QStringList>("steps");
        QTest::addColumn<QByteArray>("after");
        const auto add = [](const char* name, const QByteArray& before, const QStringList& steps,
                            const QByteArray& after) { QTest::newRow(name) << before << steps << after; };
        add("brackets close", "|", {"f(a[{"}, "f(a[{|}])");
        add("and are typed over", "|", {"f(a[1], \"b\")"}, "f(a[1], \"b\")|");
        add("but the file's own are not", "f(g(|)", {")"}, "f(g()|)");
        add("none before a word", "|x", {"("}, "(|x");
        add("both go", "|", {"f((", "<Backspace>"}, "f(|)");
        add("an apostrophe", "# it|", {"'s ", "'"}, "# it's '|");
        add("a docstring", "|", {QString(3, '"')}, QByteArray(3, '"') + '|');
        add("around a selection", "a + b|", {"<Shift+Home>", "(", "<End>"}, "(a + b)|");
        add("a line between brackets", "  |", {"f(", "<Return>"}, "  f(\n      |\n  )");
        add("up", "a\r\nb|b", {"<Alt+Up>", "<Alt+Up>"}, "b|b\r\na");
        add("down", "a|\n中\nc", {"<Alt+Down>", "<Alt+Down>", "<Alt+Down>"}, "中\nc\na|");
        add("two lines down", "|a\nb\nc\n", {"<Shift+Down>", "<Shift+Down>", "<Alt+Down>"}, "c\na\nb\n|");
        add("one undo for a move", "a\n|b\n", {"<Alt+Up>", "<Ctrl+Z>", "<Ctrl+Home>"}, "|a\nb\n");
        add("duplicate", "a\nb|b", {"<Ctrl+Shift+D>"}, "a\nbb\nb|b");
        add("cursors below", "a|a\n\ncc\n", {"<Ctrl+Shift+Down>", "<Ctrl+Shift+Down>", "-"}, "a-a\n-\nc-|c\n");
        add("cursors above", "if a:\nif b:|", {"<Ctrl+Shift+Up>", "<Return>", "x"}, "if a:\n    x|\nif b:\n    x");
        add("occurrences", "|n = nn + n * n", {"<Ctrl+D>", "<Ctrl+D>", "k"}, "k = nn + k| * n");
        add("each cursor pastes its own", "|a\nbb\n", {"<Ctrl+Shift+Down>", "<Shift+End>", "<Ctrl+X>", "-", "<Ctrl+V>"},
            "-a\n-bb|\n");
        add("or one pastes all", "|a\nbb\n",
            {"<Ctrl+Shift+Down>", "<Shift+End>", "<Ctrl+C>", "<Esc>", "<Ctrl+End>", "<Ctrl+V>"}, "a\nbb\na\nbb|");
        add("a whole line is cut", "a|a\nbb\n", {"<Ctrl+X>", "<End>", "<Ctrl+V>"}, "aa\nbb|\n");
        add("each cursor's line", "|n\n-\nn\n",
            {"<Ctrl+D>", "<Ctrl+D>", "<Ctrl+Shift+D>", "<Alt+Up>", "<Ctrl+/>", "<End>"}, "# n\nn\n-\n# n|\nn\n");
        add("delete", "a\nb|b\nc", {"<Ctrl+Shift+K>"}, "a\n|c");
        add("no closer in a comment", "|", {"# a (b", "<Return>", "f("}, "# a (b\nf(|)");
        add("nor in a docstring", "|", {QString(3, '"') + "a", "<Return>", "(b"}, QByteArray(3, '"') + "a\n(b|");
        add("a list on several lines", "|", {"v = [", "<Return>", "1,", "<Return>", "]"}, "v = [\n    1,\n]|");
        add("else and return dedent", "if a:|",
            {"<Return>", "b", "<Return>", "else:", "<Return>", "return", "<Return>"},
            "if a:\n    b\nelse:\n    return\n|");
        add("Enter keeps a dtype", "import tilelang.language as T\n|", {"T.float", "<Return>"},
            "import tilelang.language as T\nT.float\n|");
        add("one cursor again", "|a\nb", {"<Ctrl+Shift+Down>", "<Esc>", "-"}, "a\n-|b");
        add("comment", "  a|\n", {"<Ctrl+/>"}, "  # a|\n");
        add("uncomment", "  # a|\n", {"<Ctrl+/>"}, "  a|\n");
        add("rename", "n = 1\ndef f(n):\n    return |n + g(n=n).n\nf(n=n)", {"<F2>", "rows", "<Return>"},
            "n = 1\ndef f(rows):\n    return |rows + g(n=rows).n\nf(rows=n)");
        add("rename given up", "def f(|n): pass", {"<F2>", "m", "<Up>", "<Esc>", "k"}, "def f(k|n): pass");
        add("no rename to a name in use", "def f(|n, m): pass", {"<F2>", "m", "<Return>"}, "def f(|n, m): pass");
        add("a list that came unasked", "passes = 1\n|", {"pass", "<Return>"}, "passes = 1\npass\n|");
        add("is taken with Tab", "passes = 1\n|", {"pass", "<Tab>"}, "passes = 1\npasses|");
        add("asked", "block_m = 1\n|", {"bm", "<Ctrl+Space>", "<Return>"}, "block_m = 1\nblock_m|");
    }

    void keys()
    {
        QFETCH(QByteArray, before);
        QFETCH(QStringList, steps);
        Window window(writeFile("typing/keys.py", QByteArray(before).replace('|', "")), {"--static"});
        window.editor()->goTo(static_cast<int>(before.indexOf('|')));
        for (const QString& step : steps) {
            if (step.startsWith('<'))
                Window::keys({step.mid(1).chopped(1)});
            else
                Window::type(step);
            QVERIFY(window.settle());
        }
        QTEST(window.editor()->utf8().insert(window.editor()->cursorOffset(), '|'), "after");
    }

    void commandKeysTypeNothing()
    {
        Window window(writeFile("typing/digits.py", "a\n"), {"--static"});
        for (const char key : {'0', '1', '7', 'l', 't'}) // with their text, as X11 sends them
            QTest::sendKeyEvent(QTest::Click, window.editor(), QTest::asciiToKey(key), key, Qt::ControlModifier);
        QCOMPARE(window.editor()->utf8(), "a\n");
    }

    void altClickAddsACursor()
    {
        Window window(writeFile("typing/click.py", "a\nb\n"), {"--static"});
        QTest::mouseClick(window.editor()->viewport(), Qt::LeftButton, Qt::AltModifier,
                          window.editor()->lineRect(2).center());
        Window::type("x");
        QCOMPARE(window.editor()->utf8(), "xa\nbx\n");
    }

    void completionNarrowsAndTheSignatureFollows()
    {
        Window window(writeFile("typing/api.py", imports + QByteArray("x = 0")), {"--static"});
        const Assistant& assistant = window.editor()->assistant();
        window.typeOver("0", "T.");
        QTRY_VERIFY(assistant.offered().contains("gemm") && assistant.offered().contains("alloc_shared"));
        Window::type("alsh");
        QCOMPARE(assistant.offered().value(0), "alloc_shared");
        QVERIFY(!assistant.offered().contains("gemm"));
        Window::keys({"Backspace", "Backspace", "Backspace", "Backspace"});
        Window::type("alloc_");
        const QString second = assistant.offered().value(1);
        Window::keys({"Down", "Return"});
        QVERIFY(window.editor()->utf8().endsWith("x = T." + second.toUtf8()) && assistant.offered().isEmpty());

        window.typeOver(second.toUtf8(), "gemm(a, ");
        QTRY_VERIFY2(assistant.signatureShown().contains(">B</b>"), qPrintable(assistant.signatureShown()));
        Window::keys({"Esc"});
        QCOMPARE(assistant.signatureShown(), "");
        Window::keys({"Left", "Left", "Ctrl+Shift+Space"});
        QTRY_VERIFY(assistant.signatureShown().contains(">A</b>"));
        Window::keys({"End"});
        QTRY_COMPARE(assistant.signatureShown(), "");
    }

    void theInstalledCompilerIsKnownWhole()
    {
        QProcess asked;
        asked.start(python(), {"-c", "import tilelang.language as T; print(*(n for n, v in vars(T).items() "
                                     "if n[0] != '_' and callable(v) and v.__module__ != 'typing'))"});
        Window window(writeFile("typing/whole.py", readFile(sourcePath("examples/softmax.py")) + "x = 0.5"),
                      {"--trusted", "--up-to", "tir"});
        QTRY_VERIFY_WITH_TIMEOUT(window.snapshot()->api, patience);
        window.typeOver("0.5", "T.");
        QTRY_VERIFY(!window.editor()->assistant().offered().isEmpty());
        QTRY_COMPARE_WITH_TIMEOUT(asked.state(), QProcess::NotRunning, patience);
        QStringList lacking = QString::fromUtf8(asked.readAllStandardOutput()).trimmed().section('\n', -1).split(' ');
        QVERIFY(lacking.size() > 170);
        lacking.removeIf(
            [offered = window.editor()->assistant().offered()](const QString& name) { return offered.contains(name); });
        QCOMPARE(lacking.join(' '), "");

        window.pointAt("alloc_fragment");
        Window::keys({"F12"});
        QTRY_VERIFY(window.place().startsWith("allocate.py:"));
        QVERIFY(window.editor()->text(window.editor()->cursorLine() - 1).startsWith("def alloc_fragment("));
        QVERIFY(window.files().folder().endsWith("/typing"));
    }

    void ruffFormatsByTheProjectsSettings()
    {
        writeFile("formatted/pyproject.toml", "[tool.ruff.format]\nquote-style = 'single'\n");
        Window window(writeFile("formatted/k.py", "a=\"中\"\r\nkept = 1\r\nb=[ 1 ]"),
                      {"--static", "--python", python()});
        window.pointAt("= 1");
        Window::keys({"Ctrl+Shift+I"});
        QTRY_COMPARE(window.editor()->utf8(), "a = '中'\r\nkept = 1\r\nb = [1]\r\n");
        QCOMPARE(window.place(), "k.py:2:6");
        Window::keys({"Ctrl+Z"});
        QVERIFY(!window.documents().current()->isModified());
        window.typeOver("kept", "for");
        Window::keys({"Ctrl+Shift+I"});
        QTRY_VERIFY(window.notices().contains("The file was not formatted. error: Failed to parse"));
    }

    void allCodeHasOneZoom()
    {
        Window window(writeFile("typing/a.py", {}), {"--static"});
        const auto zooms = [&window] {
            QSet<int> all;
            for (const CodeView* view : window.findChildren<CodeView*>())
                all.insert(view->send(CodeView::SCI_GETZOOM));
            return all;
        };
        Window::keys({"Ctrl+=", "Ctrl+=", "Ctrl+=", "Ctrl+-"});
        window.files().openFile(writeFile("typing/b.py", {}));
        QCOMPARE(zooms(), QSet{2});
        window.panes().listings->view()->zoomIn(); // as Ctrl and the wheel do
        QCOMPARE(zooms(), QSet{3});
        Window::keys({"Ctrl+0"});
        QCOMPARE(zooms(), QSet{0});
    }
};

TILESCOPE_TEST(TypingTest)

} // namespace tilescope::test

#include "typing_test.moc"
