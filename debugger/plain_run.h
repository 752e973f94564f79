#pragma once

#include "debugger/launch.h"
#include "debugger/terminal.h"

#include <QProcess>
#include <QTemporaryDir>

namespace tilescope {

/// A program that is started as for debugging, but with no debugger and no debug build. It ends with this object.
class PlainRun : public QObject {
    Q_OBJECT

public:
    ~PlainRun() override;

    /// Returns why, if it cannot start.
    QString start(const LaunchSettings& settings);
    void terminate();

signals:
    void printed(const QString& text);
    /// -1 if it did not get to exit.
    void ended(int status);

private:
    QTemporaryDir m_reports;
    QProcess m_process;
    PlainText m_text;
};

} // namespace tilescope
