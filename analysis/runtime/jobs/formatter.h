#pragma once

#include "analysis/model/diagnostic.h"
#include "analysis/runtime/hosts/host.h"

#include <QCoreApplication>

namespace tilescope {

/// Formats Python with the environment's ruff, which reads the project's own settings.
class Formatter {
    Q_DECLARE_TR_FUNCTIONS(Formatter)

public:
    /// The edits are in the order of the text, and touch only the lines that change.
    using Listener = std::function<void(const std::vector<TextEdit>& edits, const QString& error)>;

    /// Drops what was under way.
    void format(const QString& python, const QString& path, const QByteArray& utf8, const Listener& done);

private:
    std::unique_ptr<Process> m_process;
};

} // namespace tilescope
