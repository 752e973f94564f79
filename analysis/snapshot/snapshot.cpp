#include "analysis/snapshot/snapshot.h"

namespace tilescope {

CompiledView::CompiledView(std::shared_ptr<const Compiled> compiled, const StatementMarks& present, bool isStale)
    : m_compiled(std::move(compiled)), m_isStale(isStale)
{
    if (!m_compiled)
        return;
    m_document = m_compiled->path;
    moveSites(m_compiled->sites, LineMap(m_compiled->marks, present));
    for (const CompiledLaunch& launch : m_compiled->launches)
        m_launches[launch.kernel].push_back(&launch);
}

std::vector<const CompiledLaunch*> CompiledView::launchesOf(const KernelDefinition& definition) const
{
    std::vector<const CompiledLaunch*> launches;
    std::ranges::set_union(m_launches.value({}), m_launches.value(definition.functionName()),
                           std::back_inserter(launches));
    return launches;
}

CompiledView CompiledView::from(const QString& path, const SourceFile& present) const
{
    CompiledView view = *this;
    view.m_document = path;
    if (m_compiled && m_compiled->otherFiles.value(path, present.text().bytes()) != present.text().bytes()) {
        view.m_isStale = true;
        view.moveSites(*m_sites, LineMap(marksOf(*parseSource(path, m_compiled->otherFiles[path])), marksOf(present)));
    }
    return view;
}

void CompiledView::moveSites(std::vector<Site> sites, const LineMap& lines)
{
    for (Site& site : sites) {
        for (Location& frame : site)
            frame.line = frame.file == m_document ? lines.map(frame.line) : frame.line;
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
        line = frame.file == m_document ? frame.line : line;
    return line;
}

bool CompiledView::involves(int site, int line) const
{
    return line > 0 && std::ranges::count(this->site(site), Location{m_document, line}) > 0;
}

Location CompiledView::endElsewhere(int site) const
{
    Location end;
    for (const Location& frame : this->site(site)) {
        if (frame.file == m_compiled->path)
            end = {};
        else if (m_compiled->otherFiles.contains(frame.file))
            end = frame;
    }
    return end;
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

const KernelState* Snapshot::visitorAt(int offset) const
{
    const auto uses = [offset](const KernelPlan& plan) {
        return std::ranges::any_of(plan.slice.statements,
                                   [offset](const TopLevel* statement) { return statement->range.touches(offset); });
    };
    return visitor && uses(visitor->plan) && !(selected() && uses(*selected()->plan)) ? &visitor->state : nullptr;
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
