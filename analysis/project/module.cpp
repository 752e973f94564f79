#include "analysis/project/module.h"

#include "analysis/arguments/unused_parameters.h"
#include "analysis/project/definitions.h"

#include <QRegularExpression>
#include <set>
#include <unordered_set>

namespace tilescope {
namespace {

/// The dotted names of a statement, and its other tokens as single characters. Strings and comments are left out.
std::vector<std::string_view> wordsOf(std::string_view code)
{
    std::vector<std::string_view> words;
    for (size_t at = 0; at < code.size();) {
        const size_t begin = at;
        const char first = code[at];
        if (first == '#') {
            at = std::min(code.find('\n', at), code.size());
        } else if (first == '"' || first == '\'') {
            const std::string quote(code.compare(at, 3, std::string(3, first)) == 0 ? 3 : 1, first);
            for (at += quote.size(); at < code.size() && code.compare(at, quote.size(), quote) != 0;)
                at += code[at] == '\\' ? 2 : 1;
            at += quote.size();
        } else if (isWordByte(first) || first == '.') {
            while (at < code.size() && (isWordByte(code[at]) || code[at] == '.'))
                ++at;
            words.push_back(code.substr(begin, at - begin));
        } else if (++at; first > ' ' && first != '\\') {
            words.push_back(code.substr(begin, 1));
        }
    }
    return words;
}

QString stringOf(std::string_view word)
{
    return QString::fromUtf8(QByteArrayView(word));
}

void addImports(std::span<const std::string_view> words, Module& module)
{
    const auto keyword = std::ranges::find(words, "import");
    QString from;
    for (auto word = words.begin() + 1; word < keyword; ++word)
        from += stringOf(*word);
    from += from.isEmpty() || from.endsWith('.') ? "" : ".";
    for (auto word = keyword == words.end() ? keyword : keyword + 1; word < words.end() && *word != ";"; ++word) {
        const QString name = stringOf(*word);
        if (name == "*") {
            module.imports.insert(name, from);
        } else if (words.end() - word > 2 && word[1] == "as") {
            word += 2;
            module.imports.insert(stringOf(*word), from + name);
        } else if (isWordByte(word->front())
                   && !module.imports.contains(name.section('.', 0, 0), from + name.section('.', 0, 0))) {
            module.imports.insert(name.section('.', 0, 0), from + name.section('.', 0, 0));
        }
    }
}

class SymbolReader {
public:
    SymbolReader(const QByteArray& utf8, Module& module) : m_text(utf8), m_module(module) {}

    void read(const LogicalLine& line, std::string_view code)
    {
        const std::vector<std::string_view> words = wordsOf(code);
        if (words.empty())
            return;
        if (line.depth <= m_depth)
            m_depth = -1;
        if (words[0] == "import" || words[0] == "from")
            return addImports(words, m_module);
        const size_t keyword = words[0] == "async" ? 1 : 0;
        const bool defines = words.size() > keyword + 1 && (words[keyword] == "def" || words[keyword] == "class");
        if (defines)
            m_module.definitions.push_back({stringOf(words[keyword + 1]),
                                            m_depth < 0 ? QString() : m_module.symbols[m_current].name,
                                            m_text.lineAt(line.range.begin), words[keyword] == "class"});
        if (m_depth < 0 && defines) {
            m_depth = line.depth;
            m_current = symbolNamed(words[keyword + 1]);
            m_module.symbols[m_current].isDefinition = true;
            if (!m_operator.isEmpty())
                m_module.symbols[m_current].operatorName = std::exchange(m_operator, {});
            add(std::exchange(m_decorators, {}), m_current);
        }
        if (m_depth >= 0)
            return add(words, m_current);
        if (words[0] == "@")
            return addDecorator(words, code);
        const bool assigns =
            words.size() > 2 && !line.isHeader && (words[1] == "=" || words[1] == ":" || words[1] == "[");
        if (assigns)
            add(words, symbolNamed(words[0]));
        if (!assigns || std::ranges::count(words, "(") > 0)
            add(words, 0);
        m_module.hasMainGuard =
            m_module.hasMainGuard || (words.size() > 1 && words[0] == "if" && code.find("__main__") != code.npos);
    }

