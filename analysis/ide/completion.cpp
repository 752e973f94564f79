#include "analysis/ide/completion.h"

#include "analysis/base/dtype.h"
#include "analysis/ide/cursor.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/ide/scopes.h"
#include "analysis/ide/signature.h"
#include "analysis/ide/symbols.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <ranges>

namespace tilescope {
namespace {

class Completer {
    Q_DECLARE_TR_FUNCTIONS(Completion)
    using Form = Completion::Form;

public:
    Completer(const Snapshot& snapshot, int offset)
        : m_snapshot(snapshot),
          m_file(snapshot.file()),
          m_word{wordAt(snapshot.text(), offset).begin, offset},
          m_prefix(snapshot.text().text(m_word))
    {
    }

    Completions run()
    {
        if (const auto comment = commentAt(m_file, m_word.end)) {
            inComment(*comment);
        } else if (const Nesting nesting = nestingAt(m_file, m_word.end); nesting.string >= 0) {
            inString(nesting);
        } else if (!m_file.python()) {
            addCppNames();
        } else if (const QString qualifier = qualifierOf(m_file.text(), m_word); !qualifier.isEmpty()) {
            for (const QString& path : pathsOf(m_snapshot, qualifier))
                addMembers(path);
        } else if (m_word.begin == 0 || m_file.text().bytes()[m_word.begin - 1] != '.') {
            addKeywords(nesting);
            addNames(*m_file.python());
        }
        Completions result{m_word, {}};
        for (auto& [text, item] : m_items)
            result.items.push_back(std::move(item));
        return result;
    }

private:
    /// The first to offer a text describes it.
    void add(const Completion& item)
    {
        if (item.text.startsWith(m_prefix) && item.text != "*")
            m_items.try_emplace(item.text, item);
    }

    void addMembers(const QString& path)
    {
        for (const ApiEntry& entry : membersOf(m_snapshot, path))
            add({entry.name, entry.isDtype ? Form::Dtype : Form::Api, entry.signature, entry.summary});
    }

    void addDtypes()
    {
        for (const QString& name : dtypeNames())
            add({name, Form::Dtype, describeDtype(name)});
    }

    /// A directive takes every spelling, and a compiler only its own.
    void addTargets(bool areOurs)
    {
        add({"auto", Form::Target, tr("this machine's GPU")});
        for (const TargetKind& kind : targetKinds())
            add({kind.name, Form::Target, kind.summary});
        for (const Gpu& gpu : areOurs ? gpus() : std::vector<Gpu>()) {
            if (!gpu.name.contains(' '))
                add({gpu.name, Form::Target, gpu.architecture->fullName()});
        }
        if (areOurs)
            addArchitectures();
    }

    void addArchitectures()
    {
        for (const Architecture& architecture : architectures()) {
            add({architecture.name, Form::Target, architecture.family});
            add({architecture.fullName(), Form::Target, architecture.family});
        }
    }

    void inComment(Range comment)
    {
        const int settings = settingsOffset(m_file.text(), comment);
        if (settings < 0 || settings > m_word.begin) {
            if (m_file.text().text({comment.begin, m_word.begin}).remove(' ') == m_file.commentMarker() + '<')
                add({"typecheck>", Form::Key, tr("arguments and a target for the kernel below")});
            return;
        }
        const QString before = m_file.text().text({settings, m_word.begin});
        static const QRegularExpression assignment(R"((\w+)\s*=\s*["']?$)");
        const QString key = assignment.match(before).captured(1);
        if (key == "target") {
            addTargets(true);
        } else if (key == "kernel") {
            for (const KernelState& kernel : m_snapshot.kernels)
                add({kernel.plan->definition.name, Form::Kernel});
        } else if (!key.isEmpty() || before.endsWith('"') || before.endsWith('\'') || before.endsWith('.')) {
            addDtypes();
            if (before.trimmed().endsWith('=') && before.count('(') == before.count(')'))
                add({"MockTensor", Form::Api, R"(MockTensor(shape, dtype="float32"))", tr("A tensor with no data.")});
        } else if (before.count('(') == before.count(')')) {
            addDirectiveKeys(comment, m_file.text().text({settings, m_word.begin})
                                          + m_file.text().text({wordAt(m_file.text(), m_word.end).end, comment.end}));
        }
    }

    void addDirectiveKeys(Range comment, const QString& others)
    {
        const auto offer = [&](const QString& key, const QString& detail) {
            if (!others.contains(QRegularExpression(R"(\b)" + QRegularExpression::escape(key) + R"(\s*=)")))
                add({key + '=', Form::Key, detail});
        };
        const auto following = m_file.linesIn({comment.end, m_file.text().size()});
        const KernelState* own = m_snapshot.kernelAt(comment.begin);
        own = own || following.empty() ? own : m_snapshot.kernelAt(following.front().range.begin);
        for (const KernelState& kernel : own ? std::span(own, 1) : std::span(m_snapshot.kernels)) {
            for (const Parameter& parameter : kernel.plan->definition.parameters)
                offer(parameter.name, tr("parameter of %1").arg(kernel.plan->definition.name));
        }
        offer("target", tr("the GPU to compile for"));
        offer("kernel", tr("the kernel that this is for"));
    }

    void inString(const Nesting& nesting)
    {
        if (nesting.string != m_word.begin)
            return;
        const int line = m_file.text().lineRange(m_file.text().lineAt(m_word.begin)).begin;
        static const QRegularExpression named(R"((\w+)["']?\s*(?::\s*\w+\s*)?[=:]\s*["']$)");
        QString name = named.match(m_file.text().text({line, m_word.begin})).captured(1);
        if (const auto signature = name.isEmpty() ? signatureAt(m_snapshot, m_word.end) : std::nullopt;
            signature && signature->active >= 0 && !nesting.brackets.back().callee.isEmpty())
            name = signature->parameters[signature->active].name;
        if (name.contains("dtype", Qt::CaseInsensitive))
            addDtypes();
        else if (name == "target" || name == "kind")
            addTargets(false);
        else if (name == "arch" || name == "mcpu")
            addArchitectures();
    }

