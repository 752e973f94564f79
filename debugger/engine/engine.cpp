#include "debugger/engine/engine.h"

namespace tilescope {

void Engine::learnOfCompile(const QJsonObject& report, Traps& traps)
{
    if (report.contains("marks"))
        return inspector().addMarkTable(MarkTable::fromJson(report["marks"].toObject()));
    if (const DeviceCodePtr code = DeviceCode::fromReport(report)) {
        traps.addCode(code);
        emit codeLoaded();
    } else {
        emit noticed(tr("The launcher's report of a compile could not be read, so that kernel has no breakpoints"));
    }
}

} // namespace tilescope
