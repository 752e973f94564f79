#pragma once

#include "analysis/base/source_text.h"
#include "widgets/editor/highlighter.h"

#include <Qsci/qsciscintilla.h>

namespace tilescope {

/// What the editor and the listings share: UTF-8 text in the theme's colours, with a wash behind some lines.
/// Lines count from 1.
class CodeView : public QsciScintilla {
    Q_OBJECT

public:
    explicit CodeView(QWidget* parent = nullptr);

    QByteArray utf8() const;
    int cursorOffset() const { return send(SCI_GETCURRENTPOS); }
    int cursorLine() const { return send(SCI_LINEFROMPOSITION, cursorOffset()) + 1; }
    /// Scrolls only if the line is out of sight.
    void reveal(int line);
    bool isLineVisible(int line) const;
    /// In the viewport's coordinates, across its whole width.
    QRect lineRect(int line) const;

    /// In points above the usual size. All code has the same, whichever view is zoomed.
    static int zoom();
    static void setZoom(int points);

    int send(unsigned int message, qint64 first = 0, qint64 second = 0) const;

protected:
    void setSyntax(const QString& definition);
    /// Styles only what is on screen. It is for long listings whose lines stand alone.
    void setStylesLazily(bool isLazy);
    void replaceText(const QByteArray& utf8);
    QByteArray lineBytes(int line) const;
    int firstLineShown() const;
    int lastLineShown() const;
    int marginsWidth() const;

    virtual void applyColours();
    /// Painted over the text, so it must be translucent. An invalid colour leaves the line alone.
    virtual QColor wash(int line) const = 0;
    virtual void paintOverlay(QPainter& painter) = 0;

    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void styleUpTo(int offset);
    void styleLine(int line);
    void styleShownLines();

    std::unique_ptr<Highlighter> m_highlighter;
    QString m_syntax;
    QString m_themeName;
    std::vector<bool> m_isStyled; ///< By line; empty unless styling is lazy.
};

} // namespace tilescope
