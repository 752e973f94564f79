#pragma once

#include "analysis/model/diagnostic.h"
#include "analysis/syntax/python_file.h"

namespace tilescope {

/// The file's `# tilescope: ignore[CODE, ...]` and `# tilescope: ignore-file[CODE, ...]` comments.
class Suppressions {
public:
    explicit Suppressions(const SourceFile& file);

    /// `line` is the first of its statement.
    bool covers(int line, const QString& code) const;
    /// Comments that were meant as suppressions, but are not.
    const std::vector<Diagnostic>& problems() const { return m_problems; }

private:
    QHash<int, QStringList> m_codes; ///< By line, or 0 for the whole file. An empty code stands for all.
    std::vector<Diagnostic> m_problems;
};

/// Whether the code begins with one of those that a setting or an option leaves out, in either case.
bool isIgnored(const QString& code, const QStringList& ignoredCodes);

/// The edit that suppresses a code for the statement that starts on `line`.
TextEdit suppressionFor(const SourceFile& file, int line, const QString& code);

} // namespace tilescope