    void addKeywords(const Nesting& nesting)
    {
        const bool beginsArgument = !nesting.brackets.empty() && nesting.brackets.back().keyword.isEmpty()
                                    && lookUpApi(m_snapshot, nesting.brackets.back().callee);
        const auto signature = beginsArgument ? signatureAt(m_snapshot, m_word.end) : std::nullopt;
        for (size_t i = 0; signature && i < signature->parameters.size(); ++i) {
            const Signature::Part& part = signature->parameters[i];
            if (const QString text = signature->label.mid(part.begin, part.end - part.begin); text.contains('='))
                add({part.name + '=', Form::Keyword, text});
        }
    }

    void addCppNames()
    {
        if (m_word.begin > 0 && m_file.text().bytes()[m_word.begin - 1] == '.')
            return;
        addMembers(pathsOf(m_snapshot, {}).value(0));
        for (const Symbol* symbol : symbolsVisibleAt(m_snapshot, m_word.begin))
            add({symbol->name, symbol->form == Symbol::Form::Buffer ? Form::Buffer : Form::Kernel, symbol->detail});
    }

    void addNames(const PythonFile& python)
    {
        // A cursor on a new line is outside the tree's function, so the statement before it counts if it is as deep.
        const auto before = m_file.linesIn({0, m_word.end});
        const int column = m_word.begin - m_file.text().lineRange(m_file.text().lineAt(m_word.begin)).begin;
        const int anchor = before.empty() ? 0 : std::min(before.back().range.end, m_word.end);
        std::vector<Node> scopes = pathTo(python.root(), anchor);
        std::erase_if(scopes, [&](Node node) {
            return node.is(Kind::Function) && anchor < m_word.begin
                   && m_file.text().positionAt(node.range().begin).column > column;
        });

        const KernelState* kernel = m_snapshot.kernelAt(anchor);
        QHash<int, QString> buffers;
        for (const BufferSummary& summary :
             kernel ? summariseBuffers(m_file, *kernel, Staleness::Excluded) : std::vector<BufferSummary>())
            buffers.insert(summary.buffer.range.begin, describeBuffer(summary));
        for (const KernelFacts& helper : m_snapshot.analysis->helpers()) {
            for (const Buffer& buffer : helper.buffers)
                buffers.insert(buffer.range.begin, describeBuffer({buffer}));
        }
        for (const Node scope : scopes | std::views::reverse) {
            const std::vector<Node> names = localsOf(scope);
            for (const Node name : names | std::views::reverse) {
                const int at = name.range().begin;
                const Argument* argument = kernel ? findArgument(kernel->plan->arguments, name.string()) : nullptr;
                if (at >= m_word.begin)
                    continue;
                if (buffers.contains(at))
                    add({name.string(), Form::Buffer, buffers[at]});
                else if (argument)
                    add({name.string(), Form::Argument, kernel->plan->valueOf(*argument)});
                else
                    add({name.string()});
            }
        }
        for (const TopLevel& statement : python.topLevel()) {
            for (const QString& name : statement.names->binds)
                add({name});
        }
        for (const QString& module : python.aliases().starred())
            addMembers(module);
    }

    const Snapshot& m_snapshot;
    const SourceFile& m_file;
    Range m_word;
    QString m_prefix;
    std::map<QString, Completion> m_items;
};

} // namespace

Completions completionsAt(const Snapshot& snapshot, int offset)
{
    return Completer(snapshot, offset).run();
}

} // namespace tilescope
