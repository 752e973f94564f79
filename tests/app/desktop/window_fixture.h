#pragma once

#include "app/desktop/main_window.h"
#include "tests/support/support.h"
#include "widgets/editor/source_editor.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QMessageBox>

namespace tilescope::test {

/// The real window, shown and active, with one file open.
class Window : public MainWindow {
public:
    /// `options` are added to the command line.
    Window(const QString& path, const QStringList& options);

    SourceEditor* editor() { return documents().current()->editor(); }
    SnapshotPtr snapshot() { return documents().current()->snapshot(); }
    /// Waits until the text has been analysed and compiled.
    [[nodiscard]] bool settle();
    /// Selects `before` in the editor and types `after` over it.
    void typeOver(const QByteArray& before, const QString& after);
    /// Press keys such as `Ctrl+P`, and type text, wherever the focus is.
    static void keys(const QStringList& chords);
    static void type(const QString& text);
    /// Puts the cursor before the first `needle`, and the focus in the editor.
    void pointAt(const QByteArray& needle);
    /// `k.py:12:5`
    QString place();
    /// The text of every notice that is in sight.
    QString notices() const;
    [[nodiscard]] bool press(const QString& buttonText);
};

/// One column of each row of a view, those of groups included.
QStringList rowsOf(const QAbstractItemView* view, int column = 0);
/// Copies tests/data/small_project, and returns the copy's root.
QString copyProject(const QString& name);
/// Through the dialog.
void storeDebugSettings(const QString& file, const QString& arguments, const QString& gdb);
void clickLine(CodeView* view, int line);
/// Presses that button of the next message box that opens.
void answerNextQuestion(QMessageBox::StandardButton button);

} // namespace tilescope::test
