#pragma once

#include "analysis/runtime/hosts/host.h"
#include "analysis/target/target.h"

#include <QTimer>

#include <optional>

namespace tilescope {

/// Asks nvidia-smi and then rocminfo, in the background, which GPU a program would get on a host.
class LocalGpu : public QObject {
    Q_OBJECT

public:
    explicit LocalGpu(Host& host = Host::local());

    bool isSettled() const { return m_isSettled; }
    const std::optional<Target>& target() const { return m_target; }

signals:
    void settled();

private:
    void askNext();

    Host& m_host;
    std::unique_ptr<Process> m_process;
    QTimer m_patience;
    QStringList m_programs;
    std::optional<Target> m_target;
    bool m_isSettled = false;
};

} // namespace tilescope
