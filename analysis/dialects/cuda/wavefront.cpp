#include "analysis/base/dtype.h"
#include "analysis/dialects/cuda/constants.h"
#include "analysis/dialects/cuda/cuda.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <set>

namespace tilescope::cuda {
namespace {

constexpr qint64 halfWave = 32;
constexpr qint64 lowLanes = 0xFFFFFFFF;

/// A call that involves the lanes of a wavefront.
struct WaveCall {
    CppNode node;
    QByteArray name;
    CppNode mask{};
    CppNode lane{}; ///< A shuffle's source lane or distance.
    CppNode width{};

    bool isStep() const { return name.contains("_down") || name.contains("_xor") || name.contains("_up"); }
    bool isBallot() const { return name.contains("ballot") || name == "__activemask"; }
};

std::optional<WaveCall> waveCallOf(CppNode node)
{
    static const QRegularExpression intrinsic(
        R"(^__(?:shfl(?:_up|_down|_xor)?|ballot|any|all|match_a(?:ny|ll)|reduce_\w+?)(?:_sync)?$|^__(?:activemask|lane_id|syncwarp)$)");
    WaveCall call{node, node.is("call_expression") ? nameIn(node["function"]).text() : QByteArray()};
    if (!call.name.startsWith("__") || !QString::fromLatin1(call.name).contains(intrinsic))
        return std::nullopt;
    const CppNode arguments = node["arguments"];
    const int first = call.name.endsWith("_sync") || call.name == "__syncwarp" ? 1 : 0;
    call.mask = first > 0 ? arguments.child(0) : CppNode();
    if (call.name.startsWith("__shfl")) {
        call.lane = arguments.child(first + 1);
        call.width = arguments.child(first + 2);
    }
    return call;
}

CppNode withoutBrackets(CppNode node)
{
    while (node.is("parenthesized_expression"))
        node = node.child(0);
    return node;
}

/// The expression that `node` is part of, with `node` moved out to its own outermost brackets.
CppNode userOf(CppNode& node)
{
    while (node.parent().is("parenthesized_expression"))
        node = node.parent();
    return node.parent();
}

bool isNarrow(CppNode type)
{
    return dtypeOf(type.text()).endsWith("int32");
}

bool soundsLikeWaves(const QByteArray& name)
{
    static const QRegularExpression pattern("lane|warp|wave|^w(id)?$|^w?f_?id$",
                                            QRegularExpression::CaseInsensitiveOption);
    return QString::fromLatin1(name).contains(pattern);
}

class WaveChecker {
    Q_DECLARE_TR_FUNCTIONS(Wavefront)

public:
    explicit WaveChecker(const Unit& unit) : m_unit(unit)
    {
        for (const Routine& routine : unit.routines()) {
            std::vector<WaveCall>& calls = m_calls.emplace_back();
            routine.node.walk([&](CppNode node) {
                if (const auto call = waveCallOf(node))
                    calls.push_back(*call);
                return true;
            });
            for (const WaveCall& call : calls) {
                if (isSubWave(call))
                    m_widths.insert(call.width.text());
                else
                    m_wholeWaveFunctions.insert(routine.name.text());
            }
        }
    }

    std::vector<Diagnostic> run()
    {
        checkNamedSizes();
        for (size_t i = 0; i < m_calls.size(); ++i) {
            const Routine& routine = m_unit.routines()[i];
            const Survey survey = surveyOf(routine, m_calls[i]);
            for (const WaveCall& call : m_calls[i]) {
                checkMask(call);
                checkDistances(call, survey);
                if (call.isBallot())
                    checkBallot(call.node, survey, 0);
            }
            checkIndices(survey, m_calls[i]);
        }
        return std::move(m_found);
    }

private:
    /// What the checks ask about a whole routine, gathered once.
    struct Survey {
        const Routine& routine;
        bool usesWholeWaves = false;
        std::set<qint64> distances{};
        QSet<QByteArray> namesInLanes{};
        std::set<int> startsInLanes{};                       ///< Where the parts of the shuffles' lane arguments begin.
        QHash<const Variable*, std::vector<CppNode>> uses{}; ///< Only if it has a ballot.
    };

