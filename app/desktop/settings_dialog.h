#pragma once

#include "app/desktop/storing_dialog.h"

class QListWidget;

namespace tilescope {

/// Edits the interpreter, the limits and the trusted folders. They are stored when it is accepted.
class SettingsDialog : public StoringDialog {
    Q_OBJECT

public:
    explicit SettingsDialog(QWidget* parent);

private:
    QString store() override;

    QListWidget* m_folders;
};

} // namespace tilescope
