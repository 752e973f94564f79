#include "analysis/ide/symbols.h"

#include "analysis/base/format.h"
#include "analysis/ide/cursor.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/ide/scopes.h"

namespace tilescope {
namespace {

using Declarations = std::map<int, Buffer>;

/// By the offset of the name. The selected kernel has its say on a macro that several share.
Declarations declarationsOf(const Snapshot& snapshot)
{
    Declarations found;
    for (const bool isSelected : {true, false}) {
        for (const KernelState& kernel : snapshot.kernels) {
            if ((&kernel == snapshot.selected()) != isSelected)
                continue;
            for (const BufferSummary& summary : summariseBuffers(snapshot.file(), kernel, Staleness::Excluded)) {
                if (summary.buffer.range.end > 0)
                    found.try_emplace(summary.buffer.range.begin, summary.buffer);
            }
        }
    }
    for (const KernelFacts& helper : snapshot.analysis->helpers()) {
        for (const Buffer& buffer : helper.buffers)
            found.try_emplace(buffer.range.begin, buffer);
    }
    return found;
}

Symbol symbolOf(const Buffer& buffer)
{
    const bool hasSize = buffer.label.isEmpty() && buffer.scope != MemoryScope::Tile;
    return {buffer.name,
            hasSize ? formatType(buffer.dtype, buffer.shape) + ' ' + scopeName(buffer.scope) : describeBuffer({buffer}),
            Symbol::Form::Buffer, buffer.range, buffer.range};
}

std::vector<Node> nestedClasses(Node definition)
{
    std::vector<Node> found;
    walk(definition[Field::Body], [&found](Node node) {
        if (node.is(Kind::Class))
            found.push_back(node);
        return !node.is(Kind::ExpressionStatement);
    });
    return found;
}

class UseFinder {
public:
    explicit UseFinder(const Declarations& declarations) : m_declarations(declarations) {}

    std::vector<BufferUse> run(const PythonFile& file)
    {
        for (const TopLevel& statement : file.topLevel()) {
            const auto first = m_declarations.lower_bound(statement.range.begin);
            if (first != m_declarations.end() && first->first < statement.range.end)
                search(statement.node, {}, 0);
        }
        std::ranges::sort(m_uses, {}, &BufferUse::range);
        return std::move(m_uses);
    }

private:
    using Visible = std::map<std::string_view, std::vector<const Buffer*>>;

    void search(Node scope, Visible visible, int depth)
    {
        constexpr int deepestScope = 50;
        const std::vector<Node> locals = localsOf(scope);
        for (const Node local : locals)
            visible.erase(local.text());
        for (const Node local : locals) {
            if (const auto found = m_declarations.find(local.range().begin); found != m_declarations.end())
                visible[local.text()].push_back(&found->second);
        }
        std::vector<Node> pending{scope};
        const auto visit = [&](Node node) {
            const Kind kind = node.kind();
            if (kind == Kind::Attribute || kind == Kind::KeywordArgument) {
                pending.push_back(node[kind == Kind::Attribute ? Field::Object : Field::Value]);
                return false;
            }
            if (node != scope && (kind == Kind::Function || kind == Kind::Lambda || kind == Kind::Comprehension)) {
                if (depth < deepestScope)
                    search(node, visible, depth + 1);
                return false;
            }
            if (const auto found = kind == Kind::Identifier ? visible.find(node.text()) : visible.end();
                found != visible.end())
                add(node.range(), found->second);
            return true;
        };
        while (!pending.empty()) {
            const Node next = pending.back();
            pending.pop_back();
            walk(next, visit);
        }
    }

    void add(Range range, const std::vector<const Buffer*>& declared)
    {
        const Buffer* latest = declared.front();
        for (const Buffer* buffer : declared)
            latest = buffer->range.begin <= range.begin ? buffer : latest;
        if (range.end > range.begin) // mending may have made the name up
            m_uses.push_back({range, latest->scope, latest->range == range});
    }

    const Declarations& m_declarations;
    std::vector<BufferUse> m_uses;
};

} // namespace

std::vector<const Symbol*> symbolsVisibleAt(const Snapshot& snapshot, int offset)
{
    std::vector<const Symbol*> visible;
    for (const std::vector<Symbol>* level = &snapshot.analysis->fileFacts().symbols; level;) {
        for (const Symbol& symbol : *std::exchange(level, nullptr)) {
            visible.push_back(&symbol);
            level = symbol.whole.contains(offset) ? &symbol.children : level;
        }
    }
    std::ranges::reverse(visible);
    return visible;
}

const Symbol* findSymbol(const Snapshot& snapshot, const QString& name, int offset)
{
    const std::vector<const Symbol*> visible = symbolsVisibleAt(snapshot, offset);
    const auto found = std::ranges::find(visible, name, &Symbol::name);
    return found == visible.end() ? nullptr : *found;
}

std::vector<Symbol> outline(const Snapshot& snapshot)
{
    if (!snapshot.file().python())
        return snapshot.analysis->fileFacts().symbols;
    const Declarations declarations = declarationsOf(snapshot);
    std::vector<Symbol> symbols;
    const auto add = [&](Symbol symbol) {
        for (auto entry = declarations.lower_bound(symbol.whole.begin);
             entry != declarations.end() && entry->first < symbol.whole.end; ++entry) {
            const Buffer& buffer = entry->second;
            const bool isValue = buffer.scope == MemoryScope::Tile;
            if (!isValue || std::ranges::count(symbol.children, buffer.name, &Symbol::name) == 0)
                symbol.children.push_back(symbolOf(buffer));
        }
        symbols.push_back(std::move(symbol));
    };
    auto kernel = snapshot.kernels.begin();
    for (const TopLevel& statement : snapshot.file().python()->topLevel()) {
        const size_t before = symbols.size();
        for (; kernel != snapshot.kernels.end() && kernel->plan->definition.range.begin < statement.range.end;
             ++kernel) {
            const KernelDefinition& definition = kernel->plan->definition;
            add({definition.name, {}, Symbol::Form::Kernel, definition.nameRange, definition.range});
        }
        const Node node = undecorated(statement.node);
        const bool isDefinition = node.is(Kind::Function) || node.is(Kind::Class);
        // A class with kernels is left out, but not the structs in it.
        for (const Node inner :
             symbols.size() > before && node.is(Kind::Class) ? nestedClasses(node) : std::vector<Node>()) {
            if (!snapshot.kernelAt(inner.range().begin))
                add({inner[Field::Name].string(), {}, Symbol::Form::Class, inner[Field::Name].range(), inner.range()});
        }
        if (const auto loose = declarations.find(statement.range.begin); !isDefinition && loose != declarations.end())
            symbols.push_back(symbolOf(loose->second));
        if (symbols.size() == before && isDefinition)
            add({node[Field::Name].string(),
                 {},
                 node.is(Kind::Class) ? Symbol::Form::Class : Symbol::Form::Function,
                 node[Field::Name].range(),
                 statement.range});
    }
    return symbols;
}

std::vector<BufferUse> bufferUses(const Snapshot& snapshot)
{
    if (!snapshot.file().python())
        return snapshot.analysis->fileFacts().uses;
    Declarations declarations = declarationsOf(snapshot);
    std::erase_if(declarations, [](const auto& entry) {
        return entry.second.scope == MemoryScope::Tile && entry.second.shape.empty();
    });
    return UseFinder(declarations).run(*snapshot.file().python());
}

} // namespace tilescope
