#pragma once

#include <QDialog>

namespace tilescope {

/// Edits the interpreter, the limits and the trusted folders. They are stored when it is accepted.
class SettingsDialog : public QDialog {
    Q_OBJECT

public:
    explicit SettingsDialog(QWidget* parent);
};

} // namespace tilescope
