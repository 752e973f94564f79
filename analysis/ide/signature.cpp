#include "analysis/ide/signature.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/scopes.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

std::vector<Signature::Part> partsOf(const QString& label)
{
    static const QRegularExpression name(R"(^\**\w*)");
    std::vector<Signature::Part> parts;
    int depth = 0;
    qsizetype begin = label.indexOf('(') + 1;
    for (qsizetype at = begin; at < label.size() && depth >= 0; ++at) {
        depth += QStringView(u"([{").contains(label[at]) ? 1 : QStringView(u")]}").contains(label[at]) ? -1 : 0;
        if (depth < 0 || (depth == 0 && label[at] == ',')) {
            if (at > begin)
                parts.push_back({name.match(label.mid(begin, at - begin)).captured(), begin, at});
            begin = at + 2;
        }
    }
    return parts;
}

int activePart(const std::vector<Signature::Part>& parts, const OpenBracket& call)
{
    for (int i = 0; i < std::ssize(parts); ++i) {
        const QString& name = parts[i].name;
        if (call.keyword.isEmpty() ? i == call.argument || name.startsWith('*')
                                   : name == call.keyword || name.startsWith("**"))
            return name == "*" ? -1 : i;
    }
    return -1;
}

/// Python's own tools serve the functions that have no decorator.
std::optional<Signature> ownSignature(const PythonFile* file, const QString& name, int offset)
{
    const Node binding = file ? bindingOf(*file, name, offset) : Node();
    const std::vector<Node> path = binding ? pathTo(file->root(), binding.range().begin) : std::vector<Node>();
    if (path.size() < 3 || !path[path.size() - 3].is(Kind::Decorated) || !path[path.size() - 2].is(Kind::Function))
        return std::nullopt;
    QStringList parameters;
    for (const Node parameter : path[path.size() - 2][Field::Parameters].children()) {
        if (parameter.text() != "/")
            parameters.append(parameter.string().simplified());
    }
    return Signature{name + '(' + parameters.join(", ") + ')'};
}

} // namespace

std::optional<Signature> signatureAt(const Snapshot& snapshot, int offset)
{
    const std::vector<OpenBracket> brackets = nestingAt(snapshot.file(), offset).brackets;
    const auto call = std::find_if(brackets.rbegin(), brackets.rend(),
                                   [](const OpenBracket& bracket) { return !bracket.callee.isEmpty(); });
    if (call == brackets.rend())
        return std::nullopt;
    const auto entry = lookUpApi(snapshot, call->callee);
    auto signature = entry ? Signature{entry->signature, entry->summary}
                           : ownSignature(snapshot.file().python(), call->callee, offset);
    if (!signature || !signature->label.contains('('))
        return std::nullopt;
    signature->parameters = partsOf(signature->label);
    signature->active = activePart(signature->parameters, *call);
    return signature;
}

} // namespace tilescope
