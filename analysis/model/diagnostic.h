#pragma once

#include "analysis/base/location.h"

#include <memory>

namespace tilescope {

enum class Severity { Error, Warning, Note };

struct TextEdit {
    Range range;
    QString text;
};

struct Fix {
    QString title;
    TextEdit edit;
    bool isCure = true; ///< It is known to end the problem, so it may be applied unseen.
};

struct RelatedPlace {
    QString message;
    Range range{};       ///< In the diagnostic's own file; empty in another.
    Location location{}; ///< `diagnostics` fills it in for a range.
};

struct LayoutConflict;

struct Diagnostic {
    Range range;
    Severity severity = Severity::Error;
    QString code;
    QString message;
    QString detail{}; ///< A compiler's own words, in full.
    std::vector<Fix> fixes{};
    std::vector<RelatedPlace> related{};
    std::shared_ptr<const LayoutConflict> conflict{}; ///< For the layout view.
    Location inside{};       ///< If it is about a macro or helper of another file: that statement. `range` is the call.
    QByteArray insideText{}; ///< That file, as it was compiled.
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
inline constexpr auto tooMuchShared = "TS013";
inline constexpr auto spilled = "TS014";
inline constexpr auto pastLimit = "TS015";
inline constexpr auto refused = "TS016";
inline constexpr auto outdatedRun = "TS017";
inline constexpr auto unsettled = "TS018";
inline constexpr auto cannotLaunch = "TS019";
inline constexpr auto badProject = "TS020";
inline constexpr auto pastProjectLimit = "TS021";
inline constexpr auto ranOutOfBounds = "RN001";
inline constexpr auto ranIntoRace = "RN002";
inline constexpr auto hung = "RN003";
inline constexpr auto readUnwritten = "RN004";
inline constexpr auto leftUnwritten = "RN005";
inline constexpr auto misaligned = "RN006";
inline constexpr auto wrapped = "RN007";
inline constexpr auto notFinite = "RN008";
inline constexpr auto trapped = "RN009";
inline constexpr auto notSimulated = "RN010";
inline constexpr auto gpuFault = "RN011";
inline constexpr auto differsFromBaseline = "RN012";
inline constexpr auto cutileError = "CT001";
inline constexpr auto cutileShape = "CT002";
inline constexpr auto tritonError = "TR001";
inline constexpr auto tritonShape = "TR002";
inline constexpr auto tilePadding = "TK001";
inline constexpr auto tilePrecision = "TK002";
inline constexpr auto tunedInPlace = "TK003";
inline constexpr auto readAsContiguous = "TK004";
inline constexpr auto cuteError = "CD001";
inline constexpr auto cppError = "CU001";
inline constexpr auto waveSize = "HIP001";
inline constexpr auto waveShuffle = "HIP002";
inline constexpr auto waveBallot = "HIP003";
inline constexpr auto waveIndex = "HIP004";
inline constexpr auto tilelangError = "TL001";
inline constexpr auto gemmShapes = "TL002";
inline constexpr auto gemmPartition = "TL003";
inline constexpr auto gemmOperands = "TL004";
inline constexpr auto gemmAccumulator = "TL005";
inline constexpr auto gemmPrecision = "TL006";
inline constexpr auto outOfBounds = "TL007";
inline constexpr auto foreignElement = "TL008";
inline constexpr auto indexedTwoWays = "TL009";
inline constexpr auto sharedLimit = "TL010";
inline constexpr auto launchLimit = "TL011";
inline constexpr auto spills = "TL012";
inline constexpr auto unwritten = "TL013";
inline constexpr auto race = "TL014";
inline constexpr auto crossThreadSum = "TL015";
inline constexpr auto constantRebound = "TL016";
inline constexpr auto zeroPadding = "TL017";
inline constexpr auto writtenTwice = "TL018";
inline constexpr auto missingWait = "TL019";
inline constexpr auto layoutConflict = "TL020";
inline constexpr auto noLayout = "TL021";
inline constexpr auto reductionLayout = "TL022";
inline constexpr auto tilelangWarning = "TL023";
inline constexpr auto hoistedBarrier = "TL024";
} // namespace codes

inline QString severityName(Severity severity)
{
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

} // namespace tilescope
