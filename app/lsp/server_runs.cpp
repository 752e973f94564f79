#include "analysis/base/data_file.h"
#include "app/lsp/server.h"
#include "debugger/launch/run_settings.h"

namespace tilescope::lsp {

void Server::run(const Document& document, const QJsonObject& argument, bool runsTests, const QJsonValue& id)
{
    if (!m_configuration.mayRun(document.path)) {
        requireTrust(document);
        return m_rpc.respond(id, QJsonValue::Null);
    }
    const Snapshot& snapshot = viewOf(document).snapshot;
    if (m_workspace.hasUnsavedText())
        throw RpcError{RpcError::Failed, tr("Save your changes first: a run reads the files on disk")};
    const auto blocks = parseBlocks(argument["blocks"].toString());
    if (!blocks)
        throw RpcError{RpcError::InvalidParams,
                       tr("'%1' is not a list of blocks such as 0,4-7").arg(argument["blocks"].toString())};

    std::optional<LaunchSettings> settings = LaunchSettings{document.path, toStringList(argument["args"])};
    if (runsTests) {
        const KernelDefinition& kernel = kernelFor(document, argument).plan->definition;
        const ProjectIndexPtr index =
            m_workspace.indexOf(projectFolderOf(document.path), snapshot.options.environmentHomes);
        if (!index) {
            connect(
                &m_workspace, &Workspace::indexed, this, [this, argument, id] { runLater(argument, id); },
                Qt::SingleShotConnection);
            return;
        }
        if (settings = testsReaching(*index, document.path, kernel); !settings)
            throw RpcError{RpcError::Failed, tr("No test of this project is known to reach %1.").arg(kernel.name)};
        settings->arguments += toStringList(argument["args"]);
    }
    settings = simulatedWith(*settings, snapshot);
    settings->simulation->blocks = *blocks;
    auto run = std::make_unique<Run>();
    if (const QString error = run->start(*settings); !error.isEmpty())
        throw RpcError{RpcError::Failed, error};
    m_rpc.respond(std::exchange(m_runRequest, id), QJsonValue::Null);
    m_run = std::move(run);
    followRun(describeSimulation(*settings));
}

void Server::runLater(const QJsonObject& argument, const QJsonValue& id)
{
    try {
        if (m_rpc.isOpen(id))
            run(documentAt(argument["uri"]), argument, true, id);
    } catch (const RpcError& error) {
        m_rpc.fail(id, error);
    }
}

void Server::followRun(const QString& title)
{
    const auto print = [](const QString& text, bool isFirst = false) {
        Rpc::notify("tilescope/runOutput", {{"text", text}, {"first", isFirst}});
    };
    print(title + '\n', true);
    m_workspace.setRunProblems({});
    m_workspace.setRunCounts({});
    reportProgress(m_runProgress, title);
    connect(m_run.get(), &Run::printed, this, print);
    connect(m_run.get(), &Run::progressed, this, [this, title] {
        reportProgress(m_runProgress, m_run->running() ? describeRunning(*m_run->running()) : title);
    });
    connect(m_run.get(), &Run::reported, this, [this] {
        m_workspace.setRunProblems(m_run->report().problems);
        m_workspace.setRunCounts(m_run->report().countedFiles);
    });
    connect(m_run.get(), &Run::ended, this, [this, print] {
        const RunReport& report = m_run->report();
        print('\n' + report.toText(std::identity()));
        reportProgress(m_runProgress, {});
        showMessage(report.exitStatus() == 0 ? MessageType::Info : MessageType::Warning, report.summary());
        m_rpc.respond(m_runRequest, report.toJson(std::identity()));
    });
}

} // namespace tilescope::lsp
