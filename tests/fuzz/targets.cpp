#include "tests/fuzz/targets.h"

#include "analysis/base/framing.h"
#include "analysis/ide/completion.h"
#include "analysis/ide/definition.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hints.h"
#include "analysis/ide/hover.h"
#include "analysis/ide/lenses.h"
#include "analysis/ide/report.h"
#include "analysis/ide/signature.h"
#include "analysis/ide/symbols.h"
#include "analysis/listing/device_listings.h"
#include "analysis/listing/instruction_mix.h"
#include "debugger/gdb/mi.h"
#include "debugger/gdb/printed_values.h"

#include <QJsonDocument>

namespace tilescope::test {
namespace {

/// As a file or an editor gives it: valid UTF-8 with no null.
QByteArray asText(const QByteArray& input)
{
    return QString::fromUtf8(input).remove(QChar::Null).remove(QChar::ByteOrderMark).toUtf8();
}

bool isWithin(Range range, const QByteArray& text)
{
    return range.begin >= 0 && range.begin <= range.end && range.end <= text.size();
}

QString source(const QString& path, const QByteArray& text)
{
    const Snapshot snapshot = staticSnapshot(path, text);
    for (const Diagnostic& diagnostic : diagnostics(snapshot)) {
        if (!isWithin(diagnostic.range, text)
            || !std::ranges::all_of(diagnostic.fixes, [&](const Fix& fix) { return isWithin(fix.edit.range, text); }))
            return diagnostic.code + " lies outside the text";
    }
    if (!std::ranges::all_of(hints(snapshot), [&](const Hint& hint) { return isWithin({0, hint.offset}, text); }))
        return "a hint lies outside the text";
    jsonReport(snapshot, path, false);
    outline(snapshot);
    bufferUses(snapshot);
    lenses(snapshot);
    for (const int offset : {snapshot.text().size() / 2, snapshot.text().size()}) {
        hoverAt(snapshot, offset);
        signatureAt(snapshot, offset);
        definitionAt(snapshot, offset, [](const QString&) { return nullptr; });
        if (!isWithin(completionsAt(snapshot, offset).replaces, text))
            return "a completion lies outside the text";
    }
    return {};
}

QString directive(const QByteArray& input)
{
    const QByteArray text = asText(input).replace('\n', ' ').replace('\r', ' ');
    for (const Setting& setting : parseSettings(text).settings) {
        if (!isWithin(setting.valueRange, text) || SourceText(text).text(setting.valueRange) != setting.value)
            return "a value is not at its range";
    }
    return source("/k.py",
                  "import tilelang\nimport tilelang.language as T\n# <typecheck> " + text
                      + "\n@tilelang.jit\ndef k(A, M, d):\n    N = T.const('N')\n    A: T.Tensor((M, N), d)\n");
}

QString target(const QByteArray& input)
{
    const ParsedTarget parsed = parseTarget(QString::fromUtf8(input));
    if (!parsed.error.isEmpty())
        return {};
    const ParsedTarget again = parseTarget(parsed.target.spelling());
    if (!again.error.isEmpty() || again.target.kind != parsed.target.kind || again.target.arch != parsed.target.arch)
        return "its own spelling reads as another target: " + parsed.target.spelling();
    return parsed.target.toPython().startsWith('{') ? QString() : "it is no dict in Python";
}

QString formula(const QByteArray& input)
{
    const Formula parsed(QString::fromUtf8(input));
    const QStringList names{"i", "j"};
    const auto bounds = parsed.bounds({{"i", {0, 7}}, {"j", {-3, 2}}});
    const CompiledFormula compiled(parsed, names);
    for (const auto& point : {std::array<qint64, 2>{0, -3}, {7, 2}, {3, 0}, {4, -1}}) {
        const auto value = compiled.at(point);
        if (value && bounds && (*value < bounds->low || *value > bounds->high))
            return "a value lies outside the bounds of " + parsed.text();
        const auto exact = parsed.bounds({{"i", {point[0], point[0]}}, {"j", {point[1], point[1]}}});
        if (value && exact && exact->isPoint() && exact->low != *value)
            return "the two evaluations disagree on " + parsed.text();
    }
    return {};
}

QString machineInterface(const QByteArray& input)
{
    const mi::Record record = mi::parse(input);
    const QString printed = record.fields["value"].toString(record.text);
    readWords(printed);
    readVariable("x", record.fields["type"].toString(), printed);
    const QString text = QString::fromUtf8(asText(input));
    const QString quoted = mi::quoted(text);
    return !quoted.contains('\n') && mi::parse('~' + quoted.toUtf8()).text == text ? QString()
                                                                                   : "quoting loses or leaks text";
}

QString listing(const QByteArray& input, bool isPtx)
{
    std::vector<Site> sites{Site()};
    const LineTable table = intoFiles("/k.py", sites);
    const Listing ptx = readPtx(input, table);
    const Listing result = isPtx ? ptx : readSass(input, table, ptx);
    const auto lines = static_cast<size_t>(result.text.count('\n') + (result.sites.empty() ? 0 : 1));
    if (result.sites.size() != lines || result.opcodes.size() != lines || result.sourceLines.size() != lines)
        return "its tables do not have one entry for each line";
    describeMix(instructionMix(result, [](int) { return true; }), 3);
    readResources(QString::fromUtf8(input));
    const auto isKnown = [&sites](int site) { return site >= 0 && site < std::ssize(sites); };
    return std::ranges::all_of(result.sites, isKnown) && isKnown(siteOfPtxLine(input, 3, table)) ? QString()
                                                                                                 : "a site is unknown";
}

QString framing(const QByteArray& input)
{
    const auto read = [&input](qsizetype chunk) {
        MessageBuffer buffer;
        QList<QJsonObject> objects;
        for (qsizetype at = 0; at < input.size(); at += chunk) {
            buffer.append(input.mid(at, chunk));
            while (const auto message = buffer.take())
                objects.append(message->object);
        }
        return objects;
    };
    if (read(input.size()) != read(3))
        return "the messages depend on how the stream is cut";
    const QJsonObject object{{"text", QString::fromUtf8(asText(input))}};
    MessageBuffer buffer;
    buffer.append(framed(QJsonDocument(object).toJson()));
    return buffer.take().value_or(MessageBuffer::Message()).object == object ? QString() : "framing loses text";
}

} // namespace

const QMap<QString, FuzzTarget>& fuzzTargets()
{
    static const QMap<QString, FuzzTarget> targets{
        {"directive", directive},
        {"target", target},
        {"formula", formula},
        {"mi", machineInterface},
        {"ptx", [](const QByteArray& input) { return listing(input, true); }},
        {"sass", [](const QByteArray& input) { return listing(input, false); }},
        {"framing", framing},
        {"python", [](const QByteArray& input) { return source("/k.py", asText(input)); }},
        {"cpp", [](const QByteArray& input) { return source("/k.hip", asText(input)); }}};
    return targets;
}

} // namespace tilescope::test

/// libFuzzer's entry. TILESCOPE_FUZZ names the target.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) // NOLINT(readability-identifier-naming)
{
    static const auto target = tilescope::test::fuzzTargets().value(qEnvironmentVariable("TILESCOPE_FUZZ"));
    const QString broken = target ? target({data, static_cast<qsizetype>(size)}) : "TILESCOPE_FUZZ names no target";
    if (!broken.isEmpty())
        qFatal("%s", qPrintable(broken));
    return 0;
}
