#include "analysis/ide/explanations.h"
#include "analysis/runtime/storage/trust.h"
#include "app/lsp/server.h"

#include <malloc.h>

namespace tilescope::lsp {
namespace {

/// Empty if nothing is under way.
QString describeWork(const Snapshot& snapshot)
{
    if (snapshot.isDryRunning)
        return Server::tr("Dry run of %1").arg(QFileInfo(snapshot.path).fileName());
    const auto busy = std::ranges::find_if(snapshot.kernels, &KernelState::isBusy);
    if (busy == snapshot.kernels.end())
        return {};
    const KernelState& kernel = snapshot.selected()->isBusy() ? *snapshot.selected() : *busy;
    return kernel.plan->definition.name + ": " + describeProgress(kernel);
}

void sendProgress(const QString& token, const QJsonObject& value)
{
    Rpc::notify("$/progress", {{"token", token}, {"value", value}});
}

} // namespace

void Server::noteChange(const QString& name)
{
    const auto found = m_documents.find(name);
    if (found == m_documents.end())
        return;
    found->second.isDue = true;
    // After an edit of its own the client asks again unprompted.
    found->second.hasNewFacts = !std::exchange(found->second.awaitsOwnEdit, false) || found->second.hasNewFacts;
    if (!m_updates.isActive())
        m_updates.start();
}

void Server::sendUpdates()
{
    bool needsRefresh = false;
    for (auto& [name, document] : m_documents) {
        if (document.editedAt || !m_workspace.isAnalysed(name) || !std::exchange(document.isDue, false))
            continue;
        document.outdated.reset();
        const View view = viewOf(document);
        const bool hasCode = view.snapshot.hasDeviceCode();
        needsRefresh = (std::exchange(document.hasNewFacts, false) && hasCode) || needsRefresh;
        publishDiagnostics(document, hasCode ? diagnosticsOf(view) : QJsonArray());
        reportProgress(document.progress, describeWork(view.snapshot));
        if (document.hasListingReader)
            Rpc::notify("tilescope/listingsChanged", {{"uri", document.uri}});
        if (!view.snapshot.options.mayRun && !view.snapshot.kernels.empty()) {
            if (const QString folder = m_configuration.folderToTrust(document.path); !m_askedFolders.contains(folder))
                askForTrust(folder);
        }
    }
    for (const char* feature : {"inlayHint", "codeLens", "semanticTokens"}) {
        if (needsRefresh && m_client.value("workspace")[feature]["refreshSupport"].toBool())
            m_rpc.request(QStringLiteral("workspace/%1/refresh").arg(feature), {});
    }
    serveListings();
#ifdef __GLIBC__
    if (needsRefresh)
        malloc_trim(0); // a compile's events are megabytes of JSON, and are gone now
#endif
}

void Server::publishDiagnostics(Document& document, const QJsonArray& found)
{
    const auto now = std::pair{document.version, found};
    if (std::exchange(document.published, now) == now)
        return;
    QJsonObject params{{"uri", document.uri}, {"diagnostics", found}};
    if (document.version.isDouble())
        params["version"] = document.version;
    Rpc::notify("textDocument/publishDiagnostics", params);
}

void Server::reportProgress(const std::shared_ptr<Work>& work, const QString& text)
{
    const bool hasBegun = !work->text.isEmpty();
    if (text.isEmpty()) {
        if (hasBegun)
            sendProgress(work->token, {{"kind", "end"}});
        work->token.clear();
        work->text.clear();
    } else if (hasBegun) {
        if (std::exchange(work->text, text) != text)
            sendProgress(work->token, {{"kind", "report"}, {"message", text}, {"cancellable", true}});
    } else if (work->token.isEmpty() && m_client.value("window")["workDoneProgress"].toBool()) {
        const QString token = work->token = "tilescope-" + QString::number(++m_lastProgress);
        m_rpc.request("window/workDoneProgress/create", QJsonObject{{"token", token}},
                      [token, text, work](const QJsonValue& result) {
                          if (result.isUndefined())
                              return;
                          sendProgress(
                              token,
                              {{"kind", "begin"}, {"title", "Tilescope"}, {"message", text}, {"cancellable", true}});
                          if (work->token == token)
                              work->text = text;
                          else
                              sendProgress(token, {{"kind", "end"}});
                      });
    }
}

void Server::cancelProgress(const QJsonObject& params)
{
    for (const auto& [name, document] : m_documents) {
        if (!document.progress->token.isEmpty() && params["token"] == document.progress->token)
            m_workspace.cancel(name);
    }
    if (m_run && params["token"] == m_runProgress->token)
        m_run->stop();
}

void Server::askForTrust(const QString& folder)
{
    m_askedFolders.insert(folder);
    if (folder.isEmpty() || !m_client.value("window")["showMessage"].isObject())
        return;
    const QString question =
        tr("To compile kernels, Tilescope runs their Python code, and may use a .venv beside it. Do you trust %1?")
            .arg(folder);
    const QString yes = tr("Trust Folder");
    m_rpc.request(
        "window/showMessageRequest",
        QJsonObject{{"type", static_cast<int>(MessageType::Warning)},
                    {"message", withoutLinks(question)},
                    {"actions", QJsonArray{QJsonObject{{"title", yes}}, QJsonObject{{"title", tr("Not Now")}}}}},
        [this, yes, folder](const QJsonValue& choice) {
            if (choice["title"] != yes)
                return;
            if (const QString error = setTrusted(folder, true); !error.isEmpty())
                showMessage(MessageType::Error, error);
            updateOptions();
        });
}

} // namespace tilescope::lsp
