#pragma once

#include "analysis/ide/completion.h"

class QFrame;
class QKeyEvent;
class QLabel;
class QTreeWidget;

namespace tilescope {

class TextEditor;

/// What floats at an editor's cursor while the user types: completions, and the signature of the call.
class Assistant : public QObject {
    Q_OBJECT

public:
    /// `present` gives the snapshot of the editor's text, or null while that is on its way.
    Assistant(TextEditor* editor, std::function<SnapshotPtr()> present);

    void complete();
    void showSignature();
    void dismiss();
    /// Returns whether the key was for the list.
    bool takeKey(const QKeyEvent& key);
    /// After the editor has had the key.
    void followKey(const QKeyEvent& key);
    /// After a move of the cursor, or a new snapshot.
    void refresh();

    /// As they are in sight, the best first.
    QStringList offered() const;
    QString signatureShown() const;

private:
    struct Word {
        int begin = 0;
        bool isAsked = false;  ///< By a key or a dot, as opposed to any name that is being typed.
        bool isChosen = false; ///< The user has called for the list, or moved in it.
        std::optional<std::vector<Completion>> items{};
    };

    int wordStart() const;
    void showList();
    void showTip();
    void accept();
    void place(QWidget* popup, int offset, bool prefersAbove) const;

    TextEditor* m_editor;
    std::function<SnapshotPtr()> m_present;
    std::optional<Word> m_word;
    QString m_listedFor;
    bool m_isInCall = false;

    QFrame* m_popup;
    QTreeWidget* m_list;
    QLabel* m_summary;
    QLabel* m_tip;
};

} // namespace tilescope