    Survey surveyOf(const Routine& routine, const std::vector<WaveCall>& calls) const
    {
        Survey survey{routine, m_wholeWaveFunctions.contains(routine.name.text())};
        if (m_wholeWaveFunctions.isEmpty())
            return survey;
        const bool hasBallot = std::ranges::any_of(calls, &WaveCall::isBallot);
        routine.node.walk([&](CppNode node) {
            if (node.is("call_expression") && m_wholeWaveFunctions.contains(nameIn(node["function"]).text()))
                survey.usesWholeWaves = true;
            else if (hasBallot && node.is("identifier"))
                survey.uses[m_unit.variable(node.text(), node.range().begin)].push_back(node);
            return true;
        });
        for (const WaveCall& call : calls) {
            if (!call.lane)
                continue;
            survey.distances.insert(reachOf(call).distance);
            call.lane.walk([&](CppNode part) {
                survey.startsInLanes.insert(part.range().begin);
                if (!part.is("binary_expression"))
                    survey.namesInLanes.insert(part.text());
                return true;
            });
        }
        return survey;
    }

    Diagnostic* warn(Range range, const char* code, const QString& message)
    {
        const SourceText& text = m_unit.file().text();
        range.end = std::min(range.end, text.lineRange(text.lineAt(range.begin)).end);
        if (!m_reported.emplace(range.begin, code).second)
            return &m_repeat;
        return &m_found.emplace_back(Diagnostic{range, Severity::Warning, code, message});
    }

    static Fix replacing(Range range, const QString& text) { return {tr("Change to %1").arg(text), {range, text}}; }

    bool isSubWave(const WaveCall& call) const
    {
        // A width that is not known may be a template's, chosen with care.
        return call.width && m_unit.constant(call.width).value_or(0) <= halfWave;
    }

    void checkNamedSizes()
    {
        static const QRegularExpression wavesSize(
            R"(^[kgc]?_?(?:(?:WARP|WAVE|WAVE_?FRONT)_?(?:SIZE|WIDTH)|THREADS_?PER_?(?:WARP|WAVE|WAVEFRONT))$)",
            QRegularExpression::CaseInsensitiveOption);
        const auto check = [&](const QByteArray& name, Range nameRange, const QByteArray& value, Range valueRange) {
            // A size that is given to shuffles as their width is a deliberate half of a wavefront.
            if (!QString::fromLatin1(name).contains(wavesSize) || m_widths.contains(name)
                || m_unit.constant(value, nameRange.begin) != halfWave)
                return;
            Diagnostic* found =
                warn(nameRange, codes::waveSize,
                     tr("%1 is 32, but a wavefront has 64 lanes on this target.").arg(QString::fromLatin1(name)));
            if (valueRange.end > 0)
                found->fixes = {replacing(valueRange, "64")};
        };
        const auto& macros = m_unit.source().macros();
        for (auto entry = macros.begin(); entry != macros.end(); ++entry) {
            for (const Macro& macro : *entry) {
                if (macro.name.end > 0)
                    check(entry.key(), macro.name, macro.body, macro.bodyRange);
            }
        }
        for (const Variable& variable : m_unit.variables()) {
            if (!variable.isChanged)
                check(variable.name.text(), variable.name.range(), variable.value,
                      variable.declarator["value"].is("number_literal") ? variable.declarator["value"].range()
                                                                        : Range());
        }
    }

    void checkMask(const WaveCall& call)
    {
        if (call.mask && m_unit.constant(call.mask) == lowLanes)
            warn(call.mask.range(), codes::waveShuffle,
                 tr("In HIP, %1 needs a 64-bit mask that names every active lane. 0xFFFFFFFF does not compile as 32 "
                    "bits, and as 64 it leaves out lanes 32..63.")
                     .arg(QString::fromLatin1(call.name)))
                ->fixes = {replacing(call.mask.range(), "0xFFFFFFFFFFFFFFFFull")};
    }

    /// The farthest that a shuffle reaches, and the expression that says so.
    struct Reach {
        qint64 distance = 0;
        CppNode node{};
        CppNode loop{};
        const char* portable = nullptr; ///< What `node` would be for any size of wavefront.
    };

