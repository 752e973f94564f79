#include "analysis/dialects/common/tile_checks.h"

namespace tilescope {

bool TileStep::keepsValues() const
{
    static const QStringList keeping{"to", "cast", "astype", "multiple_of", "max_contiguous", "max_constancy"};
    return keeping.contains(name) && !call.find(-1, u"bitcast");
}

int TileChecks::siteOf(Range range)
{
    m_facts.places.push_back(range);
    return static_cast<int>(m_facts.places.size()) - 1;
}

void TileChecks::warn(Range range, const char* code, const QString& message,
                      const std::vector<Finding::Related>& related)
{
    const auto isSaid = [&](const Finding& each) { return each.code == code && m_facts.places[each.site] == range; };
    if (std::ranges::none_of(m_facts.findings, isSaid))
        m_facts.findings.push_back({siteOf(range), Severity::Warning, code, message, related});
}

} // namespace tilescope
