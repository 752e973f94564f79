#pragma once

#include "analysis/runtime/hosts/host.h"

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
    /// On another machine, where it gets that path.
    Terminal(Host& host, const QString& path, QObject* parent);
    ~Terminal() override;

    /// Empty if none could be opened.
    const QString& path() const { return m_path; }
    /// Passes on what is there now.
    void drain();
    void type(const QString& text) const;

signals:
    void printed(const QString& text);

private:
    Process* m_remote = nullptr;
    int m_ours = -1;
    int m_theirs = -1; ///< Held open, or ours would read as hung up until the program starts.
    QString m_path;
    PlainText m_text;
};

} // namespace tilescope