    Reach reachOf(const WaveCall& call) const
    {
        const CppNode lane = withoutBrackets(call.lane);
        if (const auto distance = m_unit.constant(lane))
            return {*distance, lane};
        if (const QByteArray op = lane["operator"].text(); !call.isStep() && (op == "^" || op == "+"))
            return {m_unit.constant(lane["right"]).value_or(0), lane};
        const Variable* counter = m_unit.variable(lane.text(), lane.range().begin);
        CppNode loop = call.node;
        while (loop
               && !((loop.is("for_statement") || loop.is("while_statement"))
                    && loop["condition"].text().contains(lane.text())))
            loop = loop.parent();
        if (!counter || !loop)
            return {};
        const CppNode start = loop["initializer"].is("assignment_expression") ? loop["initializer"]["right"]
                                                                              : counter->declarator["value"];
        const auto first = m_unit.constant(start);
        const QByteArray update = (loop["update"] ? loop["update"] : loop["body"]).text().replace(' ', "");
        const auto isUpdatedBy = [&](const char* how) {
            return update.contains(lane.text() + how + '=') || update.contains('=' + lane.text() + how);
        };
        if (first && (isUpdatedBy(">>") || isUpdatedBy("/")))
            return {*first, start, loop, "warpSize / 2"};
        const CppNode test = loop["condition"].is("condition_clause") ? loop["condition"].child(0) : loop["condition"];
        const auto bound = m_unit.constant(test["right"]);
        const QByteArray op = test["operator"].text();
        if (first == 1 && bound && op.startsWith('<') && (isUpdatedBy("<<") || isUpdatedBy("*")))
            return {op == "<" ? *bound / 2 : *bound, test["right"], loop, op == "<" ? "warpSize" : "warpSize / 2"};
        return {};
    }

    void checkDistances(const WaveCall& call, const Survey& survey)
    {
        const Reach reach = call.lane ? reachOf(call) : Reach();
        if (call.width && m_unit.constant(call.width) == halfWave && reach.distance >= halfWave)
            warn(call.width.range(), codes::waveShuffle,
                 tr("%1 reaches %2 lanes, but its width of 32 keeps each half of the wavefront to itself.")
                     .arg(QString::fromLatin1(call.name))
                     .arg(reach.distance))
                ->fixes = {replacing(call.width.range(), "warpSize")};
        if (!call.isStep() || isSubWave(call) || reach.distance != halfWave / 2)
            return;
        // A lone step of 16 is an exchange, and a step of 32 anywhere near joins the halves.
        const auto reaches = [&](qint64 distance) { return survey.distances.contains(distance); };
        if (reaches(halfWave) || (!reach.loop && !(reaches(8) && reaches(1))))
            return;
        Diagnostic* found =
            warn(reach.node.range(), codes::waveSize,
                 tr("These shuffles reach at most 16 lanes, so they combine 32 of the wavefront's 64. Go up to "
                    "warpSize / 2, or give them a width of 32 if halves are meant."));
        found->related = {{tr("the shuffle has no narrower width"), call.node["function"].range()}};
        if (reach.portable)
            found->fixes = {replacing(reach.node.range(), reach.portable)};
    }

    /// Follows a 64-bit mask of lanes to where it is cut to 32 bits.
    void checkBallot(CppNode value, const Survey& survey, int depth)
    {
        const CppNode user = userOf(value);
        const CppNode call = user.is("argument_list") ? user.parent() : CppNode();
        const Variable* holder =
            user.is("init_declarator") || user.is("assignment_expression")
                ? m_unit.variable((user["left"] ? user["left"] : nameIn(user)).text(), value.range().begin)
                : nullptr;
        const auto cut = [&](CppNode at, CppNode wrong, const QString& right, const QString& how) {
            warn(at.range(), codes::waveBallot,
                 tr("A ballot has 64 bits on this target, and %1, so lanes 32..63 are dropped. Use unsigned long long "
                    "and __popcll.")
                     .arg(how))
                ->fixes = {replacing(wrong.range(), right)};
        };
        const CppNode type = holder && !holder->isPointer && value != user["left"] ? holder->type
                             : user.is("return_statement")                         ? survey.routine.node["type"]
                             : depth > 0                  ? CppNode() // a variable may be split into halves on purpose
                             : user.is("cast_expression") ? user["type"]
                             : nameIn(call["function"]).text() == "static_cast" ? call["function"]["arguments"].child(0)
                                                                                : CppNode();
        const QByteArray function = call["function"].text();
        if (isNarrow(type) && (depth <= 0 || !holder)) {
            cut(user, type, "unsigned long long", tr("%1 holds 32").arg(QString::fromLatin1(type.text())));
        } else if (function == "__popc" || function == "__ffs" || function == "__clz" || function == "__brev"
                   || function == "__builtin_popcount" || function == "__builtin_ctz" || function == "__builtin_clz"
                   || function == "__builtin_ffs") {
            cut(call, call["function"], QString::fromLatin1(function + "ll"),
                tr("%1 takes 32").arg(QString::fromLatin1(function)));
        } else if (const QByteArray op = user["operator"].text(); op == "==" || op == "!=") {
            if (const CppNode other = user[user["left"] == value ? "right" : "left"];
                m_unit.constant(other) == lowLanes)
                warn(user.range(), codes::waveBallot,
                     tr("A ballot has 64 bits on this target, so when all lanes agree it is not 0xFFFFFFFF."))
                    ->fixes = {replacing(other.range(), "0xFFFFFFFFFFFFFFFFull")};
        } else if (op == "&") {
            // `(1u << lane) - 1`, for the lanes below this one.
            const CppNode below = withoutBrackets(user[user["left"] == value ? "right" : "left"]);
            const CppNode shift = withoutBrackets(below["operator"].text() == "-" ? below["left"] : below);
            if (const QByteArray one = shift["left"].text().toLower();
                shift["operator"].text() == "<<" && (one == "1" || one == "1u") && !m_unit.constant(shift["right"]))
                cut(user, shift["left"], "1ull", tr("this mask has 32"));
        } else if (holder && depth == 0) {
            if (!m_followed.insert(holder).second)
                return;
            for (const CppNode node : survey.uses.value(holder)) {
                if (node.range().begin > user.range().end)
                    checkBallot(node, survey, 1);
            }
        }
    }

