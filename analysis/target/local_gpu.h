#pragma once

#include "analysis/target/target.h"

#include <QProcess>

#include <optional>

namespace tilescope {

/// Asks nvidia-smi, in the background, which GPU a program would get here. It needs no CUDA context.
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
    void settle();

    QProcess m_process;
    std::optional<Target> m_target;
    bool m_isSettled = true;
};

} // namespace tilescope