    void finish()
    {
        for (size_t index = 0; index < m_uses.size(); ++index) {
            for (const std::string_view word : m_uses[index])
                m_module.symbols[index].uses.insert(stringOf(word));
        }
    }

private:
    void addDecorator(const std::vector<std::string_view>& words, std::string_view code)
    {
        static const QRegularExpression qualified(R"(["'](\w+)::(\w+)["'])");
        m_decorators.insert(m_decorators.end(), words.begin(), words.end());
        if (code.find("::") == code.npos)
            return;
        if (const auto match = qualified.match(stringOf(code)); match.hasMatch())
            m_operator = "torch.ops." + match.captured(1) + '.' + match.captured(2);
    }

    size_t symbolNamed(std::string_view name)
    {
        const auto [found, isNew] = m_symbols.emplace(name, m_module.symbols.size());
        if (isNew) {
            m_module.symbols.push_back({stringOf(name)});
            m_uses.emplace_back();
        }
        return found->second;
    }

    void add(const std::vector<std::string_view>& words, size_t symbol)
    {
        for (const std::string_view word : words) {
            if (isWordByte(word.front()) && (word.front() < '0' || word.front() > '9'))
                m_uses[symbol].insert(word);
        }
    }

    SourceText m_text;
    Module& m_module;
    std::unordered_map<std::string_view, size_t> m_symbols;
    std::vector<std::unordered_set<std::string_view>> m_uses{1};
    std::vector<std::string_view> m_decorators;
    QString m_operator;
    size_t m_current = 0;
    int m_depth = -1; ///< Of the definition that is being read.
};

/// Returns their device code.
std::set<Range> findKernels(const QByteArray& utf8, std::span<const Dialect* const> dialects, Module& module)
{
    std::set<Range> deviceCode;
    // Parsing takes twenty times as long as all the rest, and most files that name a compiler only use kernels.
    static const QRegularExpression mark(R"(jit|prim_func|macro|@[\w.]*(?:kernel|function)\b|import .*\bkernel\b)");
    if (std::ranges::none_of(dialects, [&utf8](const Dialect* dialect) { return dialect->mayBeIn(utf8); })
        || !QString::fromUtf8(utf8).contains(mark))
        return deviceCode;
    const PythonFile file(utf8);
    const Definitions definitions = findDefinitions(file, dialects);
    for (const auto* list : {&definitions.kernels, &definitions.helpers}) {
        for (const KernelDefinition& found : *list) {
            module.kernels.push_back({found.dialect, found.name, found.path, file.text().lineAt(found.nameRange.begin),
                                      found.isHelper, unrecordedParameters(found)});
            if (found.launcher.end > 0) {
                deviceCode.insert(found.range);
                continue;
            }
            // What stands around a launch block may make the tensors that the kernel returns.
            walk(found.nodes.back()[Field::Body], [&](Node node) {
                const bool isDevice =
                    !found.dialect->abilities().hasLaunchBlocks || found.isHelper || node.is(Kind::With);
                if (isDevice)
                    deviceCode.insert(node.range());
                return !isDevice;
            });
        }
    }
    return deviceCode;
}

} // namespace

ModulePtr readModule(const QByteArray& utf8, std::span<const Dialect* const> dialects)
{
    constexpr quint64 mixer = 1'099'511'628'211;
    auto module = std::make_shared<Module>();
    const std::set<Range> deviceCode = findKernels(utf8, dialects, *module);
    auto device = deviceCode.begin();
    const std::string_view text = toView(utf8);
    SymbolReader reader(utf8, *module);
    for (const LogicalLine& line : scanLogicalLines(text).lines) {
        reader.read(line, text.substr(line.range.begin, line.range.end - line.range.begin));
        while (device != deviceCode.end() && device->end <= line.range.begin)
            ++device;
        if (device == deviceCode.end() || line.range.begin < device->begin)
            module->digest = module->digest * mixer + line.hash;
    }
    reader.finish();
    return module;
}

} // namespace tilescope
