#include "debugger/session/commands.h"

#include "debugger/session/comparison.h"
#include "debugger/session/tile_reading.h"

#include <QDir>
#include <QRegularExpression>

namespace tilescope {
namespace {

class CommandText {
    Q_DECLARE_TR_FUNCTIONS(Console)
};

using Said = Answer<QString>;

/// A tile, with the indices that are left once its stage has been taken from them.
using Subscripted = std::pair<TileSource, Element>;

void findSource(Session& session, const QString& text, const Answer<Subscripted>& answer)
{
    const QString name = text.section('[', 0, 0).trimmed();
    const auto index = text.contains('[') ? parseElement(text.mid(text.indexOf('['))) : Element();
    if (!index)
        return answer({}, CommandText::tr("'%1' is not an element such as acc[3, 5]").arg(text));
    listTiles(session, [=](const std::vector<TileSource>& sources, const QString& error) {
        QStringList names;
        for (const TileSource& source : sources) {
            names.append(source.name);
            if (source.name == name && (!source.hasStages() || (!index->empty() && index->front() == source.stage)))
                return answer({source, {index->begin() + (source.hasStages() ? 1 : 0), index->end()}}, {});
        }
        const qsizetype stages = names.count(name);
        names.removeDuplicates();
        answer({},
               !error.isEmpty() ? error
               : stages > 0
                   ? CommandText::tr("%1 has %2 stages, and its first index chooses one").arg(name).arg(stages)
                   : CommandText::tr("There is no tile or tensor %1 here. There are: %2").arg(name, names.join(", ")));
    });
}

void withElement(Session& session, const QString& text, const Said& answer,
                 const std::function<void(const ElementPlace&)>& then)
{
    findElement(session, text, [=](const NamedElement& found, const QString& error) {
        error.isEmpty() ? then(found.tile.placeOf(found.element)) : answer({}, error);
    });
}

void moveFocus(Session& session, const QString& text, const Said& answer)
{
    const Breakpoint wanted = parseBreakpoint(0, text);
    if (!wanted.condition.isEmpty())
        return answer({}, CommandText::tr("Name a block, a thread or both: block (1,2) thread 5"));
    const Focus now = session.stop().focus.value_or(Focus());
    session.setFocus(
        {wanted.block.value_or(now.block), wanted.thread.value_or(now.thread)}, [=, &session](const QString& error) {
            answer(error.isEmpty() ? describeWriter({*session.stop().focus, session.stop().place}) : QString(), error);
        });
}

void compareWithFile(Session& session, const QString& text, const Said& answer)
{
    static const QRegularExpression pattern(
        R"(^(\w+(?:\[\d+\])?)\s+(.+?)(?:\s+at\s+([\[(\d][\d,\s\])]*?))?(?:\s+within\s+(\S+))?$)");
    const auto match = pattern.match(text);
    bool isNumber = true;
    const auto array = std::make_shared<NpyFile>();
    const Reference reference{array, parseElement(match.captured(3)).value_or(Element()),
                              match.hasCaptured(4) ? std::optional(match.captured(4).toDouble(&isNumber))
                                                   : std::nullopt};
    if (!match.hasMatch() || !isNumber || !(reference.tolerance.value_or(0) >= 0))
        return answer({}, CommandText::tr("Write: compare TILE FILE.npy [at INDEX] [within TOLERANCE]"));
    const LaunchSettings& settings = session.settings();
    const QDir folder = settings.workingFolder.isEmpty() ? QFileInfo(settings.script).dir() : settings.workingFolder;
    if (const QString error = array->open(folder.filePath(match.captured(2))); !error.isEmpty())
        return answer({}, error);
    findSource(session, match.captured(1), [=, &session](const Subscripted& found, const QString& error) {
        if (!error.isEmpty())
            return answer({}, error);
        compare(session, found.first, reference,
                [answer](const Differences& result, const QString& problem) { answer(result.summary(), problem); });
    });
}

QString help()
{
    return CommandText::tr("block (1,2) thread 5    move the focus\n"
                           "writer acc[3, 5]        say which line, block and thread last wrote it\n"
                           "goto acc[3, 5]          go back to that write\n"
                           "watch acc[3, 5]         stop when it changes\n"
                           "watch nan acc[3, 5]     stop when it turns NaN\n"
                           "unwatch\n"
                           "compare acc FILE.npy [at 128, 0] [within 0.01]\n"
                           "Anything else is an expression.");
}

QRegularExpressionMatch matchCommand(const QString& text)
{
    static const QRegularExpression pattern(
        R"(^(?:(help|unwatch)$|(?:cuda\s+)?(block|thread)\s+[\d(]|(writer|goto|watch\s+nan|watch|compare|print|p)\s+(?=[\w(%$])))");
    return pattern.match(text);
}

} // namespace

void findElement(Session& session, const QString& text, const Answer<NamedElement>& answer)
{
    findSource(session, text, [=, &session](const Subscripted& found, const QString& error) {
        if (!error.isEmpty())
            return answer({}, error);
        readTile(session, found.first.around(found.second), [=](LiveTile tile, const QString& problem) {
            const std::optional<qint64> element = tile.elementOf(found.second);
            if (!problem.isEmpty() || !element)
                return answer({}, !problem.isEmpty()
                                      ? problem
                                      : CommandText::tr("%1 is %2, and has no element %3")
                                            .arg(tile.name, found.first.type(), describeElement(found.second)));
            answer({std::move(tile), *element}, {});
        });
    });
}

void evaluateAtStop(Session& session, const QString& expression, const Answer<Variable>& answer)
{
    static const QRegularExpression element(R"(^\w+\[\s*\d+\s*(?:,\s*\d+\s*)+\]$)");
    if ((!session.stop().focus && !session.stop().place.code) || !expression.contains(element))
        return session.inspector().evaluate(expression, answer);
    findElement(session, expression, [=](const NamedElement& found, const QString& error) {
        answer(error.isEmpty() ? Variable{expression, found.tile.valueOf(found.element), found.tile.dtype} : Variable(),
               error);
    });
}

void describeLastWriter(Session& session, const ElementPlace& element, const Answer<QString>& answer)
{
    if (!session.replay())
        return answer({}, CommandText::tr("That needs a stop on the simulator"));
    session.replay()->lastWriter(element, [=](const std::optional<Writer>& writer, const QString& error) {
        answer(writer ? CommandText::tr("%1 was last written at %2").arg(element.label, describeWriter(*writer))
                      : CommandText::tr("Nothing in this launch has written %1").arg(element.label),
               error);
    });
}

void watchElement(Session& session, const std::optional<ElementPlace>& element, bool onlyNan,
                  const Answer<QString>& answer)
{
    if (!session.replay())
        return answer({}, CommandText::tr("That needs a stop on the simulator"));
    const QString text = !element  ? CommandText::tr("Nothing is watched")
                         : onlyNan ? CommandText::tr("This launch will stop when %1 turns NaN").arg(element->label)
                                   : CommandText::tr("This launch will stop when %1 changes").arg(element->label);
    session.replay()->watch(element, onlyNan, [=](bool, const QString& error) { answer(text, error); });
}

bool isSimulatorCommand(const QString& text)
{
    return matchCommand(text).hasMatch();
}

void runCommand(Session& session, const QString& command, const Answer<QString>& answer)
{
    const Said say = [answer](const QString& text, const QString& error) {
        answer(error.isEmpty() ? text + '\n' : QString(), error);
    };
    const QString text = command.trimmed();
    const auto match = matchCommand(text);
    const QString word = match.captured(match.lastCapturedIndex()).simplified();
    const QString rest = text.mid(match.capturedLength());
    if (word == "help" || text.isEmpty())
        return say(help(), {});
    if (!session.replay())
        return say({}, Session::tr("The program is not stopped"));
    if (word == "unwatch")
        return watchElement(session, std::nullopt, false, say);
    if (match.hasCaptured(2))
        return moveFocus(session, text.mid(match.capturedStart(2)), say);
    if (word == "compare")
        return compareWithFile(session, rest, say);
    if (word.isEmpty() || word.startsWith('p'))
        return evaluateAtStop(session, rest,
                              [say](const Variable& found, const QString& error) { say(found.value, error); });
    withElement(session, rest, say, [=, &session](const ElementPlace& element) {
        if (word == "writer")
            return describeLastWriter(session, element, say);
        if (word != "goto")
            return watchElement(session, element, word != "watch", say);
        answer({}, {});
        session.goToWriter(element);
    });
}

} // namespace tilescope
