#include "app/cli/place.h"

#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/hosts/remote_host.h"

#include <QEventLoop>

namespace tilescope {

std::optional<HostSpec> namedHost(const CommandLine& commandLine)
{
    return namedHost(commandLine.place, commandLine.options.isPythonUsual ? QString() : commandLine.options.python);
}

QString reachHost(const HostSpec& spec, const QStringList& files)
{
    RemoteHost* host = RemoteHost::of(spec);
    QEventLoop waiting;
    // A queue may take hours. This goes to the terminal at once, also from the Python module.
    QTimer slow;
    QString shown;
    slow.callOnTimeout(&waiting, [&] {
        const QString text = Host::tr("Waiting for %1... %2").arg(spec.name, host->message()).trimmed();
        if (host->state() == RemoteHost::State::Connecting && std::exchange(shown, text) != text)
            QTextStream(stderr) << "tilescope: " << text << Qt::endl;
    });
    slow.start(std::chrono::seconds(5));
    QString problem;
    host->forgetFailure();
    host->send({files}, &waiting, [&](const QString& error) {
        problem = error;
        waiting.quit();
    });
    waiting.exec();
    return problem;
}

Machine chooseMachine(const CommandLine& commandLine, const Project& project, bool wantsGpu, LaunchSettings& settings)
{
    if (settings.host = resolveHost(namedHost(commandLine), &project); settings.host) {
        const QString error = reachHost(*settings.host);
        return {wantsGpu && error.isEmpty() && RemoteHost::of(settings.host)->facts().gpu, error};
    }
    return {wantsGpu && localGpu()};
}

std::optional<Target> localGpu()
{
    const LocalGpu gpu;
    QEventLoop waiting;
    QObject::connect(&gpu, &LocalGpu::settled, &waiting, &QEventLoop::quit);
    if (!gpu.isSettled())
        waiting.exec();
    return gpu.target();
}

} // namespace tilescope
