#pragma once

#include "analysis/syntax/logical_lines.h"

#include <QStringList>

#include <memory>
#include <span>

namespace tilescope {

class PythonFile;

struct SyntaxError {
    Range range;
    QString message;
};

/// One revision of a document, split into statements and comments. Building it never fails.
class SourceFile {
public:
    Q_DISABLE_COPY_MOVE(SourceFile)
    virtual ~SourceFile() = default;

    /// Null if it is C++.
    virtual const PythonFile* python() const { return nullptr; }
    QByteArray commentMarker() const { return python() ? "#" : "//"; }

    const SourceText& text() const { return m_text; }
    const std::vector<SyntaxError>& errors() const { return m_errors; }
    const std::vector<Range>& comments() const { return m_scan.comments; }

    /// The logical lines that start inside `range`.
    std::span<const LogicalLine> linesIn(Range range) const;
    /// The statement or header that covers a physical line, else that line itself.
    Range statementOn(int line) const;
    /// The first physical line of the statement or header around `offset`.
    int statementLine(int offset) const;

protected:
    explicit SourceFile(QByteArray utf8) : m_text(std::move(utf8)) {}

    SourceText m_text;
    LineScan m_scan;
    std::vector<SyntaxError> m_errors;
};

using SourceFilePtr = std::shared_ptr<const SourceFile>;

/// The patterns of the file names that are read as C++. Any other file is Python.
const QStringList& cppPatterns();
bool isCppPath(const QString& path);
/// Those of a project's other text, such as its notes and settings.
const QStringList& textPatterns();
bool isTextPath(const QString& path);
/// `previous` is an earlier revision of the same document, or null.
SourceFilePtr parseSource(const QString& path, const QByteArray& utf8, const SourceFile* previous = nullptr);

} // namespace tilescope
