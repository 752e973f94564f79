#pragma once

#include "analysis/runtime/workspace/workspace.h"
#include "app/lsp/configuration.h"
#include "app/lsp/features.h"
#include "app/lsp/rpc.h"
#include "app/lsp/symbol_search.h"
#include "debugger/launch/run.h"

#include <list>

namespace tilescope::lsp {

/// The Language Server Protocol over a Workspace; docs/lsp.md describes it. server.cpp keeps the documents and
/// answers requests, server_updates.cpp speaks unasked, server_commands.cpp does what lenses offer, and server_runs.cpp
/// runs scripts.
class Server : public QObject {
    Q_OBJECT

public:
    Server(Compiler& compiler, QString windowProgram);

    bool wasShutDown() const { return m_phase == Phase::ShutDown; }

signals:
    void finished();

private:
    enum class Phase { New, Serving, ShutDown };

    /// Work that the client shows, and may cancel.
    struct Work {
        QString token{};
        QString text{}; ///< Empty until it has begun.
    };

    struct Document {
        QString uri;
        QString name; ///< In the workspace: its path, or the URI of what is no file.
        QString path; ///< Empty if it is no file.
        Positions text;
        QJsonValue version;
        std::optional<int> editedAt{}; ///< Set while the workspace has yet to see the latest text.
        SnapshotPtr outdated{};        ///< Freeing it takes time, so that waits until the hints have gone out.

        // What the client has been told.
        bool isDue = true;
        bool awaitsOwnEdit = true; ///< The next snapshot is that of the client's latest text.
        bool hasNewFacts = false;
        bool hasListingReader = false;
        std::optional<std::pair<QJsonValue, QJsonArray>> published{};
        std::shared_ptr<Work> progress = std::make_shared<Work>();
    };

    /// A listing that has been asked for, and may still be on its way.
    struct Wait {
        QJsonValue id;
        QString name;
        QString kernel;
        QString kind;
        std::function<void(const QJsonObject& listing)> deliver;
    };

    /// A request is answered for the text as it was when the request came.
    bool isReady();
    void handle(const QString& method, const QJsonObject& params, const QJsonValue& id);
    void registerWatchers();
    void handleRequest(const QString& method, const QJsonObject& params, const QJsonValue& id);
    QJsonObject initialize(const QJsonObject& params);
    void changeConfiguration(const QJsonObject& params);
    void configure(const QJsonValue& values);
    void changeFolders(const QJsonObject& params);
    void updateOptions();
    void open(const QJsonObject& params);
    void change(const QJsonObject& params);
    void save(const QJsonObject& params);
    void close(const QJsonObject& params);
    void flushEdits();
    Document& documentAt(const QJsonValue& uri);
    View viewOf(const Document& document) const;
    QJsonValue definition(const Document& document, const QJsonObject& params) const;
    void searchSymbols(const QJsonObject& params, const QJsonValue& id);

    // server_updates.cpp
    void noteChange(const QString& name);
    void sendUpdates();
    void publishDiagnostics(Document& document, const QJsonArray& found);
    /// An empty text ends it.
    void reportProgress(const std::shared_ptr<Work>& work, const QString& text);
    void cancelProgress(const QJsonObject& params);
    void askForTrust(const QString& folder);

    // server_commands.cpp
    static QJsonArray commandNames();
    void execute(const QJsonObject& params, const QJsonValue& id);
    void listKernels(const QJsonObject& params, const QJsonValue& id);
    const KernelState& kernelFor(const Document& document, const QJsonObject& params, bool mayVisit = false) const;
    void awaitListing(Document& document, const QJsonObject& params, const QJsonValue& id,
                      std::function<void(const QJsonObject&)> deliver);
    void serveListings();
    void show(const Document& document, const QString& suffix, const QString& text);
    void requireTrust(const Document& document);
    /// What debugs the test at that position.
    LaunchSettings testAt(const Document& document, const QJsonValue& position) const;
    void dryRun(const Document& document, const QJsonObject& argument);
    void openWindow(const Document& document, const KernelState& kernel) const;

    // server_runs.cpp
    void run(const Document& document, const QJsonObject& argument, bool runsTests, const QJsonValue& id);
    void runLater(const QJsonObject& argument, const QJsonValue& id);
    void followRun(const QString& title);

    Rpc m_rpc;
    Workspace m_workspace;
    QString m_windowProgram;
    Configuration m_configuration;
    SymbolSearch m_symbols;
    Phase m_phase = Phase::New;
    Unit m_unit = Unit::Utf16;
    QJsonObject m_client; ///< Its capabilities.
    QJsonObject m_textCapabilities;
    std::map<QString, Document> m_documents; ///< By name.
    std::vector<Wait> m_waits;
    std::list<Task> m_indexing;
    QSet<QString> m_askedFolders;
    QTimer m_updates;
    QTimer m_trustCheck;
    int m_lastProgress = 0;
    std::unique_ptr<Run> m_run;
    QJsonValue m_runRequest; ///< It is answered when the run ends.
    std::shared_ptr<Work> m_runProgress = std::make_shared<Work>();
};

} // namespace tilescope::lsp
