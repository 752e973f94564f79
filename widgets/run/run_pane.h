#pragma once

#include "analysis/ide/run_report.h"

#include <QFrame>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QProgressBar;

namespace tilescope {

class Caption;
class Run;
class TimelineView;

/// What a run prints and finds, and how far it has got.
class RunPane : public QFrame {
    Q_OBJECT

public:
    /// Each action gets a button, which opens its menu if it has one.
    explicit RunPane(const QList<QAction*>& controls, QWidget* parent = nullptr);

    /// Shows it from now on. Paths in its output may be relative to `folder`.
    void follow(Run& run, const QString& command, const QString& folder, bool isProfile);
    /// In place of a run.
    void present(const RunReport& report, const QString& title, const QString& folder);
    /// As the user has typed them.
    QString blocks() const;
    /// What the heat bar is to show, if anything.
    std::optional<Measure> measure() const;

signals:
    void placeChosen(const tilescope::Location& place);
    void measureChosen();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void print(const QString& text);
    void begin(const QString& title, const QString& folder, bool isProfile);
    void showReport(const RunReport& report, bool isProfile);
    void offerMeasures(const simulation::Counts& counts);
    void showProgress(const Run& run);
    void chooseLine();

    QLineEdit* m_blocks;
    QComboBox* m_measures;
    QProgressBar* m_progress;
    Caption* m_status;
    QPlainTextEdit* m_output;
    QComboBox* m_stamped;
    TimelineView* m_timeline;
    std::vector<gpu::Stamps> m_stamps; ///< For each of `m_stamped`.
    QString m_folder;
};

} // namespace tilescope
