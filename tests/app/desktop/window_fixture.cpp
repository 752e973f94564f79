#include "tests/app/desktop/window_fixture.h"

#include "app/desktop/debug_dialog.h"

#include <QApplication>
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

void storeDebugSettings(const QString& file, const QString& arguments, const QString& gdb)
{
    DebugDialog dialog(file, nullptr);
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
