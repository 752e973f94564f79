#pragma once

#include "analysis/runtime/hosts/host.h"
#include "debugger/launch/launch.h"
#include "debugger/launch/terminal.h"

#include <QTemporaryDir>

namespace tilescope {

/// A program that is started as for debugging, but with no debugger and no debug build. It ends with this object.
class PlainRun : public QObject {
    Q_OBJECT

public:
    /// Returns why, if it cannot start.
    QString start(const LaunchSettings& settings);
    void terminate();

signals:
    void printed(const QString& text);
    /// -1 if it did not get to exit.
    void ended(int status);

private:
    QTemporaryDir m_reports;
    std::unique_ptr<Process> m_process;
    PlainText m_text;
};

} // namespace tilescope
