#pragma once

#include "analysis/snapshot/snapshot.h"

#include <QFrame>

class QCheckBox;
class QLabel;
class QListWidget;
class QScrollArea;

namespace tilescope {

class ArgumentField;
class Notice;

/// The calls of the selected kernel that were found, and a field for each of its parameters.
class ArgumentsPane : public QFrame {
    Q_OBJECT

public:
    explicit ArgumentsPane(QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);

signals:
    /// By name. Empty code hands an argument back to the file.
    void argumentsTyped(const QString& path, const QString& kernel, const QMap<QString, QString>& codes);
    /// Several values, for a sweep.
    void rangeTyped(const QString& name, const QString& values);
    void invocationChosen(int index);

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    static QString shortOrigin(Origin origin);
    void rebuild(const QStringList& names);
    void showInvocations(const KernelPlan& plan);
    void showValues(const KernelPlan& plan);
    void offerValues(const KernelPlan& plan);

    SnapshotPtr m_snapshot;
    std::pair<QString, QString> m_kernel; ///< Its file and its name.
    QStringList m_names;
    QList<ArgumentField*> m_fields;
    QLabel* m_callsTitle;
    QListWidget* m_calls;
    QCheckBox* m_showsCode;
    Notice* m_offer;
    QLabel* m_empty;
    QScrollArea* m_scroller;
};

} // namespace tilescope
