#include "analysis/base/data_file.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/lenses.h"
#include "analysis/ide/tests.h"
#include "analysis/runtime/storage/storage.h"
#include "app/lsp/server.h"
#include "debugger/launch/run_settings.h"

#include <QCryptographicHash>
#include <QDir>
#include <QUrl>

namespace tilescope::lsp {
namespace {

QString debugWords(const LaunchSettings& test)
{
    QStringList words{"--cwd", shellQuoted(test.workingFolder), "-m", test.module};
    std::ranges::transform(test.arguments, std::back_inserter(words), shellQuoted);
    return words.join(' ');
}

} // namespace

QJsonArray Server::commandNames()
{
    QJsonArray names;
    for (const char* name : {"showResources", "trust", "recompile", "openListing", "dryRun", "run", "runTests",
                             "stopRun", "debug", "debugTest", "openWindow", "showDetail"})
        names.append("tilescope." + QString(name));
    return names;
}

void Server::execute(const QJsonObject& params, const QJsonValue& id)
{
    if (!commandNames().contains(params["command"]))
        throw RpcError{RpcError::InvalidParams, tr("Tilescope has no command %1").arg(params["command"].toString())};
    const QString command = params["command"].toString().section('.', 1);
    const QJsonObject argument = params["arguments"][0].toObject();
    if (command == "stopRun") {
        if (m_run)
            m_run->stop();
        return m_rpc.respond(id, QJsonValue::Null);
    }
    Document& document = documentAt(argument["uri"]);
    if (command == "run" || command == "runTests")
        return run(document, argument, command == "runTests", id);
    if (command == "openListing") {
        return awaitListing(document, argument, id, [this, id, name = document.name](const QJsonObject& listing) {
            const QString kind = listing["kind"].toString();
            const QString language = listing["language"].toString();
            const QString ending = language == "cuda" ? ".cu" : language == "python" ? ".txt" : QString();
            show(m_documents.at(name), listing["kernel"].toString() + '.' + kind + ending, listing["text"].toString());
            m_rpc.respond(id, QJsonValue::Null);
        });
    }
    if (command == "showResources")
        showMessage(MessageType::Info, describeKernel(viewOf(document).snapshot, kernelFor(document, argument)));
    else if (command == "showDetail")
        show(document, "message.txt", argument["text"].toString());
    else if (command == "trust")
        requireTrust(document);
    else if (command == "recompile")
        m_workspace.recompile(document.name);
    else if (command == "dryRun")
        dryRun(document, argument);
    else if (command == "openWindow")
        openWindow(document, kernelFor(document, argument));
    else // the client has no way of its own to start the adapter
        showMessage(MessageType::Info,
                    tr("Start the debug adapter `tilescope dap` from your editor, or run: tilescope debug %1")
                        .arg(command == "debug" ? shellQuoted(document.name)
                                                : debugWords(testAt(document, argument["position"]))));
    m_rpc.respond(id, QJsonValue::Null);
}

LaunchSettings Server::testAt(const Document& document, const QJsonValue& position) const
{
    const Snapshot& snapshot = viewOf(document).snapshot;
    const auto test = testOn(snapshot.file(), snapshot.text().lineAt(document.text.offsetOf(position)));
    if (!test || document.path.isEmpty())
        throw RpcError{RpcError::Failed, tr("Put the cursor in a test of a saved file first")};
    return runningTest({}, document.path, test->name);
}

const KernelState& Server::kernelFor(const Document& document, const QJsonObject& params, bool mayVisit) const
{
    const Snapshot& snapshot = viewOf(document).snapshot;
    const KernelState* visitor = mayVisit && snapshot.visitor ? &snapshot.visitor->state : nullptr;
    if (const QString name = params["kernel"].toString(); !name.isEmpty()) {
        for (const KernelState& kernel : snapshot.kernels) {
            if (kernel.plan->definition.name == name)
                return kernel;
        }
        if (visitor && visitor->plan->definition.name == name)
            return *visitor;
        throw RpcError{RpcError::Failed, tr("No kernel is named %1").arg(name)};
    }
    const int offset = params["position"].isObject() ? document.text.offsetOf(params["position"]) : -1;
    if (visitor && (snapshot.kernels.empty() || snapshot.visitorAt(offset)))
        return *visitor;
    if (snapshot.kernels.empty())
        throw RpcError{RpcError::Failed, whyMissing(snapshot, nullptr, Stage::None)};
    const KernelState* around = snapshot.kernelAt(offset);
    return around ? *around : *snapshot.selected();
}

void Server::awaitListing(Document& document, const QJsonObject& params, const QJsonValue& id,
                          std::function<void(const QJsonObject&)> deliver)
{
    const KernelState& kernel = kernelFor(document, params, true);
    const Snapshot& snapshot = viewOf(document).snapshot;
    const QString home = snapshot.isVisitor(&kernel) ? snapshot.visitor->home->path : document.name;
    const QString wanted = params["kind"].toString().isEmpty() ? "source" : params["kind"].toString();
    m_waits.push_back({id, document.name, kernel.plan->definition.name, wanted, std::move(deliver)});
    const auto kind = findListingKind(*kernel.plan->definition.dialect, kernel.plan->target.target, wanted);
    Options options = m_workspace.options(home);
    if (Stage& stage = options.kernels[m_waits.back().kernel].lastStage; kind && kind->stage > stage) {
        stage = kind->stage;
        m_workspace.setOptions(home, options);
    }
    serveListings();
}

void Server::serveListings()
{
    for (Wait& wait : std::exchange(m_waits, {})) {
        try {
            if (!m_rpc.isOpen(wait.id))
                continue;
            if (!m_documents.contains(wait.name))
                throw RpcError{RpcError::Failed, tr("The document has been closed")};
            const Document& document = m_documents.at(wait.name);
            if (!m_workspace.isAnalysed()) {
                m_waits.push_back(std::move(wait));
                continue;
            }
            const Snapshot& snapshot = viewOf(document).snapshot;
            const KernelState& kernel = kernelFor(document, {{"kernel", wait.kernel}}, true);
            const auto kind = findListingKind(*kernel.plan->definition.dialect, kernel.plan->target.target, wait.kind);
            if (!kind)
                throw RpcError{RpcError::Failed, describeListingKinds(*kernel.plan, wait.kind)};
            if (kernel.current && kernel.current->listing(kind->id))
                wait.deliver(listingOf(snapshot, kernel, *kind));
            else if (kernel.isBusy() || snapshot.isDryRunning)
                m_waits.push_back(std::move(wait));
            else
                throw RpcError{
                    RpcError::Failed,
                    tr("No %1 for %2. %3").arg(kind->title, wait.kernel, whyMissing(snapshot, &kernel, kind->stage))};
        } catch (const RpcError& error) {
            m_rpc.fail(wait.id, error);
        }
    }
}

void Server::show(const Document& document, const QString& suffix, const QString& text)
{
    const QString folder = cacheFolder() + "/shown/"
                           + QCryptographicHash::hash(document.name.toUtf8(), QCryptographicHash::Md5).toHex().left(8);
    const QString path = folder + '/' + suffix;
    if (const QString error = storeFile(path, text.toUtf8() + '\n', Saving::Cached); !error.isEmpty())
        throw RpcError{RpcError::Failed, error};
    if (m_client.value("window")["showDocument"]["support"].toBool())
        m_rpc.request(
            "window/showDocument",
            QJsonObject{{"uri", QUrl::fromLocalFile(path).toString(QUrl::FullyEncoded)}, {"takeFocus", true}});
    else
        showMessage(MessageType::Info, tr("It is in %1").arg(path));
}

void Server::requireTrust(const Document& document)
{
    if (m_configuration.mayRun(document.path))
        return;
    const QString folder = m_configuration.folderToTrust(document.path);
    if (document.path.isEmpty())
        showMessage(MessageType::Warning, tr("Save the document first: only files are compiled"));
    else if (folder.isEmpty())
        showMessage(MessageType::Warning,
                    tr("The editor has told Tilescope to run nothing. Trust the workspace there"));
    else if (m_client.value("window")["showMessage"].isObject())
        askForTrust(folder);
    else
        showMessage(MessageType::Warning, tr("To trust the folder, run: tilescope trust %1").arg(shellQuoted(folder)));
}

void Server::dryRun(const Document& document, const QJsonObject& argument)
{
    if (!m_configuration.mayRun(document.path))
        return requireTrust(document);
    const QString test = argument["test"].toString();
    const DryRunRequest request = DryRunRequest::parse(
        test.isEmpty() ? test : QDir::cleanPath(QDir(projectFolderOf(document.path)).filePath(test)),
        toStringList(argument["args"]));
    if (!test.isEmpty() && !m_configuration.mayRun(request.script))
        throw RpcError{RpcError::Failed, tr("%1 is not in a trusted folder").arg(request.script)};
    m_workspace.dryRun(document.name, request);
}

void Server::openWindow(const Document& document, const KernelState& kernel) const
{
    if (document.path.isEmpty())
        throw RpcError{RpcError::Failed, tr("Save the document first: the window opens only files")};
    const Options& options = viewOf(document).snapshot.options;
    QStringList arguments{document.path, "--kernel", kernel.plan->definition.name};
    if (options.target)
        arguments += {"--target", options.target->spelling()};
    if (options.host)
        arguments += {"--on", options.host->name};
    if (options.mayRun)
        arguments += options.python.isEmpty() || options.host ? QStringList{"--trusted"}
                                                              : QStringList{"--trusted", "--python", options.python};

    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty))
        throw RpcError{RpcError::Failed, tr("There is no display where the server runs, so it cannot open the window")};
    if (!Host::startDetached(m_windowProgram, arguments))
        throw RpcError{RpcError::Failed, tr("Cannot start the window, %1").arg(m_windowProgram)};
}

} // namespace tilescope::lsp
