#pragma once

#include <QObject>
#include <QStringDecoder>

namespace tilescope {

/// A program's output, in whatever pieces it comes, without the codes that colour it or move the cursor.
class PlainText {
public:
    QString decode(QByteArrayView bytes);

private:
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QString m_unfinished; ///< The start of a code.
};

/// A pseudo-terminal for the debugged program, which keeps its output apart from gdb's and unbuffered.
class Terminal : public QObject {
    Q_OBJECT

public:
    explicit Terminal(QObject* parent);
    ~Terminal() override;

    /// Empty if none could be opened.
    const QString& path() const { return m_path; }
    /// Passes on what is there now.
    void drain();
    void type(const QString& text) const;

signals:
    void printed(const QString& text);

private:
    int m_ours;
    int m_theirs = -1; ///< Held open, or ours would read as hung up until the program starts.
    QString m_path;
    PlainText m_text;
};

} // namespace tilescope
