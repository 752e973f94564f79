#pragma once

#include "analysis/snapshot/options.h"
#include "app/desktop/storing_dialog.h"
#include "debugger/launch/launch.h"

namespace tilescope {

/// What the user has stored for debugging this file.
LaunchSettings storedLaunch(const QString& file);
/// The C++ functions to stop in.
QStringList storedFunctions(const QString& file);
/// By what the user has chosen for the file, or else by what this machine has.
bool isDebuggedOnSimulator(const QString& file, const LaunchSettings& launch);

/// Edits and stores those settings.
class DebugDialog : public StoringDialog {
    Q_OBJECT

public:
    DebugDialog(const QString& file, const Options& options, QWidget* parent);
};

} // namespace tilescope
