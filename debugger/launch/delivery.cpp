#include "debugger/launch/delivery.h"

#include "analysis/runtime/hosts/remote_host.h"

#include <QEventLoop>
#include <QFileInfo>

namespace tilescope {
namespace {

using Delivered = std::function<void(const PreparedLaunch&)>;

/// The library was built for this machine.
void trySimulator(RemoteHost& host, const PreparedLaunch& launch, QObject* owner, const Delivered& then)
{
    const QStringList arguments{"-I", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", launch.simulator};
    auto* trial = new Process(host, {.program = launch.program, .arguments = arguments}, owner);
    QObject::connect(trial, &Process::ended, owner, [=, &host](const Exit& exit) {
        trial->deleteLater();
        PreparedLaunch tried = launch;
        const QString said = QString::fromUtf8(trial->takeErrors()).trimmed().section('\n', -1);
        if (exit.way == Exit::Way::Lost)
            tried.error = exit.error;
        else if (exit.way != Exit::Way::Returned || exit.code != 0)
            tried.error = Host::tr("%1 (%2) cannot load the simulator, which was built for this machine (%3): %4. "
                                   "Simulate here, or use a Tilescope that was built on a system like that one.")
                              .arg(host.spec().name, host.facts().system, QSysInfo::buildCpuArchitecture(),
                                   said.isEmpty() ? exit.describe(launch.program) : said);
        then(tried);
    });
}

} // namespace

void deliverLaunch(const LaunchSettings& settings, const LaunchOrder& order, QObject* owner, const Delivered& then)
{
    RemoteHost* host = RemoteHost::of(settings.host);
    host->forgetFailure();
    host->doubtCopies();
    const QString subject = subjectOf(settings);
    const Cargo project{.named = QFileInfo::exists(subject) ? QStringList{subject} : QStringList()};
    host->send(project, owner, [=](const QString& error) {
        const PreparedLaunch launch = error.isEmpty()
                                          ? prepareLaunch(settings, order.reports, order.isPlain, order.terminal)
                                          : PreparedLaunch{.error = error};
        if (!launch.error.isEmpty())
            return then(launch);
        Cargo ours = launch.cargo;
        ours.ownFolders += order.ownFolders;
        ours.temporary.append(order.reports);
        host->send(ours, owner, [=](const QString& problem) {
            if (problem.isEmpty() && !launch.simulator.isEmpty())
                return trySimulator(*host, launch, owner, then);
            then(problem.isEmpty() ? launch : PreparedLaunch{.error = problem});
        });
    });
}

PreparedLaunch awaitLaunch(const LaunchSettings& settings, const LaunchOrder& order)
{
    if (!settings.host)
        return prepareLaunch(settings, order.reports, order.isPlain, order.terminal);
    PreparedLaunch launch;
    QEventLoop waiting;
    deliverLaunch(settings, order, &waiting, [&](const PreparedLaunch& delivered) {
        launch = delivered;
        waiting.quit();
    });
    waiting.exec();
    return launch;
}

} // namespace tilescope
