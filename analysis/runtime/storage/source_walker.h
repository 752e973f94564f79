#pragma once

#include <QFileInfo>

#include <optional>

namespace tilescope {

/// Yields the source files under some folders one at a time, in the order of their names. It leaves out hidden
/// folders, linked ones, and installed packages.
class SourceWalker {
public:
    explicit SourceWalker(const QStringList& folders);

    bool isDone() const { return m_pending.isEmpty(); }
    /// Empty if the step has only listed a folder.
    std::optional<QFileInfo> step();

private:
    QFileInfoList m_pending; ///< The next is last.
};

} // namespace tilescope
