#include "app/lsp/features.h"

#include "analysis/base/data_file.h"
#include "analysis/ide/completion.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hints.h"
#include "analysis/ide/hover.h"
#include "analysis/ide/lenses.h"
#include "analysis/ide/signature.h"
#include "app/lsp/rpc.h"

#include <QRegularExpression>
#include <QUrl>

namespace tilescope::lsp {
namespace {

Range askedRange(const View& view, const QJsonObject& params)
{
    return params.contains("range") ? view.positions.rangeOf(params["range"]) : Range{0, view.snapshot.text().size()};
}

void appendString(QByteArray& json, const QString& text)
{
    json += '"';
    for (const char c : text.toUtf8()) {
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
            json += "\\u00" + QByteArray(1, c).toHex();
        else
            json += c;
    }
    json += '"';
}

QString markdownOf(const Hover& hover, const char* language)
{
    static const QRegularExpression special(R"(([\\`*_\[\]<>&#|~$!]|^[-+=]))", QRegularExpression::MultilineOption);
    QString fence = "```";
    while (hover.title.contains(fence))
        fence += '`';
    QString text = fence + language + '\n' + hover.title + '\n' + fence;
    for (QString paragraph : hover.paragraphs)
        text += "\n\n" + paragraph.replace(special, "\\\\1").replace("\n", "  \n");
    return text;
}

int kindOf(Symbol::Form form)
{
    constexpr int classKind = 5;
    constexpr int functionKind = 12;
    constexpr int variableKind = 13;
    return form == Symbol::Form::Class ? classKind : form == Symbol::Form::Buffer ? variableKind : functionKind;
}

QJsonArray nestedSymbols(const std::vector<Symbol>& symbols, const Positions& positions)
{
    QJsonArray json;
    for (const Symbol& symbol : symbols)
        json.append(
            QJsonObject{{"name", symbol.name},
                        {"detail", symbol.form == Symbol::Form::Kernel && symbol.detail.isEmpty() ? Rpc::tr("kernel")
                                                                                                  : symbol.detail},
                        {"kind", kindOf(symbol.form)},
                        {"range", positions.toJson(symbol.whole)},
                        {"selectionRange", positions.toJson(symbol.range)},
                        {"children", nestedSymbols(symbol.children, positions)}});
    return json;
}

QJsonObject toJson(const View& view, const Diagnostic& diagnostic)
{
    QJsonObject json{{"range", view.positions.toJson(diagnostic.range)},
                     {"severity", static_cast<int>(diagnostic.severity) + 1},
                     {"code", diagnostic.code},
                     {"source", "tilescope"},
                     {"message", diagnostic.message}};
    QJsonArray related;
    for (const auto& [message, range, location] : diagnostic.related) {
        const QJsonObject start{{"line", location.line - 1}, {"character", 0}};
        const QJsonObject place =
            location.file == view.snapshot.path
                ? QJsonObject{{"uri", view.uri}, {"range", view.positions.toJson(range)}}
                : QJsonObject{{"uri", QUrl::fromLocalFile(location.file).toString(QUrl::FullyEncoded)},
                              {"range", QJsonObject{{"start", start}, {"end", start}}}};
        related.append(QJsonObject{{"location", place}, {"message", message}});
    }
    if (!related.isEmpty())
        json["relatedInformation"] = related;
    return json;
}

QJsonObject editOf(const View& view, const std::vector<TextEdit>& edits)
{
    QJsonArray changes;
    for (const TextEdit& edit : edits)
        changes.append(QJsonObject{{"range", view.positions.toJson(edit.range)}, {"newText", edit.text}});
    return {{"changes", QJsonObject{{view.uri, changes}}}};
}

QJsonObject commandOf(const QString& title, const QString& name, const QJsonObject& argument)
{
    return {{"title", title}, {"command", "tilescope." + name}, {"arguments", QJsonArray{argument}}};
}

} // namespace

QByteArray inlayHints(const View& view, const QJsonObject& params)
{
    const Range asked = askedRange(view, params);
    QByteArray json = "[";
    for (const Hint& hint : hints(view.snapshot)) {
        if (!asked.touches(hint.offset))
            continue;
        const Positions::Place place = view.positions.placeOf(hint.offset);
        json.append(json.size() > 1 ? "," : "")
            .append(R"({"position":{"line":)")
            .append(QByteArray::number(place.line));
        json.append(R"(,"character":)").append(QByteArray::number(place.character)).append(R"(},"label":)");
        appendString(json, hint.isStale ? hint.label + " ~" : hint.label);
        if (hint.isStale)
            appendString(json.append(R"(,"tooltip":)"), Rpc::tr("Part of this is from an earlier compile"));
        json.append(hint.topic == Hint::Topic::Buffer ? R"(,"kind":1)" : "").append(R"(,"paddingLeft":true})");
    }
    return json += ']';
}

QJsonValue hover(const View& view, const QJsonObject& params)
{
    const auto found = hoverAt(view.snapshot, view.positions.offsetOf(params["position"]));
    if (!found)
        return QJsonValue::Null;
    const bool isPlain = !toStringList(view.capabilities["hover"]["contentFormat"]).contains("markdown");
    const QString text = isPlain ? (QStringList{found->title} + found->paragraphs).join("\n\n")
                                 : markdownOf(*found, view.snapshot.file().python() ? "python" : "cpp");
    return QJsonObject{{"contents", QJsonObject{{"kind", isPlain ? "plaintext" : "markdown"}, {"value", text}}},
                       {"range", view.positions.toJson(found->range)}};
}

QJsonValue completion(const View& view, const QJsonObject& params)
{
    // By Completion::Form: function, variable, constant, field, struct, enum member, property, function.
    static constexpr std::array kinds{3, 6, 21, 5, 22, 20, 10, 3};
    const int offset = view.positions.offsetOf(params["position"]);
    const Completions found = completionsAt(view.snapshot, offset);
    QJsonArray items;
    for (const Completion& item : found.items) {
        if (item.form == Completion::Form::Name)
            continue;
        QJsonObject json{
            {"label", item.text},
            {"kind", kinds.at(static_cast<size_t>(item.form))},
            {"textEdit", QJsonObject{{"range", view.positions.toJson(found.replaces)}, {"newText", item.text}}}};
        if (!item.detail.isEmpty())
            json["detail"] = item.detail;
        if (!item.summary.isEmpty())
            json["documentation"] = item.summary;
        items.append(json);
    }
    return QJsonObject{{"isIncomplete", false}, {"items", items}};
}

QJsonValue signatureHelp(const View& view, const QJsonObject& params)
{
    const auto found = signatureAt(view.snapshot, view.positions.offsetOf(params["position"]));
    if (!found)
        return QJsonValue::Null;
    const bool takesOffsets =
        view.capabilities["signatureHelp"]["signatureInformation"]["parameterInformation"]["labelOffsetSupport"]
            .toBool();
    QJsonArray parameters;
    for (const Signature::Part& part : found->parameters)
        parameters.append(QJsonObject{{"label", takesOffsets ? QJsonValue(QJsonArray{part.begin, part.end})
                                                             : found->label.mid(part.begin, part.end - part.begin)}});
    const QJsonObject signature{{"label", found->label}, {"documentation", found->summary}, {"parameters", parameters}};
    // An index past the last is how the protocol says "none".
    return QJsonObject{{"signatures", QJsonArray{signature}},
                       {"activeSignature", 0},
                       {"activeParameter", found->active < 0 ? parameters.size() : found->active}};
}

QJsonArray flatSymbols(const std::vector<Symbol>& symbols, const Positions& positions, const QString& uri)
{
    QJsonArray json;
    const auto describe = [&](const Symbol& symbol) {
        return QJsonObject{{"name", symbol.name},
                           {"kind", kindOf(symbol.form)},
                           {"location", QJsonObject{{"uri", uri}, {"range", positions.toJson(symbol.range)}}}};
    };
    for (const Symbol& symbol : symbols) {
        json.append(describe(symbol));
        for (const Symbol& child : symbol.children) {
            QJsonObject inner = describe(child);
            inner["containerName"] = symbol.name;
            json.append(inner);
        }
    }
    return json;
}

QJsonValue documentSymbols(const View& view, const QJsonObject& /*params*/)
{
    return view.capabilities["documentSymbol"]["hierarchicalDocumentSymbolSupport"].toBool()
               ? nestedSymbols(outline(view.snapshot), view.positions)
               : flatSymbols(outline(view.snapshot), view.positions, view.uri);
}

QJsonObject tokenLegend()
{
    // After the first, in the order of MemoryScope.
    return {{"tokenTypes", QJsonArray{"variable"}},
            {"tokenModifiers", QJsonArray{"declaration", "globalMemory", "sharedMemory", "fragment", "localMemory",
                                          "barrier", "tensorMemory", "tile", "layout"}}};
}

QJsonValue semanticTokens(const View& view, const QJsonObject& params)
{
    const Range asked = askedRange(view, params);
    QJsonArray data;
    Positions::Place last;
    for (const BufferUse& use : bufferUses(view.snapshot)) {
        if (use.range.end <= asked.begin || use.range.begin >= asked.end)
            continue;
        const Positions::Place place = view.positions.placeOf(use.range.begin);
        for (const int number :
             {place.line - last.line, place.character - (place.line == last.line ? last.character : 0),
              view.positions.placeOf(use.range.end).character - place.character, 0,
              (2 << static_cast<int>(use.scope)) | (use.isDeclaration ? 1 : 0)})
            data.append(number);
        last = place;
    }
    return QJsonObject{{"data", data}};
}

QJsonValue codeLenses(const View& view, const QJsonObject& /*params*/)
{
    // In the order of Lens::Action.
    static const QStringList commands{"showResources", "trust",    "recompile", "openListing", "dryRun",
                                      "run",           "runTests", "debug",     "openWindow",  "debugTest"};
    QJsonArray json;
    for (const Lens& lens : lenses(view.snapshot)) {
        QJsonObject argument{{"uri", view.uri}, {"kernel", lens.kernel}};
        if (lens.action == Lens::Action::DebugTest)
            argument = {{"uri", view.uri}, {"position", view.positions.toJson(lens.range)["start"]}};
        if (!lens.listing.isEmpty())
            argument["kind"] = lens.listing;
        json.append(QJsonObject{{"range", view.positions.toJson(lens.range)},
                                {"command", commandOf(lens.title, commands[static_cast<int>(lens.action)], argument)}});
    }
    return json;
}

QJsonArray diagnosticsOf(const View& view)
{
    QJsonArray json;
    for (const Diagnostic& diagnostic : diagnostics(view.snapshot))
        json.append(toJson(view, diagnostic));
    return json;
}

QJsonValue codeActions(const View& view, const QJsonObject& params)
{
    const SourceText& text = view.snapshot.text();
    const Range asked = view.positions.rangeOf(params["range"]);
    const auto isAsked = [&](Range range) {
        return text.lineAt(range.begin) <= text.lineAt(asked.end) && text.lineAt(range.end) >= text.lineAt(asked.begin);
    };
    const QStringList only = toStringList(params["context"]["only"]);
    QJsonArray json;
    const auto offer = [&](const QString& kind, QJsonObject action) {
        action["kind"] = kind;
        const auto includes = [&kind](const QString& wanted) { return (kind + '.').startsWith(wanted + '.'); };
        if (only.isEmpty() || std::ranges::any_of(only, includes))
            json.append(action);
    };
    for (const Diagnostic& diagnostic : diagnostics(view.snapshot)) {
        if (!isAsked(diagnostic.range))
            continue;
        const QJsonArray about{toJson(view, diagnostic)};
        for (const Fix& fix : diagnostic.fixes)
            offer("quickfix", {{"title", fix.title}, {"diagnostics", about}, {"edit", editOf(view, {fix.edit})}});
        const QString title = Rpc::tr("Show the compiler's whole message");
        if (!diagnostic.detail.isEmpty())
            offer("quickfix",
                  {{"title", title},
                   {"diagnostics", about},
                   {"command", commandOf(title, "showDetail", {{"uri", view.uri}, {"text", diagnostic.detail}})}});
    }
    for (const KernelState& kernel : view.snapshot.kernels) {
        const bool isRecorded = std::ranges::count(kernel.plan->arguments, Origin::DryRun, &Argument::origin) > 0;
        if (isRecorded && isAsked(kernel.plan->definition.nameRange))
            offer("refactor.rewrite",
                  {{"title", Rpc::tr("Write the recorded arguments into a <typecheck> directive")},
                   {"edit", editOf(view, {*kernel.plan->directiveForArguments(view.snapshot.file())})}});
    }
    // Editors ask for this one by its kind, when a file is saved.
    if (const std::vector<TextEdit> edits = only.isEmpty() ? std::vector<TextEdit>() : cures(view.snapshot);
        !edits.empty())
        offer("source.fixAll.tilescope", {{"title", Rpc::tr("Apply all known fixes")}, {"edit", editOf(view, edits)}});
    return json;
}

QJsonObject listingOf(const Snapshot& snapshot, const KernelState& kernel, const ListingKind& kind)
{
    const SourceFile& file = snapshot.file();
    const auto listing = kernel.current->listing(kind.id);
    QJsonArray sourceLines;
    for (const int site : listing->sites) {
        const int line = kernel.current.lineOf(site);
        sourceLines.append(line > 0 ? QJsonValue(file.text().lineAt(file.statementOn(line).begin) - 1) : QJsonValue());
    }
    QJsonArray statements;
    for (const StatementMark& mark : kernel.plan->slice.marks) {
        if (mark.lastLine > mark.firstLine)
            statements.append(QJsonArray{mark.firstLine - 1, mark.lastLine - 1});
    }
    QJsonArray kinds;
    for (const ListingKind& other : kernel.plan->definition.dialect->listingKinds(kernel.plan->target.target))
        kinds.append(QJsonObject{{"kind", other.id}, {"title", other.title}});
    return {{"kernel", kernel.plan->definition.name},
            {"kind", kind.id},
            {"title", kind.title},
            {"language", kind.syntax.toLower()},
            {"text", QString::fromUtf8(listing->text)},
            {"sourceLines", sourceLines},
            {"statements", statements},
            {"kinds", kinds}};
}

} // namespace tilescope::lsp
