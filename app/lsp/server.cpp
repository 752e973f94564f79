#include "app/lsp/server.h"

#include "analysis/base/data_file.h"
#include "analysis/ide/project_kernels.h"
#include "analysis/ide/tests.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/storage/trust.h"

#include <QDir>
#include <QScopedValueRollback>
#include <QUrl>

namespace tilescope::lsp {
namespace {

using namespace std::chrono_literals;

/// Empty for what is no file.
QString pathOf(const QJsonValue& uri)
{
    const QUrl url(uri.toString());
    return url.isLocalFile() && url.path().startsWith('/') ? QDir::cleanPath(url.toLocalFile()) : QString();
}

QString nameOf(const QJsonValue& uri)
{
    if (uri.toString().isEmpty())
        throw RpcError{RpcError::InvalidParams, Server::tr("The document's uri is missing")};
    return pathOf(uri).isEmpty() ? uri.toString() : pathOf(uri);
}

QStringList pathsOf(const QJsonValue& folders)
{
    QStringList paths;
    for (const QJsonValue folder : folders.toArray())
        paths.append(pathOf(folder["uri"]));
    paths.removeAll(QString());
    return paths;
}

} // namespace

Server::Server(Compiler& compiler, QString windowProgram)
    : m_rpc(std::bind_front(&Server::handle, this), std::bind_front(&Server::isReady, this)),
      m_workspace(compiler),
      m_windowProgram(std::move(windowProgram))
{
    connect(&m_rpc, &Rpc::closed, this, &Server::finished);
    connect(&m_rpc, &Rpc::idle, this, &Server::flushEdits);
    connect(&m_workspace, &Workspace::changed, this, &Server::noteChange);
    connect(&m_workspace, &Workspace::changed, &m_rpc, &Rpc::proceed, Qt::QueuedConnection);
    connect(&m_workspace, &Workspace::dryRunFinished, this, [](const QString&, const DryRunOutcome& outcome) {
        showMessage(outcome.failure ? MessageType::Warning : MessageType::Info, outcome.summary());
    });
    // Long enough for the hints that follow an edit to be asked for and answered first.
    m_updates.setInterval(25ms);
    m_updates.setSingleShot(true);
    connect(&m_updates, &QTimer::timeout, this, &Server::sendUpdates);
    // `tilescope trust` may be run at any time, and its folder may not yet be there to watch.
    connect(&m_trustCheck, &QTimer::timeout, this, &Server::updateOptions);
    m_trustCheck.start(1s);
}

bool Server::isReady()
{
    flushEdits();
    return m_workspace.isAnalysed();
}

void Server::handle(const QString& method, const QJsonObject& params, const QJsonValue& id)
{
    static const QHash<QString, void (Server::*)(const QJsonObject&)> notifications{
        {"textDocument/didOpen", &Server::open},
        {"textDocument/didChange", &Server::change},
        {"textDocument/didSave", &Server::save},
        {"textDocument/didClose", &Server::close},
        {"workspace/didChangeConfiguration", &Server::changeConfiguration},
        {"workspace/didChangeWorkspaceFolders", &Server::changeFolders},
        {"window/workDoneProgress/cancel", &Server::cancelProgress}};
    if (method != "textDocument/didChange")
        flushEdits();
    if (method == "exit")
        emit finished();
    else if (!id.isUndefined())
        handleRequest(method, params, id);
    else if (const auto handler = notifications.value(method); handler && m_phase == Phase::Serving)
        (this->*handler)(params);
    else if (method == "workspace/didChangeWatchedFiles")
        m_workspace.checkDependencies();
    else if (method == "initialized")
        registerWatchers();
}

void Server::registerWatchers()
{
    // The workspace watches what compiles have read, but on a remote or shared disk only the editor may hear of
    // changes.
    if (!m_client.value("workspace")["didChangeWatchedFiles"]["dynamicRegistration"].toBool())
        return;
    const QJsonObject watcher{{"globPattern", "**/*.{py,h,hpp,cuh,json,toml,yaml,yml}"}};
    const QJsonObject registration{{"id", "files"},
                                   {"method", "workspace/didChangeWatchedFiles"},
                                   {"registerOptions", QJsonObject{{"watchers", QJsonArray{watcher}}}}};
    m_rpc.request("client/registerCapability", QJsonObject{{"registrations", QJsonArray{registration}}});
}

void Server::handleRequest(const QString& method, const QJsonObject& params, const QJsonValue& id)
{
    static const QHash<QString, QJsonValue (*)(const View&, const QJsonObject&)> features{
        {"textDocument/hover", hover},
        {"textDocument/completion", completion},
        {"textDocument/signatureHelp", signatureHelp},
        {"textDocument/documentSymbol", documentSymbols},
        {"textDocument/semanticTokens/full", semanticTokens},
        {"textDocument/semanticTokens/range", semanticTokens},
        {"textDocument/codeLens", codeLenses},
        {"textDocument/codeAction", codeActions}};
    if (m_phase == Phase::New && method == "initialize")
        return m_rpc.respond(id, initialize(params));
    if (m_phase == Phase::New)
        throw RpcError{RpcError::NotInitialized, tr("The first request must be initialize")};
    if (m_phase == Phase::ShutDown || method == "initialize")
        throw RpcError{RpcError::InvalidRequest, tr("It is too late for %1").arg(method)};

    const bool wantsHints = method == "textDocument/inlayHint";
    if (const auto feature = features.value(method); feature || wantsHints || method == "textDocument/definition") {
        // A request may cross the closing of its document.
        const auto found = m_documents.find(nameOf(params["textDocument"]["uri"]));
        const SnapshotPtr snapshot = found == m_documents.end() ? nullptr : m_workspace.snapshot(found->first);
        if (!snapshot || (!snapshot->hasDeviceCode() && (feature != codeLenses || !isFileOfGpuTests(*snapshot)))
            || (wantsHints && !m_configuration.showsHints) || (feature == codeLenses && !m_configuration.showsLenses))
            m_rpc.respond(id, QJsonValue::Null);
        else if (wantsHints)
            m_rpc.respondWithText(id, inlayHints(viewOf(found->second), params));
        else
            m_rpc.respond(id, feature ? feature(viewOf(found->second), params) : definition(found->second, params));
    } else if (method == "workspace/symbol") {
        searchSymbols(params, id);
    } else if (method == "workspace/executeCommand") {
        execute(params, id);
    } else if (method == "tilescope/listing") {
        Document& document = documentAt(params["textDocument"]["uri"]);
        document.hasListingReader = true;
        awaitListing(document, params, id, [this, id](const QJsonObject& listing) { m_rpc.respond(id, listing); });
    } else if (method == "tilescope/testLaunch") {
        const LaunchSettings test = testAt(documentAt(params["textDocument"]["uri"]), params["position"]);
        m_rpc.respond(id, QJsonObject{{"module", test.module},
                                      {"args", QJsonArray::fromStringList(test.arguments)},
                                      {"cwd", test.workingFolder}});
    } else if (method == "tilescope/kernels") {
        listKernels(params, id);
    } else if (method == "shutdown") {
        m_phase = Phase::ShutDown;
        for (const auto& [name, document] : std::exchange(m_documents, {}))
            m_workspace.close(name);
        serveListings();
        m_rpc.respond(id, QJsonValue::Null);
    } else {
        throw RpcError{RpcError::NoSuchMethod, tr("Tilescope has no request %1").arg(method)};
    }
}

QJsonObject Server::initialize(const QJsonObject& params)
{
    m_phase = Phase::Serving;
    m_client = params["capabilities"].toObject();
    m_textCapabilities = m_client.value("textDocument").toObject();
    m_configuration.folders = pathsOf(params["workspaceFolders"]);
    if (const QString root = pathOf(params["rootUri"]); m_configuration.folders.isEmpty() && !root.isEmpty())
        m_configuration.folders = {root};
    configure(params["initializationOptions"]);

    // In the order of Unit. The client lists its own by preference.
    const QStringList encodings{"utf-8", "utf-16", "utf-32"};
    QStringList offered = toStringList(m_client.value("general")["positionEncodings"]);
    offered.removeIf([&encodings](const QString& name) { return !encodings.contains(name); });
    m_unit = static_cast<Unit>(encodings.indexOf(offered.value(0, "utf-16")));

    constexpr int incremental = 2;
    const QJsonObject capabilities{
        {"positionEncoding", encodings[static_cast<int>(m_unit)]},
        {"textDocumentSync", QJsonObject{{"openClose", true}, {"change", incremental}, {"save", true}}},
        {"inlayHintProvider", true},
        {"hoverProvider", true},
        {"completionProvider", QJsonObject{{"triggerCharacters", QJsonArray{".", "\"", "'", "=", "<"}}}},
        {"signatureHelpProvider", QJsonObject{{"triggerCharacters", QJsonArray{"(", ","}}}},
        {"definitionProvider", true},
        {"documentSymbolProvider", QJsonObject{{"label", "Tilescope"}}},
        {"workspaceSymbolProvider", true},
        {"semanticTokensProvider", QJsonObject{{"legend", tokenLegend()}, {"full", true}, {"range", true}}},
        {"codeLensProvider", QJsonObject{{"resolveProvider", false}}},
        {"codeActionProvider",
         QJsonObject{{"codeActionKinds", QJsonArray{"quickfix", "refactor.rewrite", "source.fixAll.tilescope"}}}},
        {"executeCommandProvider", QJsonObject{{"commands", commandNames()}}},
        {"workspace",
         QJsonObject{{"workspaceFolders", QJsonObject{{"supported", true}, {"changeNotifications", true}}}}}};
    return {{"capabilities", capabilities},
            {"serverInfo", QJsonObject{{"name", "tilescope"}, {"version", TILESCOPE_VERSION}}}};
}

void Server::changeConfiguration(const QJsonObject& params)
{
    if (const QJsonValue settings = params["settings"]; !settings.toObject().isEmpty()) {
        configure(settings);
    } else if (m_client.value("workspace")["configuration"].toBool()) {
        m_rpc.request("workspace/configuration",
                      QJsonObject{{"items", QJsonArray{QJsonObject{{"section", "tilescope"}}}}},
                      [this](const QJsonValue& sections) {
                          // What a client finds under a section may come from the folder's own files.
                          QJsonObject values = sections[0].toObject();
                          values.remove("trusted");
                          values.remove("static");
                          configure(values);
                      });
    }
}

void Server::configure(const QJsonValue& values)
{
    for (const QString& problem :
         m_configuration.apply((values["tilescope"].isObject() ? values["tilescope"] : values).toObject()))
        showMessage(MessageType::Error, problem);
    updateOptions();
    for (const auto& [name, document] : m_documents)
        noteChange(name);
}

void Server::changeFolders(const QJsonObject& params)
{
    for (const QString& folder : pathsOf(params["event"]["removed"]))
        m_configuration.folders.removeAll(folder);
    m_configuration.folders += pathsOf(params["event"]["added"]);
    updateOptions();
}

void Server::updateOptions()
{
    for (const auto& [name, document] : m_documents) {
        const Options before = m_workspace.options(name);
        Options options = m_configuration.optionsFor(document.path);
        options.selectedKernel = before.selectedKernel;
        options.kernels = before.kernels;
        if (before.mayRun && !options.mayRun)
            m_workspace.cancel(name); // a dry run as well
        if (options != before)
            m_workspace.setOptions(name, options);
    }
}

Server::Document& Server::documentAt(const QJsonValue& uri)
{
    const auto found = m_documents.find(nameOf(uri));
    if (found == m_documents.end())
        throw RpcError{RpcError::InvalidParams, tr("%1 is not open").arg(uri.toString())};
    return found->second;
}

View Server::viewOf(const Document& document) const
{
    return {*m_workspace.snapshot(document.name), document.text, document.uri, m_textCapabilities};
}

void Server::open(const QJsonObject& params)
{
    const QJsonValue item = params["textDocument"];
    const QString name = nameOf(item["uri"]);
    if (!item["text"].isString())
        throw RpcError{RpcError::InvalidParams, tr("The document's text is missing")};
    if (m_documents.contains(name))
        close(params);
    const Document document{item["uri"].toString(), name, pathOf(item["uri"]),
                            Positions(item["text"].toString().toUtf8(), m_unit), item["version"]};
    m_documents.emplace(name, document);
    m_workspace.open(name, document.text.bytes(), m_configuration.optionsFor(document.path));
    if (QFileInfo(document.path).isFile())
        m_workspace.markSaved(name, readTextFile(name).utf8 == document.text.bytes());
    else
        m_workspace.markSaved(name, document.path.isEmpty());
}

void Server::change(const QJsonObject& params)
{
    Document& document = documentAt(params["textDocument"]["uri"]);
    Positions text = document.text;
    int offset = -1;
    for (const QJsonValue change : params["contentChanges"].toArray()) {
        offset = change["range"].isObject() ? text.offsetOf(change["range"]["start"]) : -1;
        text.change(change);
    }
    document.text = std::move(text);
    document.version = params["textDocument"]["version"];
    document.editedAt = offset;
}

void Server::flushEdits()
{
    for (auto& [name, document] : m_documents) {
        const std::optional<int> offset = std::exchange(document.editedAt, std::nullopt);
        if (!offset)
            continue;
        // The kernel that is being worked on is compiled first, and furthest.
        document.outdated = m_workspace.snapshot(name);
        const KernelState* kernel = document.outdated->kernelAt(*offset);
        m_workspace.edit(name, document.text.bytes(), kernel ? kernel->plan->definition.name : QString());
        document.awaitsOwnEdit = true;
        if (m_workspace.isAnalysed(name)) // the text is as it was
            noteChange(name);
    }
}

void Server::save(const QJsonObject& params)
{
    m_workspace.markSaved(documentAt(params["textDocument"]["uri"]).name);
    m_workspace.checkDependencies();
}

void Server::close(const QJsonObject& params)
{
    Document& document = documentAt(params["textDocument"]["uri"]);
    const QString name = document.name;
    document.version = QJsonValue::Undefined;
    publishDiagnostics(document, {});
    reportProgress(document.progress, {});
    m_documents.erase(name);
    m_workspace.close(name);
    serveListings();
}

QJsonValue Server::definition(const Document& document, const QJsonObject& params) const
{
    const auto read = [this](const QString& path) -> SourceFilePtr {
        if (const SnapshotPtr open = m_workspace.snapshot(path))
            return open->analysis->sharedFile();
        return QFileInfo(path).isFile() ? parseSource(path, readTextFile(path).utf8) : nullptr;
    };
    const auto found = definitionAt(viewOf(document).snapshot, document.text.offsetOf(params["position"]), read);
    if (!found)
        return QJsonValue::Null;
    if (const auto open = m_documents.find(found->path); open != m_documents.end())
        return QJsonObject{{"uri", open->second.uri}, {"range", open->second.text.toJson(found->range)}};
    return QJsonObject{{"uri", QUrl::fromLocalFile(found->path).toString(QUrl::FullyEncoded)},
                       {"range", Positions(found->file->text().bytes(), m_unit).toJson(found->range)}};
}

void Server::listKernels(const QJsonObject& params, const QJsonValue& id)
{
    const QString path = params.contains("uri") ? pathOf(params["uri"]) : m_configuration.folders.value(0);
    const QFileInfo wanted(path);
    if (!wanted.exists())
        throw RpcError{RpcError::InvalidParams, tr("Give the uri of a file or a folder")};
    const QString root = projectFolderOf(path);
    const ProjectPtr project = readProject(root, isInside(root, m_configuration.optionsFor(path).environmentHomes));
    const auto task = m_indexing.emplace(m_indexing.end());
    task->start(
        [project, path](const std::stop_token& stop) {
            const ProjectIndexPtr index = indexProject(project, {}, {}, stop).index;
            return index ? kernelsReport(*index, path, project->root) : QJsonObject();
        },
        [this, id, task](const QJsonObject& report) {
            m_rpc.respond(id, report);
            m_indexing.erase(task);
        });
}

void Server::searchSymbols(const QJsonObject& params, const QJsonValue& id)
{
    SymbolSearch::Query query{m_configuration.folders,
                              params["query"].toString(),
                              m_unit,
                              {},
                              [this, id] { return m_rpc.isOpen(id); },
                              [this, id](const QJsonArray& symbols) { m_rpc.respond(id, symbols); }};
    for (const auto& [name, document] : m_documents) {
        const Snapshot& snapshot = viewOf(document).snapshot;
        query.open.insert(name, snapshot.hasDeviceCode() ? flatSymbols(outline(snapshot), document.text, document.uri)
                                                         : QJsonArray());
    }
    m_symbols.start(std::move(query));
}

} // namespace tilescope::lsp