    bool isThreadIndex(CppNode expression, int depth = 0) const
    {
        constexpr int longestChain = 4;
        expression = withoutBrackets(expression);
        const QByteArray text = expression.text();
        if (text == "threadIdx.x" || text == "hipThreadIdx_x")
            return true;
        if (depth > longestChain)
            return false;
        if (expression["operator"].text() == "+")
            return isThreadIndex(expression["left"], depth + 1) || isThreadIndex(expression["right"], depth + 1);
        const Variable* variable =
            expression.is("identifier") ? m_unit.variable(text, expression.range().begin) : nullptr;
        return variable && !variable->isChanged && isThreadIndex(variable->declarator["value"], depth + 1);
    }

    /// Whether the quotient or remainder `node` stands for a lane or a wavefront, rather than a tile's row or column.
    bool isAboutWaves(CppNode node, const Survey& survey) const
    {
        const bool isByLanes = soundsLikeWaves(node["right"].text());
        const CppNode user = userOf(node);
        if (user.is("return_statement"))
            return soundsLikeWaves(survey.routine.name.text()) && !m_wholeWaveFunctions.isEmpty();
        const CppNode name = user.is("init_declarator")         ? nameIn(user)
                             : user.is("assignment_expression") ? user["left"]
                                                                : CppNode();
        const bool picksLane =
            survey.startsInLanes.contains(node.range().begin) || (name && survey.namesInLanes.contains(name.text()));
        const bool electsLeader = user["operator"].text() == "==" && m_unit.constant(user["right"]) == 0;
        return survey.usesWholeWaves && (soundsLikeWaves(name.text()) || isByLanes || electsLeader || picksLane);
    }

    void checkIndices(const Survey& survey, const std::vector<WaveCall>& calls)
    {
        // Code that gives its shuffles a width of 32 works in halves on purpose.
        if (std::ranges::any_of(
                calls, [this](const WaveCall& call) { return call.width && m_unit.constant(call.width) == halfWave; }))
            return;
        survey.routine.node.walk([&](CppNode node) {
            const QByteArray op = node.is("binary_expression") ? node["operator"].text() : QByteArray();
            const qint64 narrow = op == "%" || op == "/" ? halfWave : op == "&" ? halfWave - 1 : op == ">>" ? 5 : 0;
            if (narrow == 0 || !isThreadIndex(node["left"]) || m_unit.constant(node["right"]) != narrow
                || !isAboutWaves(node, survey))
                return true;
            const bool isLane = op == "%" || op == "&";
            const QString portable =
                QString::fromLatin1(node["left"].text()) + (isLane ? " % warpSize" : " / warpSize");
            const bool isGrouped = op == "%" || op == "/" || !node["left"].is("binary_expression");
            Diagnostic* found = warn(
                node.range(), codes::waveIndex,
                isLane ? tr("This gives lanes 0..31 twice in each wavefront of 64, and the code around it works on "
                            "whole wavefronts.")
                       : tr("This counts groups of 32 threads, and the code around it works on wavefronts of 64."));
            if (isGrouped)
                found->fixes = {replacing(node.range(), portable)};
            return true;
        });
    }

    const Unit& m_unit;
    std::vector<std::vector<WaveCall>> m_calls; ///< For each routine.
    QSet<QByteArray> m_wholeWaveFunctions;
    QSet<QByteArray> m_widths;
    std::set<const Variable*> m_followed; ///< Those that hold a ballot.
    std::set<std::pair<int, std::string_view>> m_reported;
    std::vector<Diagnostic> m_found;
    Diagnostic m_repeat;
};

} // namespace

std::vector<Diagnostic> checkWavefronts(const Unit& unit)
{
    return WaveChecker(unit).run();
}

} // namespace tilescope::cuda
