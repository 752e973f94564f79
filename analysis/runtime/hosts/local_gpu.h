#pragma once

#include "analysis/target/target.h"

#include <QProcess>
#include <QTimer>

#include <optional>

namespace tilescope {

/// Asks nvidia-smi and then rocminfo, in the background, which GPU a program would get here.
class LocalGpu : public QObject {
    Q_OBJECT

public:
    explicit LocalGpu(QObject* parent = nullptr);
    ~LocalGpu() override;

    bool isSettled() const { return m_isSettled; }
    const std::optional<Target>& target() const { return m_target; }

signals:
    void settled();

private:
    void askNext();
    void readAnswer();

    QProcess m_process;
    QTimer m_patience;
    QStringList m_programs;
    std::optional<Target> m_target;
    bool m_isSettled = false;
};

} // namespace tilescope
