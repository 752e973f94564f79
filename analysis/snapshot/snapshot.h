#pragma once

#include "analysis/model/run_log.h"
#include "analysis/snapshot/static_analysis.h"

namespace tilescope {

/// Compiled facts, with their sites moved to where those statements stand in the present text.
class CompiledView {
public:
    CompiledView() = default;
    CompiledView(std::shared_ptr<const Compiled> compiled, const StatementMarks& present, bool isStale);

    /// The same facts, with one of their other files for the document. They are stale if its text has changed.
    CompiledView from(const QString& path, const SourceFile& present) const;

    explicit operator bool() const { return m_compiled != nullptr; }
    const Compiled* operator->() const { return m_compiled.get(); }
    const Compiled& operator*() const { return *m_compiled; }
    /// The facts are about an older text, other arguments or another target.
    bool isStale() const { return m_isStale; }

    /// The file that lines are counted in: the kernel's, unless it is seen `from` another.
    const QString& document() const { return m_document; }
    /// A frame whose statement has since been changed has line 0.
    const Site& site(int index) const;
    /// The document's line that is deepest in the site's chain, or 0.
    int lineOf(int site) const;
    /// Whether the site is on `line`, or inside a macro called from it.
    bool involves(int site, int line) const;
    /// Where the site ends, if that is in another file of the user's; else empty.
    Location endElsewhere(int site) const;
    /// Those that the definition `isMeantBy`, in their order.
    std::vector<const CompiledLaunch*> launchesOf(const KernelDefinition& definition) const;

private:
    void moveSites(std::vector<Site> sites, const LineMap& lines);

    QString m_document;
    std::shared_ptr<const Compiled> m_compiled;
    std::shared_ptr<const std::vector<Site>> m_sites;
    QHash<QString, std::vector<const CompiledLaunch*>> m_launches; ///< By their kernel.
    bool m_isStale = false;
};

enum class Progress {
    Static, ///< No compile is wanted, allowed or possible.
    Waiting,
    Running,
    Trying, ///< The compile has ended, and remedies for what it found are being compiled.
    Done,
    Cancelled,
};

/// What came of compiling a finding's remedies, which are named by their indices.
struct TrialResult {
    int working = -1;
    QSet<int> failed{};
    std::optional<qint64> sharedBytes{}; ///< With the one that works.
    std::optional<Resources> resources{};
};

/// By a finding's index in `findingsOf`.
using TrialResults = QHash<int, TrialResult>;

struct KernelState {
    const KernelPlan* plan = nullptr;
    Progress progress = Progress::Static;
    Stage wanted = Stage::None;
    CompiledView current{};
    CompiledView previous{}; ///< The furthest that an earlier compile got. It is always stale.
    TrialResults trials{};
    QString soughtIn{};    ///< While its calls are being sought in the project: where.
    QString whyNotFound{}; ///< Once that has ended with none.
    std::optional<Failure> searchObstacle{};

    /// The current facts if they have reached `stage`, else stale ones that have; else nothing.
    CompiledView reaching(Stage stage) const;
    bool isBusy() const
    {
        return progress == Progress::Waiting || progress == Progress::Running || progress == Progress::Trying
               || !soughtIn.isEmpty();
    }
};

/// Something that a dry run has to say of one statement.
struct RunNote {
    quint64 hash = 0; ///< The statement's.
    int line = 0;     ///< Where it stood.
    QString message;
};

struct CountedFile;
struct Snapshot;

/// A kernel of another file, as it looks from a file whose macros or helpers it uses.
struct Visitor {
    std::shared_ptr<const Snapshot> home;
    const KernelState* atHome = nullptr;
    KernelPlan plan{}; ///< Its facts and its slice are this file's, and nothing in it has a range of the other.
    KernelState state{};
};

/// All that is known of a document at one moment. It never changes, and may be kept.
struct Snapshot {
    QString path;
    Options options;
    std::shared_ptr<const StaticAnalysis> analysis;
    std::vector<KernelState> kernels;
    bool isDryRunning = false;
    QString lastDryRun{}; ///< How the latest one went, if there has been one since the document was opened.
    std::vector<RunNote> runNotes{};
    bool isUnread = false; ///< The document has just been opened, and this is of an empty text.
    std::shared_ptr<const Visitor> visitor{};
    std::shared_ptr<const InstalledApi> api{};    ///< Null until a compiler has been asked.
    std::vector<RunProblem> runProblems{};        ///< What the last run on the simulator found in this file.
    std::shared_ptr<const CountedFile> counted{}; ///< And what it counted there; null for nothing.

    const SourceFile& file() const { return analysis->file(); }
    const SourceText& text() const { return file().text(); }
    const KernelState* selected() const { return kernels.empty() ? nullptr : &kernels[analysis->selected()]; }
    /// The kernel whose definition holds `offset`, preferring the selected one; null if there is none.
    const KernelState* kernelAt(int offset) const;
    /// The visitor, if `offset` is in code that it uses and the selected kernel does not.
    const KernelState* visitorAt(int offset) const;
    /// The one whose code and launch are to be shown.
    const KernelState* shown() const
    {
        return visitor && (options.showsVisitor || kernels.empty()) ? &visitor->state : selected();
    }
    bool isVisitor(const KernelState* kernel) const { return visitor && kernel == &visitor->state; }
    /// Whether the file has a kernel, or a part of one such as a macro.
    bool hasDeviceCode() const { return !kernels.empty() || !analysis->helpers().empty() || visitor; }
    bool isSettled() const { return !isDryRunning && std::ranges::none_of(kernels, &KernelState::isBusy); }
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// Of a file that is not open.
Snapshot staticSnapshot(const QString& path, const QByteArray& utf8);

} // namespace tilescope
