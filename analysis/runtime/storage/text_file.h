#pragma once

#include <QByteArray>
#include <QString>

namespace tilescope {

struct Encoding {
    QByteArray name = "utf-8";
    bool hasByteOrderMark = false;
};

/// Line ends stay in the text as they are, so mixed ones survive a save.
struct TextFile {
    QByteArray utf8;
    Encoding encoding{};
    QString error{}; ///< If not empty, the file could not be read, and this says why.
};

/// Decodes as Python would: UTF-8, unless a coding line on the first two lines names something else.
/// C++ is not decoded: its compilers take bytes, so a comment may be in any encoding.
TextFile readTextFile(const QString& path);

/// Replaces the file, or leaves it untouched and returns why. A coding line in the text
/// decides the encoding, since Python will go by it.
QString writeTextFile(const QString& path, const QByteArray& utf8, const Encoding& encoding);

} // namespace tilescope
