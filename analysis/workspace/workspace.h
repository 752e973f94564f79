#pragma once

#include "analysis/compile/compiler.h"
#include "analysis/target/local_gpu.h"
#include "analysis/workspace/snapshot.h"

#include <QTimer>

namespace tilescope {

/// The open documents, and the one scheduler of their compiles. Static analysis is done by the time
/// a change returns; compiled facts follow through `changed`.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(Compiler& compiler, QObject* parent = nullptr);
    ~Workspace() override;

    /// `path` is absolute, and the document's name in all other calls.
    void open(const QString& path, const QByteArray& utf8, const Options& options);
    /// Compiles once typing has paused.
    void edit(const QString& path, const QByteArray& utf8);
    void setOptions(const QString& path, const Options& options);
    void close(const QString& path);

    /// Compiles again even if nothing has changed: after a failure, a cancel, or installing a tool.
    void recompile(const QString& path);
    void cancel(const QString& path);

    /// Null if the document is not open.
    SnapshotPtr snapshot(const QString& path) const;
    bool isSettled() const;
    /// The blocking entry, for callers with no event loop of their own.
    void waitUntilSettled();

signals:
    void changed(const QString& path);

private:
    /// The compiles of one kernel, which outlive revisions.
    struct Build {
        CompileRequest request;
        QByteArray identity; ///< Empty if there is nothing to compile.
        Stage wanted = Stage::None;
        Stage asked = Stage::None;
        Progress progress = Progress::Static;
        qint64 ticket = 0;
        std::shared_ptr<const Compiled> current;
        std::shared_ptr<const Compiled> previous;
    };

    struct Document {
        Options options;
        std::shared_ptr<const StaticAnalysis> analysis;
        std::map<QString, Build> builds;
        SnapshotPtr snapshot;
    };

    void analyse(const QString& path, std::shared_ptr<const PythonFile> file, std::chrono::milliseconds delay);
    void plan(const QString& path, const KernelPlan& kernel, Stage wanted, Build& build);
    void outdate(Build& build);
    void startWaiting();
    void start(const QString& path, const QString& kernel, bool isSelected);
    void receive(const QString& path, const QString& kernel, std::shared_ptr<const Compiled> compiled, bool isFinal);
    void publish(const QString& path);

    Compiler& m_compiler;
    LocalGpu m_gpu;
    QTimer m_pause;
    std::map<QString, Document> m_documents;
};

} // namespace tilescope
