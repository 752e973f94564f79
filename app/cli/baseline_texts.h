#pragma once

#include "app/cli/command_line.h"

namespace tilescope {

struct BaselineTexts {
    QMap<QString, QString> texts{}; ///< By the paths that they stand for.
    QString error{};
};

/// `baseline` is a file that stands for the script, or else a revision of the git repository that `folder` is in.
BaselineTexts readBaseline(const QString& baseline, const QString& script, const QString& folder);

} // namespace tilescope
