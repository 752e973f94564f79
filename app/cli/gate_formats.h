#pragma once

#include "app/cli/text_report.h"

namespace tilescope {

/// As a workflow command, which GitHub shows on that line of a pull request.
QString githubAnnotation(const Reported& reported);
/// SARIF 2.1.0. `isComplete` is false if something could not be checked for want of set-up.
QJsonObject sarifLog(const std::vector<Reported>& all, bool isComplete);

} // namespace tilescope
