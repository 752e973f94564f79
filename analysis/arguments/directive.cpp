#include "analysis/arguments/directive.h"

#include "analysis/base/dtype.h"
#include "analysis/base/spelling.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

constexpr QByteArrayView marker = "<typecheck>";

class DirectiveReader {
    Q_DECLARE_TR_FUNCTIONS(DirectiveReader)

public:
    static SettingList parse(const QByteArray& text, int base)
    {
        SettingList list;
        for (const Range item : split(text)) {
            const QByteArray code = text.mid(item.begin, item.end - item.begin);
            const int equals = assignmentAt(code, 0);
            const Range whole{base + item.begin, base + item.end};
            if (equals < 0) {
                list.problems.push_back(mistake(
                    whole, tr("Expected NAME=VALUE, as in M=1024, but found '%1'").arg(QString::fromUtf8(code))));
                continue;
            }
            const QByteArray name = code.left(equals).trimmed();
            const QByteArray value = code.mid(equals + 1).trimmed();
            const int valueAt = whole.begin + static_cast<int>(code.indexOf(value, equals + 1));
            const Setting setting{QString::fromUtf8(name),
                                  QString::fromUtf8(value),
                                  {whole.begin, whole.begin + static_cast<int>(name.size())},
                                  {valueAt, valueAt + static_cast<int>(value.size())}};
            if (value.isEmpty())
                list.problems.push_back(mistake(whole, tr("%1 has no value").arg(setting.name)));
            else if (name != "target" && name != "kernel" && !Tree::ofExpression(setting.value))
                list.problems.push_back(
                    mistake(setting.valueRange,
                            tr("The value of %1 is not a Python expression: %2").arg(setting.name, setting.value)));
            else
                list.settings.push_back(setting);
        }
        return list;
    }

    DirectiveReader(const SourceFile& file, const std::vector<KernelDefinition>& kernels)
        : m_file(file), m_kernels(kernels)
    {
    }

    Directives run()
    {
        for (int index = 0; index < std::ssize(m_kernels); ++index) {
            if (const auto block = m_kernels[index].dialect->argumentBlock(m_kernels[index])) {
                m_result.directives.push_back(
                    {m_kernels[index].nameRange, block->arguments, {}, {index}, false, false, false});
                m_result.problems.insert(m_result.problems.end(), block->problems.begin(), block->problems.end());
            }
        }
        for (const Range comment : m_file.comments()) {
            if (const int at = settingsOffset(m_file.text(), comment); at >= 0)
                read(comment, parse(m_file.text().bytes().mid(at, comment.end - at), at));
        }
        return std::move(m_result);
    }

private:
    static Diagnostic mistake(Range range, const QString& message)
    {
        return {range, Severity::Error, codes::directive, message};
    }

    /// The offset of the `=` if `name=` stands at `at`, else -1.
    static int assignmentAt(const QByteArray& text, int at)
    {
        const std::string_view name = firstWord(toView(text).substr(at));
        const char* next = text.constData() + at + name.size();
        while (*next == ' ' || *next == '\t')
            ++next;
        const bool isName = !name.empty() && (name[0] < '0' || name[0] > '9');
        return isName && next[0] == '=' && next[1] != '=' ? static_cast<int>(next - text.constData()) : -1;
    }

    static std::vector<Range> split(const QByteArray& text)
    {
        std::vector<Range> items;
        Range item;
        const auto finishAt = [&](int next) {
            if (item.end > item.begin)
                items.push_back(item);
            item = {next, next};
        };
        char quote = 0;
        int depth = 0;
        for (int at = 0; at < text.size() && (quote != 0 || text[at] != '#'); ++at) {
            const char c = text[at];
            if (quote != 0) {
                quote = c == quote ? '\0' : quote;
                at += c == '\\' && at + 1 < text.size() ? 1 : 0;
            } else if (c == ' ' || c == '\t' || c == ',') {
                const bool startsAnother = isWordByte(text.constData()[at + 1]) && assignmentAt(text, at + 1) >= 0
                                           && item.end > 0 && text[item.end - 1] != '=';
                if (item.begin == item.end || (depth <= 0 && (c == ',' || startsAnother)))
                    finishAt(at + 1);
                continue;
            } else if (c == '"' || c == '\'') {
                quote = c;
            } else {
                depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
            }
            item.end = at + 1;
        }
        finishAt(0);
        return items;
    }

