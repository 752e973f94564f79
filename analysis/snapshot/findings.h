#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// A finding, with the way from its sites to the present text. It is valid while its snapshot lives.
class PlacedFinding {
public:
    PlacedFinding(const Finding& finding, const SourceFile& file, const KernelState& kernel, bool isCompiled)
        : m_finding(&finding), m_file(&file), m_kernel(&kernel), m_isCompiled(isCompiled)
    {
    }

    const Finding* operator->() const { return m_finding; }
    /// The first line of the site's statement; 0 if that is not in this file.
    int lineOf(int site) const;
    /// Where the site ends, if that is in another file.
    Location endElsewhere(int site) const { return m_isCompiled ? m_kernel->current.endElsewhere(site) : Location(); }
    /// With the numbers of lines in place of their marks.
    QString message() const;
    std::optional<Proposal> proposal(const Remedy& remedy) const;

private:
    const Finding* m_finding;
    const SourceFile* m_file;
    const KernelState* m_kernel;
    bool m_isCompiled;
};

/// From the compiler's IR once that has been checked, and until then from the text. What foretold a failure that
/// has not come is left out.
std::vector<PlacedFinding> findingsOf(const SourceFile& file, const KernelState& kernel);

} // namespace tilescope
