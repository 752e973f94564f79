#include "debugger/gdb/gdb_setup.h"

#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/text_file.h"

#include <QDir>
#include <QDirIterator>
#include <QRegularExpression>

namespace tilescope {

GdbScript installGdbScript()
{
    const QDir source(":/tilescope/gdb");
    const QDir folder(dataFolder() + "/gdb");
    QString error;
    for (QDirIterator files(source.path(), QDir::Files, QDirIterator::Subdirectories);
         error.isEmpty() && files.hasNext();) {
        const QString name = source.relativeFilePath(files.next());
        if (const QByteArray text = readTextFile(source.filePath(name)).utf8;
            readTextFile(folder.filePath(name)).utf8 != text || !folder.exists(name))
            error = storeFile(folder.filePath(name), text);
    }
    return {folder.filePath("tilescope_tvm.py"), error};
}

QString libraryPattern(const LaunchSettings& settings)
{
    // gdb's patterns are POSIX's basic ones. An extension module of the user's is likely to lie beside the script.
    const auto literal = [](QString text) { return text.replace(QRegularExpression(R"(([.*\[\\^$]))"), R"(\\1)"); };
    QStringList parts{"libtvm", "libtilelang", "tvm_ffi", "libpython",
                      '^' + literal(hostOf(settings.host).placeOf(QFileInfo(subjectOf(settings)).absolutePath()))
                          + "/[^.]"};
    std::ranges::transform(settings.libraries, std::back_inserter(parts), literal);
    parts.removeAll(QString());
    return parts.join(R"(\|)");
}

QStringList commonGdbSettings(const LaunchSettings& settings)
{
    // Reading the symbols of PyTorch's libraries takes seconds, and a kernel's are read regardless.
    QStringList commands{isNative(settings) ? "set auto-solib-add on" : "set auto-solib-add off",
                         "set breakpoint pending on", "set print thread-events off", "set print inferior-events off",
                         "handle SIGPIPE nostop noprint pass"};
    // The variables are the script's: gdb has a Python and libraries of its own.
    QString wrapper;
    for (const auto& [name, value] : scriptVariables(settings).asKeyValueRange())
        wrapper += ' ' + shellQuoted(name + '=' + value);
    if (!wrapper.isEmpty())
        commands.append("set exec-wrapper env" + wrapper);
    return commands;
}

} // namespace tilescope
