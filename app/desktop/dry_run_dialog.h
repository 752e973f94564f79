#pragma once

#include "analysis/project/index.h"
#include "analysis/runtime/jobs/dry_run.h"

#include <QDialog>

class QLineEdit;
class QListWidget;

namespace tilescope {

/// Says what a dry run does, and asks what to run.
class DryRunDialog : public QDialog {
    Q_OBJECT

public:
    DryRunDialog(const QString& document, const QString& root, QWidget* parent);

    /// Lists the tests and scripts that reach the document's kernels.
    void suggest(const ProjectIndex& index);
    DryRunRequest request() const;

private:
    /// Empty if it can be run.
    QString obstacle() const;

    QString m_document;
    QString m_root;
    QLineEdit* m_entry;
    QListWidget* m_suggestions;
    QLineEdit* m_arguments;
};

} // namespace tilescope
