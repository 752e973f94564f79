#include "tests/app/desktop/window_fixture.h"

#include "app/desktop/debug_dialog.h"

#include <QApplication>
#include <QDirIterator>
#include <QLineEdit>

namespace tilescope::test {

Window::Window(const QString& path, const QStringList& options)
    : MainWindow(compiler(), parseCommandLine(QStringList{path, "--python", replayingPython()} + options))
{
    resize(1500, 950);
    show();
    files().openInitialPaths();
    workspace().waitUntilAnalysed();
    activateWindow();
    if (!QTest::qWaitForWindowActive(this))
        qFatal("The window did not become active");
    if (!QApplication::focusWidget())
        qFatal("Nothing has the focus");
}

bool Window::settle()
{
    QTest::qWait(0);
    return QTest::qWaitFor([this] { return snapshot()->text().bytes() == editor()->utf8() && workspace().isSettled(); },
                           patience);
}

void Window::typeOver(const QByteArray& before, const QString& after)
{
    const qsizetype at = editor()->utf8().indexOf(before);
    editor()->setFocus();
    editor()->send(QsciScintillaBase::SCI_SETSEL, at, at + before.size());
    QTest::keyClicks(editor(), after);
}

void Window::keys(const QStringList& chords)
{
    for (const QString& chord : chords) {
        QWidget* popup = QApplication::activePopupWidget();
        QTest::keySequence(popup ? popup : QApplication::focusWidget(), QKeySequence(chord));
        QTest::qWait(0);
    }
}

void Window::type(const QString& text)
{
    for (const QChar letter : text)
        QTest::keyClicks(QApplication::focusWidget(), letter);
}

void Window::pointAt(const QByteArray& needle)
{
    if (!editor()->utf8().contains(needle))
        qFatal("The text has no %s", needle.constData());
    editor()->goTo(static_cast<int>(editor()->utf8().indexOf(needle)));
    editor()->setFocus();
}

QString Window::place()
{
    const QString name = documents().current() ? QFileInfo(documents().current()->path()).fileName() : QString();
    return name.isEmpty()
               ? name
               : QStringLiteral("%1:%2:%3").arg(name).arg(editor()->cursorLine()).arg(editor()->cursorColumn());
}

QString Window::notices() const
{
    QString text;
    for (const Notice* notice : findChildren<Notice*>())
        text += notice->isVisible() ? notice->text() + '\n' : QString();
    return text;
}

bool Window::press(const QString& buttonText)
{
    QTest::qWait(0);
    const QList<QAbstractButton*> buttons = findChildren<QAbstractButton*>();
    const auto found = std::ranges::find_if(
        buttons, [&](const QAbstractButton* button) { return button->isVisible() && button->text() == buttonText; });
    if (found != buttons.end())
        QTest::mouseClick(*found, Qt::LeftButton);
    return found != buttons.end();
}

QStringList rowsOf(const QAbstractItemView* view, int column)
{
    QStringList rows;
    for (int row = 0; row < view->model()->rowCount(); ++row) {
        const QModelIndex group = view->model()->index(row, 0);
        rows.append(group.siblingAtColumn(column).data().toString().simplified());
        for (int inner = 0; inner < view->model()->rowCount(group); ++inner)
            rows.append(view->model()->index(inner, column, group).data().toString().simplified());
    }
    return rows;
}

QString copyProject(const QString& name)
{
    const QDir from(sourcePath("tests/data/small_project"));
    for (QDirIterator file(from.path(), {"*.py", "*.toml"}, QDir::Files, QDirIterator::Subdirectories);
         file.hasNext();) {
        const QString path = file.next();
        writeFile(name + '/' + from.relativeFilePath(path), readFile(path));
    }
    return QFileInfo(writeFile(name + "/NOTES.md", "Scores are SCALED.\n")).path();
}

void storeDebugSettings(const QString& file, const QString& arguments, const QString& gdb)
{
    DebugDialog dialog(file, {}, nullptr);
    dialog.findChild<QLineEdit*>("arguments")->setText(arguments);
    dialog.findChild<QLineEdit*>("cudaGdb")->setText(gdb);
    dialog.accept();
}

void clickLine(CodeView* view, int line)
{
    view->reveal(line);
    // With a delay, or Scintilla takes two clicks in a row for a double click.
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                      {view->viewport()->width() / 2, view->lineRect(line).center().y()}, 20);
}

void answerNextQuestion(QMessageBox::StandardButton button)
{
    QTimer::singleShot(10, [button] {
        if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget()))
            box->button(button)->click();
        else
            answerNextQuestion(button);
    });
}

} // namespace tilescope::test
