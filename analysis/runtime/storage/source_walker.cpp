#include "analysis/runtime/storage/source_walker.h"

#include "analysis/syntax/source_file.h"

#include <QDir>

namespace tilescope {

SourceWalker::SourceWalker(const QStringList& folders, std::function<bool(const QString&)> enters,
                           const QStringList& morePatterns)
    : m_enters(std::move(enters)), m_patterns(cppPatterns() + morePatterns + QStringList{"*.py"})
{
    for (const QString& folder : folders)
        m_pending.prepend(QFileInfo(folder));
}

std::optional<QFileInfo> SourceWalker::step()
{
    const QFileInfo next = m_pending.takeLast();
    if (!next.isDir())
        return next.isFile() ? std::optional(next) : std::nullopt;
    if (m_enters && !m_enters(next.filePath()))
        return std::nullopt;
    const QFileInfoList entries =
        QDir(next.filePath())
            .entryInfoList(m_patterns, QDir::Files | QDir::AllDirs | QDir::NoDotAndDotDot, QDir::Name | QDir::DirsLast);
    std::copy_if(entries.rbegin(), entries.rend(), std::back_inserter(m_pending), [](const QFileInfo& entry) {
        return !entry.isDir()
               || (!entry.isSymLink() && entry.fileName() != "site-packages" && entry.fileName() != "node_modules"
                   && !QFile::exists(entry.filePath() + "/pyvenv.cfg"));
    });
    return std::nullopt;
}

} // namespace tilescope
