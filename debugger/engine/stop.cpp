#include "debugger/engine/stop.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>

namespace tilescope {

QString describePlace(const Place& place)
{
    const Site python = place.python();
    if (!place.code && !python.empty())
        return QFileInfo(python.back().file).fileName() + ':' + QString::number(python.back().line);
    if (!place.code)
        return place.function.isEmpty() || place.function == "??" ? place.address : place.function;
    const QString source = QCoreApplication::translate("Stop", "CUDA line %1").arg(place.line);
    return python.empty()
               ? source
               : QFileInfo(python.back().file).fileName() + ':' + QString::number(python.back().line) + ", " + source;
}

void dropLauncher(std::vector<StackFrame>& frames)
{
    constexpr size_t mostPythonFrames = 60;
    static const QRegularExpression entry(R"(/launcher-\w+/launch\.py$)");
    const auto isOurs = [](const StackFrame& frame) {
        return frame.file.contains("/_tilescope_probe/") || frame.file.endsWith("runpy.py")
               || frame.file.endsWith("runpy>") || frame.file.contains(entry);
    };
    std::erase_if(frames, isOurs);
    frames.resize(std::min(frames.size(), mostPythonFrames));
}

qint64 linearIndex(const BlockIndex& index, const BlockIndex& size)
{
    return index[0] + size[0] * (index[1] + size[1] * index[2]);
}

BlockIndex indexAt(qint64 linear, const BlockIndex& size)
{
    return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

BlockIndex blockSizeOf(const Stop& stop)
{
    constexpr qint64 largestBlock = 1024;
    const CompiledLaunch* launch = stop.place.code ? stop.place.code->launchAt(stop.place.line) : nullptr;
    const std::vector<qint64> sizes = launch ? knownSizes(launch->block) : std::vector<qint64>();
    return sizes.size() == 3 ? BlockIndex{sizes[0], sizes[1], sizes[2]}
                             : stop.blockSize.value_or(BlockIndex{largestBlock, 1, 1});
}

} // namespace tilescope