    void complain(Range range, const QString& message, const QString& replacement = {}, bool isCure = false)
    {
        Diagnostic& problem = m_result.problems.emplace_back(mistake(range, message));
        if (!replacement.isEmpty())
            problem.fixes.push_back({tr("Change to %1").arg(replacement), {range, replacement}, isCure});
    }

    void chooseKernels(Directive& directive, const std::vector<Setting>& settings)
    {
        const auto select = [&](auto matches) {
            for (int i = 0; i < std::ssize(m_kernels); ++i) {
                if (matches(m_kernels[i]))
                    directive.kernels.push_back(i);
            }
            return !directive.kernels.empty();
        };
        if (const auto named = std::ranges::find(settings, "kernel", &Setting::name); named != settings.end()) {
            directive.namesKernel = true;
            const QString name = QString(named->value).remove('"').remove('\'');
            if (!select([&](const KernelDefinition& kernel) { return isNamed(kernel, name); }) && !m_kernels.empty()) {
                QStringList names;
                std::ranges::transform(m_kernels, std::back_inserter(names), &KernelDefinition::name);
                complain(named->valueRange, tr("No kernel is named %1; this file has %2").arg(name, names.join(", ")),
                         nearestSpelling(name, names), isSlip(name, names));
            }
            return;
        }
        const auto following = m_file.linesIn({directive.range.end, m_file.text().size()});
        const int next = following.empty() ? -1 : following.front().range.begin;
        const auto isAround = [&](const KernelDefinition& kernel) {
            return std::ranges::any_of(std::array{kernel.range, kernel.launcher}, [&](Range range) {
                return range.end > 0 && (range.touches(directive.range.begin) || range.begin == next);
            });
        };
        directive.isGeneral = !select(isAround) && select([](const KernelDefinition&) { return true; });
    }

    void read(Range comment, const SettingList& list)
    {
        m_result.problems.insert(m_result.problems.end(), list.problems.begin(), list.problems.end());
        Directive directive{comment};
        chooseKernels(directive, list.settings);
        QStringList parameters;
        for (const int index : directive.kernels)
            std::ranges::transform(m_kernels[index].parameters, std::back_inserter(parameters), &Parameter::name);
        parameters.removeDuplicates();

        for (const Setting& setting : list.settings) {
            if (setting.name == "kernel" || directive.kernels.empty())
                continue;
            if (setting.name == "target") {
                readTarget(directive, setting);
            } else if (findArgument(directive.arguments, setting.name)) {
                complain(setting.nameRange, tr("%1 is given twice").arg(setting.name));
            } else if (!parameters.contains(setting.name)) {
                const QStringList keys = parameters + QStringList{"target", "kernel"};
                // A name too many does no harm, and directives are often shared between files.
                complain(
                    setting.nameRange,
                    tr("No parameter is named %1; the parameters are: %2").arg(setting.name, parameters.join(", ")),
                    nearestSpelling(setting.name, keys), isSlip(setting.name, keys));
                m_result.problems.back().severity = Severity::Warning;
            } else if (const QString code = checkedValue(setting); !code.isEmpty()) {
                directive.arguments.push_back({setting.name, code, Origin::Directive, setting.valueRange});
            }
        }
        m_result.directives.push_back(std::move(directive));
    }

    void readTarget(Directive& directive, const Setting& setting)
    {
        const ParsedTarget parsed = parseTarget(setting.value);
        if (parsed.error.isEmpty())
            directive.target = parsed.target;
        else
            m_result.problems.push_back({setting.valueRange, Severity::Error, codes::badTarget, parsed.error});
    }

