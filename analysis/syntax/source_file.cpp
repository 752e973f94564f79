#include "analysis/syntax/source_file.h"

#include "analysis/syntax/cpp_file.h"
#include "analysis/syntax/python_file.h"

#include <QFileInfo>

namespace tilescope {

std::span<const LogicalLine> SourceFile::linesIn(Range range) const
{
    const auto begin = [](const LogicalLine& line) { return line.range.begin; };
    return {std::ranges::lower_bound(m_scan.lines, range.begin, {}, begin),
            std::ranges::lower_bound(m_scan.lines, std::max(range.begin, range.end), {}, begin)};
}

Range SourceFile::statementOn(int line) const
{
    const Range physical = m_text.trimmedLine(line);
    const auto before = linesIn({0, physical.begin + 1});
    return !before.empty() && before.back().range.contains(physical.begin) ? before.back().range : physical;
}

int SourceFile::statementLine(int offset) const
{
    const auto before = linesIn({0, offset + 1});
    return m_text.lineAt(!before.empty() && before.back().range.touches(offset) ? before.back().range.begin : offset);
}

const QStringList& cppPatterns()
{
    static const QStringList patterns{"*.cu", "*.cuh", "*.hip", "*.cpp", "*.cc", "*.cxx", "*.h", "*.hpp", "*.hh"};
    return patterns;
}

const QStringList& textPatterns()
{
    static const QStringList patterns{"*.md",   "*.rst",  "*.txt", "*.toml", "*.cfg",  "*.ini",
                                      "*.json", "*.yaml", "*.yml", "*.sh",   "*.cmake"};
    return patterns;
}

bool isTextPath(const QString& path)
{
    return textPatterns().contains("*." + path.section('.', -1), Qt::CaseInsensitive);
}

bool isCppPath(const QString& path)
{
    return cppPatterns().contains("*." + QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

SourceFilePtr parseSource(const QString& path, const QByteArray& utf8, const SourceFile* previous)
{
    if (isCppPath(path))
        return std::make_shared<const CppFile>(utf8, QFileInfo(path).suffix().toLower());
    return std::make_shared<const PythonFile>(utf8, previous ? previous->python() : nullptr);
}

} // namespace tilescope
