#include "app/cli/place.h"

#include "analysis/runtime/hosts/local_gpu.h"

#include <QCoreApplication>
#include <QEventLoop>

namespace tilescope {

Machine chooseMachine(const CommandLine& commandLine, const Project& /*project*/, bool wantsGpu,
                      LaunchSettings& /*settings*/)
{
    if (!QStringList{"", "simulator", "gpu"}.contains(commandLine.place))
        return {false, QCoreApplication::translate("Run", "--on: '%1' is not simulator or gpu").arg(commandLine.place)};
    if (!wantsGpu)
        return {};
    const LocalGpu gpu;
    QEventLoop waiting;
    QObject::connect(&gpu, &LocalGpu::settled, &waiting, &QEventLoop::quit);
    if (!gpu.isSettled())
        waiting.exec();
    return {gpu.target().has_value()};
}

} // namespace tilescope
