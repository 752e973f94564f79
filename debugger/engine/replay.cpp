#include "debugger/engine/replay.h"

#include <QCoreApplication>

namespace tilescope {

QString describeWriter(const Writer& writer)
{
    return QCoreApplication::translate("Stop", "%1; block %2, thread %3")
        .arg(describePlace(writer.place), formatIndex(writer.focus.block), formatIndex(writer.focus.thread));
}

} // namespace tilescope