    /// Empty if the value is wrong.
    QString checkedValue(const Setting& setting)
    {
        const auto tree = Tree::ofExpression(setting.value);
        const Node value = tree->expression();
        const auto placeOf = [&](Node node) {
            const int shift = setting.valueRange.begin - value.range().begin;
            return Range{node.range().begin + shift, node.range().end + shift};
        };
        if (!value.is(Kind::Call) || value[Field::Function].text() != "MockTensor")
            return setting.value;

        const Node::List arguments = value[Field::Arguments].children();
        const Node dtype = keywordArgument(value, "dtype") ? keywordArgument(value, "dtype")
                           : arguments.size() > 1          ? arguments[1]
                                                           : Node();
        if (arguments.isEmpty()
            || arguments.size()
                   > 2 + (keywordArgument(value, "strides") ? 1 : 0) + (keywordArgument(value, "offset") ? 1 : 0)
            || dtype.is(Kind::Integer) || dtype.is(Kind::KeywordArgument)) {
            complain(setting.valueRange, tr("Write a tensor as MockTensor((128, 64), dtype=\"float16\")"));
            return {};
        }
        if (const QString name = dtype.string().remove('"').remove('\'');
            dtype.is(Kind::String) && canonicalDtype(name).isEmpty()) {
            const QString nearest = nearestSpelling(name, dtypeNames());
            complain(placeOf(dtype), tr("Unknown dtype '%1'; the nearest is %2").arg(name, nearest),
                     '"' + nearest + '"', isSlip(name, dtypeNames()));
            return {};
        }
        return setting.value;
    }

    const SourceFile& m_file;
    const std::vector<KernelDefinition>& m_kernels;
    Directives m_result;
};

} // namespace

SettingList parseSettings(const QByteArray& text, int base)
{
    return DirectiveReader::parse(text, base);
}

Directives readDirectives(const SourceFile& file, const std::vector<KernelDefinition>& kernels)
{
    return DirectiveReader(file, kernels).run();
}

int settingsOffset(const SourceText& text, Range comment)
{
    const QByteArrayView body = QByteArrayView(text.bytes())
                                    .first(comment.end)
                                    .sliced(comment.begin + (text.bytes()[comment.begin] == '#' ? 1 : 2))
                                    .trimmed();
    return body.startsWith(marker) ? static_cast<int>(body.data() + marker.size() - text.bytes().constData()) : -1;
}

bool isNamed(const KernelDefinition& kernel, const QString& name)
{
    return kernel.name == name || kernel.path.contains(name) || kernel.path.join('.') == name;
}

TextEdit writeDirective(const SourceFile& file, const KernelDefinition& kernel, const Directive* own,
                        const std::vector<std::pair<QString, QString>>& settings)
{
    const SourceText& text = file.text();
    QStringList parts;
    if (own) {
        const QString comment = text.text(own->range);
        for (const Setting& kept : parseSettings(comment.section('>', 1).toUtf8()).settings) {
            if (std::ranges::find(settings, kept.name, &std::pair<QString, QString>::first) == settings.end())
                parts.append(kept.name + '=' + kept.value);
        }
    }
    for (const auto& [name, value] : settings)
        parts.append(name + '=' + value);
    const QString directive =
        QString::fromLatin1(file.commentMarker() + ' ' + marker.toByteArray()) + ' ' + parts.join(", ");
    if (own)
        return {own->range, directive};

    const int line = text.lineAt(kernel.range.begin);
    const QString lineEnd = text.text({text.lineRange(line).end, text.lineRange(line + 1).begin});
    const QString indent = text.text({text.lineRange(line).begin, text.trimmedLine(line).begin});
    const int at = text.trimmedLine(line).begin;
    return {{at, at}, directive + (lineEnd.contains('\r') ? lineEnd : "\n") + indent};
}

} // namespace tilescope
