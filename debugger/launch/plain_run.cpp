#include "debugger/launch/plain_run.h"

#include <csignal>

namespace tilescope {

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

    m_process =
        std::make_unique<Process>(Host::local(), ProcessSpec{launch.program, launch.arguments, launch.workingFolder,
                                                             launch.environment, ProcessSpec::Streams::Merged});
    m_process->closeInput();
    connect(m_process.get(), &Process::printed, this,
            [this] { emit printed(m_text.decode(m_process->output().readAll())); });
    connect(m_process.get(), &Process::ended, this, [this, program = launch.program](const Exit& exit) {
        if (exit.way == Exit::Way::NotStarted)
            emit printed(exit.describe(program) + '\n');
        emit ended(exit.way == Exit::Way::Returned ? exit.code : -1);
    });
    return {};
}

void PlainRun::terminate()
{
    if (m_process)
        m_process->signal(SIGTERM);
}

} // namespace tilescope
