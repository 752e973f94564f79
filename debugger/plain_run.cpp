#include "debugger/plain_run.h"

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace tilescope {

PlainRun::~PlainRun()
{
    m_process.disconnect(this);
    if (const auto pid = static_cast<pid_t>(m_process.processId()); pid > 0)
        kill(-pid, SIGKILL);
    m_process.waitForFinished();
}

QString PlainRun::start(const LaunchSettings& settings)
{
    if (!m_reports.isValid())
        return tr("Cannot make a temporary folder: %1").arg(m_reports.errorString());
    PreparedLaunch launch = prepareLaunch(settings, m_reports.path(), false);
    if (!launch.error.isEmpty())
        return launch.error;
    launch.environment.insert("PYTHONUNBUFFERED", "1");
    for (const auto& [name, value] : settings.environment.asKeyValueRange())
        launch.environment.insert(name, value);

    m_process.setProcessEnvironment(launch.environment);
    m_process.setWorkingDirectory(launch.workingFolder);
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_process.setChildProcessModifier([] {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    });
    connect(&m_process, &QProcess::readyRead, this, [this] { emit printed(m_text.decode(m_process.readAll())); });
    connect(&m_process, &QProcess::finished, this,
            [this](int status, QProcess::ExitStatus how) { emit ended(how == QProcess::NormalExit ? status : -1); });
    m_process.start(launch.program, launch.arguments);
    return m_process.waitForStarted() ? QString() : m_process.errorString();
}

void PlainRun::terminate()
{
    m_process.terminate();
}

} // namespace tilescope
