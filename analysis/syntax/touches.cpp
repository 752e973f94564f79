#include "analysis/syntax/touches.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

using How = Touch::How;

/// What becomes of the value of an expression. With no `how` it is only read.
struct Place {
    Node node;
    std::optional<How> how{};
    QString dotted{};
    bool isDeferred = false;
};

QString dottedStartOf(Node node)
{
    const std::string_view text = node.text();
    const auto end = std::ranges::find_if(text, [](char c) { return !isWordByte(c) && c != '.'; });
    return toString(text.substr(0, end - text.begin()));
}

bool onlyReads(std::string_view method)
{
    static constexpr std::array<std::string_view, 12> methods{"get",   "items",      "keys",     "values",
                                                              "copy",  "index",      "count",    "format",
                                                              "lower", "startswith", "endswith", "bit_length"};
    return std::ranges::count(methods, method) > 0;
}

class TouchFinder {
public:
    std::vector<Touch> run(Node root)
    {
        m_pending.push_back({root});
        while (!m_pending.empty()) {
            m_place = std::move(m_pending.back());
            m_pending.pop_back();
            visit(m_place.node);
        }
        return std::move(m_touches);
    }

private:
    void add(Node node, std::optional<How> how = {}, const QString& dotted = {})
    {
        if (node)
            m_pending.push_back({node, how, dotted, m_place.isDeferred});
    }

    void addChildren(Node node, std::optional<How> how = {}, const QString& dotted = {})
    {
        for (const Node child : node.children())
            add(child, how, dotted);
    }

    std::optional<How> ofPart() const { return m_place.how == How::Exposes ? How::ExposesPart : m_place.how; }

    void addTarget(Node target)
    {
        walk(target, [this](Node part) {
            const bool isInside = part.is(Kind::Attribute) || part.is(Kind::Subscript);
            if (isInside)
                add(part, How::Stores, dottedStartOf(part));
            return !isInside;
        });
    }

    void visitCall(Node call)
    {
        const Node callee = call[Field::Function];
        const QString dotted = dottedStartOf(callee);
        if (!callee.is(Kind::Attribute))
            add(callee, callee.is(Kind::Identifier) ? How::Calls : How::Invokes, dotted);
        else if (onlyReads(callee[Field::Attribute].text()))
            add(callee[Field::Object], ofPart(), m_place.dotted);
        else
            add(callee[Field::Object], How::Invokes, dotted);
        const bool stores = dotted == "setattr" || dotted == "delattr" || dotted == "vars";
        if (stores)
            add(call[Field::Arguments].first(), dotted == "vars" ? m_place.how : How::Stores, m_place.dotted);
        const Node arguments = call[Field::Arguments];
        for (const Node argument : arguments.is(Kind::Comprehension) ? Node::List{arguments} : arguments.children())
            add(argument, How::Exposes, dotted);
    }

    void visit(Node node)
    {
        switch (node.kind()) {
        case Kind::Identifier:
            if (m_place.how)
                m_touches.push_back({node.string(), *m_place.how, m_place.dotted, m_place.isDeferred});
            break;
        case Kind::Global:
            addChildren(node, How::Rebinds);
            break;
        case Kind::Attribute:
            add(node[Field::Object], ofPart(), m_place.dotted);
            break;
        case Kind::Subscript:
            for (const Node part : node.children())
                part == node[Field::Value] ? add(part, ofPart(), m_place.dotted) : add(part);
            break;
        case Kind::Call:
            visitCall(node);
            break;
        case Kind::AugmentedAssignment:
            add(node[Field::Left], How::Stores, dottedStartOf(node));
            add(node[Field::Right], How::ExposesPart);
            break;
        case Kind::Assignment:
            addTarget(node[Field::Left]);
            add(node[Field::Right], How::Exposes);
            break;
        case Kind::Delete:
            addTarget(node);
            break;
        case Kind::For:
        case Kind::ForClause:
            addTarget(node[Field::Left]);
            for (const Node part : node.children())
                part == node[Field::Right]  ? add(part, How::ExposesPart)
                : part == node[Field::Left] ? void()
                                            : add(part);
            break;
        case Kind::Function:
        case Kind::Lambda:
            add(node[Field::Parameters]);
            m_pending.push_back(
                {node[Field::Body], node.is(Kind::Lambda) ? How::Exposes : std::optional<How>(), {}, true});
            break;
        case Kind::Decorator:
            addChildren(node, How::Calls);
            break;
        case Kind::Return:
        case Kind::Yield:
        case Kind::WithItem:
        case Kind::Match:
            addChildren(node, How::Exposes);
            break;
        case Kind::DefaultParameter:
        case Kind::Walrus:
            add(node[Field::Value], How::Exposes);
            break;
        case Kind::KeywordArgument:
            add(node[Field::Value], m_place.how, m_place.dotted);
            break;
        case Kind::Splat:
        case Kind::DoubleSplat:
            addChildren(node, ofPart(), m_place.dotted);
            break;
        case Kind::Parenthesized:
        case Kind::Tuple:
        case Kind::List:
        case Kind::Dictionary:
        case Kind::Pair:
        case Kind::Conditional:
        case Kind::Boolean:
        case Kind::Comprehension:
        case Kind::DictComprehension:
        case Kind::AsPattern:
            addChildren(node, m_place.how, m_place.dotted);
            break;
        case Kind::Import:
        case Kind::ImportFrom:
            break;
        default:
            addChildren(node);
            break;
        }
    }

    Place m_place;
    std::vector<Place> m_pending;
    std::vector<Touch> m_touches;
};

} // namespace

std::vector<Touch> touchesOf(Node node, const NameSet& used)
{
    std::vector<Touch> touches = TouchFinder().run(node);
    std::erase_if(touches, [&used](const Touch& touch) { return !used.contains(touch.name); });
    std::ranges::sort(touches, {}, [](const Touch& t) { return std::tie(t.name, t.how, t.dotted, t.isDeferred); });
    touches.erase(std::ranges::unique(touches).begin(), touches.end());
    touches.shrink_to_fit();
    return touches;
}

bool isWellKnown(const QString& path)
{
    static const NameSet packages = [] {
        const QStringList names =
            QStringLiteral("__future__ abc argparse builtins collections copy dataclasses datetime enum functools "
                           "itertools json logging math os pathlib random re statistics string sys time types typing "
                           "warnings cuda cupy cutlass einops numpy pytest tilelang torch triton tvm typing_extensions")
                .split(' ');
        return NameSet(names.begin(), names.end());
    }();
    static const QRegularExpression changing(R"(\.shuffle$|^builtins\.(setattr|delattr|next|super)$)");
    thread_local QHash<QString, bool> known; // the evaluator asks at every call
    if (const auto found = known.constFind(path); found != known.cend())
        return *found;
    if (known.size() > 10'000)
        known.clear();
    return known[path] =
               packages.contains(path.section('.', 0, 0)) && !path.contains(changing) && !reachesAllVariables(path);
}

bool reachesAllVariables(const QString& path)
{
    static const QRegularExpression ways(
        R"(^(builtins\.(globals|locals|exec|eval|__import__)$|sys\.(modules|_getframe)|__main__|inspect\.(currentframe|stack)))");
    return path.contains(ways);
}

bool changesProcess(const QString& path)
{
    static const QRegularExpression ways(
        R"(^(sys\.(path|argv)|os\.(environ|putenv|chdir)|site\.addsitedir|torch\.set_default_(dtype|tensor_type)))");
    return path.contains(ways);
}

} // namespace tilescope
