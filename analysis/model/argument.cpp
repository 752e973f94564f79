#include "analysis/model/argument.h"

#include <QCoreApplication>

#include <array>

namespace tilescope {
namespace {

struct OriginWords {
    const char* name;
    const char* phrase;
};

constexpr std::array<OriginWords, 12> originWords{{
    {"user", QT_TRANSLATE_NOOP("Origin", "set by you")},
    {"directive", QT_TRANSLATE_NOOP("Origin", "from the directive on line %1")},
    {"dry-run", QT_TRANSLATE_NOOP("Origin", "from a dry run")},
    {"call-site", QT_TRANSLATE_NOOP("Origin", "from the call on line %1")},
    {"decorator", QT_TRANSLATE_NOOP("Origin", "from the decorator on line %1")},
    {"default", QT_TRANSLATE_NOOP("Origin", "the parameter's default")},
    {"autotune", QT_TRANSLATE_NOOP("Origin", "from the first autotune configuration")},
    {"user", QT_TRANSLATE_NOOP("Origin", "from the project's settings")},
    {"environment", QT_TRANSLATE_NOOP("Origin", "from the environment")},
    {"gpu", QT_TRANSLATE_NOOP("Origin", "this machine's GPU")},
    {"gpu", QT_TRANSLATE_NOOP("Origin", "the host's GPU")},
    {"assumed", QT_TRANSLATE_NOOP("Origin", "assumed: no target is named and no GPU was found")},
}};

} // namespace

QString originName(Origin origin)
{
    return originWords.at(static_cast<size_t>(origin)).name;
}

QString describeOrigin(const Argument& argument, const SourceText& text)
{
    return argument.source.isEmpty() ? describeOrigin(argument.origin, text.lineAt(argument.range.begin))
                                     : QCoreApplication::translate("Origin", "from %1").arg(argument.source);
}

QString describeOrigin(Origin origin, int line)
{
    return QCoreApplication::translate("Origin", originWords.at(static_cast<size_t>(origin)).phrase)
        .replace("%1", QString::number(line));
}

const Argument* findArgument(const Arguments& arguments, const QString& name)
{
    const auto found = std::ranges::find(arguments, name, &Argument::name);
    return found == arguments.end() ? nullptr : &*found;
}

} // namespace tilescope
