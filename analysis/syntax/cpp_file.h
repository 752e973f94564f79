#pragma once

#include "analysis/syntax/source_file.h"

namespace tilescope {

/// A C++ document. What it means depends on the target's macros, so it is only split here: each line is a statement.
class CppFile : public SourceFile {
public:
    CppFile(QByteArray utf8, QString suffix);

    /// `cu`, `hip`, `cpp`
    const QString& suffix() const { return m_suffix; }
    /// The text with spaces for its comments and for the insides of its strings, and LF for a lone CR.
    const QByteArray& code() const { return m_code; }

private:
    QString m_suffix;
    QByteArray m_code;
};

/// Puts spaces for all but the line ends.
void blank(QByteArray& text, Range range);

} // namespace tilescope
