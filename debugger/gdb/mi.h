#pragma once

#include <QJsonObject>

namespace tilescope::mi {

/// One line of gdb's machine interface.
struct Record {
    enum class Form {
        Stray,  ///< Anything else, in `text`: the prompt, or what a library printed.
        Result, ///< `^done`
        Event,  ///< `*stopped`, `=thread-created`
        Console,
        Log,
    };

    Form form = Form::Stray;
    int token = 0;
    QString name{};
    /// Tuples are objects, and lists are arrays of their values, without the names that MI repeats in them.
    QJsonObject fields{};
    QString text{};

    bool isError() const { return name == "error"; }
    QString error() const { return isError() ? fields["msg"].toString().trimmed() : QString(); }
};

/// Never fails: cuda-gdb's records are not always well-formed, and one that is damaged keeps the fields before the
/// damage.
Record parse(const QByteArray& line);

/// As one argument of a command.
QString quoted(const QString& text);

} // namespace tilescope::mi
