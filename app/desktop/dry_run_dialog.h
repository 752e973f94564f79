#pragma once

#include "analysis/runtime/jobs/dry_run.h"

#include <QDialog>

class QLineEdit;

namespace tilescope {

/// Says what a dry run does, and asks what to run.
class DryRunDialog : public QDialog {
    Q_OBJECT

public:
    DryRunDialog(const QString& document, QWidget* parent);

    DryRunRequest request() const;

private:
    QString m_document;
    QLineEdit* m_entry;
    QLineEdit* m_arguments;
};

} // namespace tilescope
