#include "analysis/snapshot/snapshot.h"

namespace tilescope {

CompiledView::CompiledView(std::shared_ptr<const Compiled> compiled, const StatementMarks& present, bool isStale)
    : m_compiled(std::move(compiled)), m_isStale(isStale)
{
    if (!m_compiled)
        return;
    const LineMap lines(m_compiled->marks, present);
    std::vector<Site> sites = m_compiled->sites;
    for (Site& site : sites) {
        for (Location& frame : site)
            frame.line = frame.file == m_compiled->path ? lines.map(frame.line) : frame.line;
    }
    m_sites = std::make_shared<const std::vector<Site>>(std::move(sites));
}

const Site& CompiledView::site(int index) const
{
    static const Site nowhere;
    return m_sites && index >= 0 && index < std::ssize(*m_sites) ? (*m_sites)[index] : nowhere;
}

int CompiledView::lineOf(int site) const
{
    int line = 0;
    for (const Location& frame : this->site(site))
        line = frame.file == m_compiled->path ? frame.line : line;
    return line;
}

bool CompiledView::involves(int site, int line) const
{
    return line > 0 && m_compiled && std::ranges::count(this->site(site), Location{m_compiled->path, line}) > 0;
}

CompiledView KernelState::reaching(Stage stage) const
{
    if (current && current->stage >= stage)
        return current;
    return previous && previous->stage >= stage ? previous : CompiledView();
}

const KernelState* Snapshot::kernelAt(int offset) const
{
    const auto holds = [offset](const KernelState& kernel) { return kernel.plan->definition.range.touches(offset); };
    if (selected() && holds(*selected()))
        return selected();
    const auto found = std::ranges::find_if(kernels, holds);
    return found == kernels.end() ? nullptr : &*found;
}

Snapshot staticSnapshot(const QString& path, const QByteArray& utf8)
{
    Snapshot snapshot{
        path, {}, std::make_shared<const StaticAnalysis>(parseSource(path, utf8), Options(), Surroundings()), {}};
    for (const KernelPlan& plan : snapshot.analysis->kernels())
        snapshot.kernels.push_back({&plan});
    return snapshot;
}

} // namespace tilescope
