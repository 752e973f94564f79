#pragma once

#include "analysis/snapshot/snapshot.h"

#include <QFrame>

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QScrollArea;

namespace tilescope {

/// A field for each parameter of the selected kernel, with where its value comes from.
class ArgumentsPane : public QFrame {
    Q_OBJECT

public:
    explicit ArgumentsPane(QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);

signals:
    /// Empty code hands the argument back to the file.
    void argumentTyped(const QString& name, const QString& code);
    void invocationChosen(int index);

private:
    struct Row {
        QString name;
        QLineEdit* value;
        QLabel* origin;
    };

    static QString shortOrigin(Origin origin);
    void rebuild(const QStringList& names);
    void showInvocations(const Snapshot& snapshot, const KernelPlan& plan);
    void commit(const QString& name, QLineEdit* field);

    QComboBox* m_invocations;
    QLabel* m_empty;
    QScrollArea* m_scroller;
    std::vector<Row> m_rows;
};

} // namespace tilescope
