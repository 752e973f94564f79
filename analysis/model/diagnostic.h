#pragma once

#include "analysis/syntax/source_text.h"

namespace tilescope {

enum class Severity { Error, Warning, Note };

struct TextEdit {
    Range range;
    QString text;
};

struct Fix {
    QString title;
    TextEdit edit;
};

struct Diagnostic {
    Range range;
    Severity severity = Severity::Error;
    QString code;
    QString message;
    QString detail{}; ///< A compiler's own words, in full.
    std::vector<Fix> fixes{};
};

/// Codes are public interface: add new ones, never reuse one. Each has an entry in docs/diagnostics.md.
namespace codes {
inline constexpr auto syntax = "TS001";
inline constexpr auto directive = "TS002";
inline constexpr auto missingArgument = "TS003";
inline constexpr auto badArgument = "TS004";
inline constexpr auto badTarget = "TS005";
inline constexpr auto assumedTarget = "TS006";
inline constexpr auto missingTool = "TS007";
inline constexpr auto compileAborted = "TS008";
inline constexpr auto pythonException = "TS009";
inline constexpr auto deviceCompiler = "TS010";
inline constexpr auto notReached = "TS011";
inline constexpr auto degraded = "TS012";
inline constexpr auto tilelangError = "TL001";
} // namespace codes

inline QString severityName(Severity severity)
{
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

} // namespace tilescope
