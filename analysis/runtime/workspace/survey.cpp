#include "analysis/runtime/workspace/survey.h"

#include "analysis/dialects/dialects.h"
#include "analysis/runtime/storage/text_file.h"

#include <QThread>

namespace tilescope {

Survey::Survey(Workspace& workspace) : m_workspace(workspace)
{
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &Survey::proceed);
    connect(&workspace, &Workspace::indexed, this, &Survey::plan);
    connect(&workspace, &Workspace::changed, this, [this](const QString& path) {
        if (m_isPaused || !path.startsWith(m_root + '/'))
            return;
        m_changed.insert(path);
        if (isOwn(path) && m_workspace.snapshot(path)->isSettled())
            m_pause.start(0);
        else if (!m_pause.isActive())
            m_pause.start(400);
    });
}

Survey::~Survey()
{
    closeOwn();
}

void Survey::run(const QString& root, Options options)
{
    options.isBackground = true;
    options.isInteractive = options.keepsAllListings = false;
    options.selectedKernel.clear();
    options.lastStage = options.lastStageOfOthers = std::min(options.lastStage, Stage::Resources);
    const bool isSame = root == m_root && options == m_options;
    if (isSame && !m_isPaused)
        return;
    m_isPaused = root.isEmpty();
    closeOwn();
    m_waiting.clear();
    m_index = nullptr;
    if (m_isPaused)
        return;
    if (!isSame)
        m_files.clear();
    m_root = root;
    m_options = options;
    plan();
    emit progressed();
}

bool Survey::isBusy() const
{
    return !m_isPaused && (!m_index || !m_waiting.isEmpty() || !m_underWay.isEmpty());
}

bool Survey::isOwn(const QString& path) const
{
    return m_workspace.snapshot(path) && m_workspace.options(path).isBackground;
}

void Survey::closeOwn()
{
    for (const QString& path : std::exchange(m_underWay, {})) {
        if (isOwn(path))
            m_workspace.close(path);
    }
}

void Survey::plan()
{
    const ProjectIndexPtr index = m_isPaused ? nullptr : m_workspace.indexOf(m_root, m_options.environmentHomes);
    if (!index || index == m_index || (m_index && m_workspace.hasUnsavedText()))
        return;
    m_index = index;
    m_isSecondRound = false;
    m_waiting.clear();
    QMap<QString, FileSummary> before = std::exchange(m_files, {});
    for (const QString& path : index->files()) {
        FileSummary summary;
        const ModulePtr module = index->modules().value(path);
        for (const Module::Kernel& kernel : module ? module->kernels : std::vector<Module::Kernel>()) {
            if (!kernel.isHelper)
                summary.kernels.push_back({kernel.name, kernel.line});
        }
        if (summary.kernels.empty() && !isCppPath(path))
            continue;
        m_files[path] = before.value(path, summary);
        m_waiting.append(path);
    }
    // What has no result yet comes first.
    std::ranges::stable_partition(m_waiting, [this](const QString& path) { return !m_files[path].isChecked; });
    m_pause.start(0);
}

void Survey::summarise(const QString& path)
{
    const SnapshotPtr snapshot = m_workspace.snapshot(path);
    if (snapshot && (snapshot->isUnread || !m_workspace.isAnalysed(path)))
        return;
    // A file that is only being looked at again keeps its figures meanwhile.
    if (snapshot && (m_files.contains(path) || !snapshot->kernels.empty())
        && (snapshot->isSettled() || !isOwn(path) || !m_files[path].isChecked))
        m_files[path] = summariseFile(*snapshot);
    if ((!snapshot || !isOwn(path) || snapshot->isSettled()) && m_underWay.remove(path) && isOwn(path))
        m_workspace.close(path);
}

void Survey::proceed()
{
    if (m_isPaused)
        return;
    for (const QString& path : std::exchange(m_changed, {}))
        summarise(path);
    // A run that was made for a later file may have met a kernel of an earlier one.
    if (m_index && !isBusy() && !std::exchange(m_isSecondRound, true)) {
        for (const auto& [path, summary] : m_files.asKeyValueRange()) {
            if (std::ranges::count(summary.kernels, FileSummary::Kernel::State::NotCompiled,
                                   &FileSummary::Kernel::state)
                > 0)
                m_waiting.append(path);
        }
    }
    if (!m_waiting.isEmpty() && m_underWay.size() < QThread::idealThreadCount()) {
        const QString path = m_waiting.takeFirst();
        if (m_workspace.snapshot(path) && !isOwn(path)) {
            Options options = m_workspace.options(path);
            options.lastStageOfOthers = std::max(options.lastStageOfOthers, m_options.lastStage);
            m_workspace.setOptions(path, options);
        } else {
            m_underWay.insert(path);
            m_workspace.open(path, readTextFile(path).utf8, m_options);
        }
        m_pause.start(0);
    }
    emit progressed();
}

} // namespace tilescope
