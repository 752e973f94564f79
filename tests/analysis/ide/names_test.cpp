#include "analysis/ide/places.h"
#include "analysis/ide/references.h"
#include "analysis/ide/rename.h"
#include "tests/support/support.h"

#include <ranges>

namespace tilescope::test {

/// Definitions, references and renaming follow Python's own rules of scope. `|` stands before the name that is asked
/// about.
class NamesTest : public QObject {
    Q_OBJECT

    static QByteArray onDisk(const QString& path) { return readTextFile(path).utf8; }

private slots:
    void initTestCase()
    {
        writeFile("names/pkg/__init__.py", "from .base import Base as Root\nfrom .loop import *\n");
        writeFile("names/pkg/base.py", "class Base:\n    def run(self):\n        self.size = 1\n");
        writeFile("names/pkg/loop.py", "from . import starred, round_trip\nstarred = 2\n");
    }

    void definitions_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("place");
        const auto add = [](const char* name, const QByteArray& text, const QString& place) {
            QTest::newRow(name) << text << place;
        };
        add("a re-export", "from pkg import Root\n|Root()", "base.py:1");
        add("through modules", "import pkg.base\npkg.base.Base.|run", "base.py:2");
        add("a star", "import pkg\npkg.|starred", "loop.py:2");
        add("a base's attribute", "from pkg import Root\nclass A(Root):\n    def f(self):\n        self.|size",
            "base.py:3");
        add("a class is no closure", "n = 1\nclass A:\n    n = 2\n    def f(self):\n        return |n", "k.py:1");
        add("a default is outside", "n = 1\ndef f(\n    n=|n): pass", "k.py:1");
        add("global", "n = 1\ndef f():\n    global n\n    |n += 1", "k.py:1");
        add("an unknown object", "def f(x):\n    x.|run()", "");
    }

    void definitions()
    {
        QFETCH(QByteArray, text);
        const auto offset = static_cast<int>(text.indexOf('|'));
        const auto found =
            definitionAt(staticSnapshot(writeFile("names/k.py", {}), text.remove(offset, 1)), offset, parsing(onDisk));
        QTEST(found ? QFileInfo(found->path).fileName() + ':'
                          + QString::number(found->file->text().lineAt(found->range.begin))
                    : QString(),
              "place");
    }

    void importsThatGoInACircleEnd()
    {
        const Snapshot snapshot = staticSnapshot(writeFile("names/k.py", {}), "from pkg import round_trip");
        const auto found = definitionAt(snapshot, 18, parsing(onDisk));
        QVERIFY(!found || isImport(*found));
    }

    void referencesSayWhichAreUnsure()
    {
        const QString path =
            writeFile("names/user.py", "import os, pkg\npkg.Root.run(0)\nthing.run()\nos.run()\nrun = 1  # run\n");
        const QString base = QFileInfo(path).path() + "/pkg/base.py";
        QStringList found;
        for (const Match& match : referencesAt(staticSnapshot(base, onDisk(base)), 21, {path, base}, onDisk))
            found.append(match.text + (match.isUnsure ? "?" : ""));
        QCOMPARE(found, (QStringList{"def run(self):", "pkg.Root.run(0)", "thing.run()?"}));
    }

    void renaming_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("renamed"); // to z; empty if it is refused
        const auto add = [](const char* name, const QByteArray& text, const QByteArray& renamed) {
            QTest::newRow(name) << text << renamed;
        };
        add("closures, but no shadows",
            "def f(|a):\n  g = lambda a=a: a\n  return [a for b in a], [a for a in a], f'{a}a'",
            "def f(z):\n  g = lambda a=z: a\n  return [z for b in z], [a for a in z], f'{z}a'");
        add("nonlocal", "def f():\n  |a = 1\n  def g():\n    nonlocal a\n    a = 2",
            "def f():\n  z = 1\n  def g():\n    nonlocal z\n    z = 2");
        add("it would hide a global", "z = 1\ndef f(|a): return a + z", "");
        add("it would be hidden", "def f(|a): return [a for z in a]", "");
        add("other files may use a global", "|a = 1", "");
        add("an attribute", "def f(a): a.|a", "");
    }

    void renaming()
    {
        QFETCH(QByteArray, text);
        const auto offset = static_cast<int>(text.indexOf('|'));
        const Renaming renaming = renameAt(staticSnapshot("/k.py", text.remove(offset, 1)), offset, "z");
        for (const TextEdit& edit : renaming.edits | std::views::reverse)
            text.replace(edit.range.begin, edit.range.end - edit.range.begin, edit.text.toUtf8());
        QTEST(renaming.edits.empty() ? QByteArray() : text, "renamed");
        QVERIFY(!renaming.edits.empty() || !renaming.message.isEmpty());
    }

    void wholeWordsAndKernelsRankFirst()
    {
        using enum Destination::Form;
        const std::vector<Destination> places{{Function, "get_quantised_area", "a.py"},
                                              {Function, "gqa_fwd", "ref.py"},
                                              {Kernel, "gqa_fwd", "attention.py"},
                                              {Kernel, "mha_fwd", "attention.py"}};
        QCOMPARE(rankPlaces(places, "gqa", 9), (std::vector<size_t>{2, 1, 0}));
        QCOMPARE(rankPlaces(places, "attention mha", 9), std::vector<size_t>{3});
    }
};

TILESCOPE_TEST(NamesTest)

} // namespace tilescope::test

#include "names_test.moc"
