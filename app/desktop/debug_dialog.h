#pragma once

#include "debugger/launch.h"

#include <QDialog>

namespace tilescope {

/// What the user has stored for debugging this file.
LaunchSettings storedLaunch(const QString& file);
/// The C++ functions to stop in.
QStringList storedFunctions(const QString& file);

/// Edits and stores those settings.
class DebugDialog : public QDialog {
    Q_OBJECT

public:
    DebugDialog(const QString& file, QWidget* parent);
};

} // namespace tilescope
