#pragma once

#include <QFileInfo>

#include <functional>
#include <optional>

namespace tilescope {

/// Yields the source files under some folders one at a time, in the order of their names. It leaves out hidden
/// folders, linked ones, and installed packages.
class SourceWalker {
public:
    /// A folder for which `enters` says no is left out too. Files that match `morePatterns` are taken as well.
    explicit SourceWalker(const QStringList& folders, std::function<bool(const QString&)> enters = {},
                          const QStringList& morePatterns = {});

    bool isDone() const { return m_pending.isEmpty(); }
    /// Empty if the step has only listed a folder.
    std::optional<QFileInfo> step();

private:
    std::function<bool(const QString&)> m_enters;
    QStringList m_patterns;
    QFileInfoList m_pending; ///< The next is last.
};

} // namespace tilescope
