#include "analysis/target/local_gpu.h"

#include <QStandardPaths>
#include <QTimer>

namespace tilescope {

LocalGpu::LocalGpu(QObject* parent) : QObject(parent)
{
    const QString program = QStandardPaths::findExecutable("nvidia-smi");
    const QString visible = qEnvironmentVariable("CUDA_VISIBLE_DEVICES", "0").section(',', 0, 0).trimmed();
    if (program.isEmpty() || visible.isEmpty() || visible.startsWith('-'))
        return;

    m_isSettled = false;
    connect(&m_process, &QProcess::finished, this, &LocalGpu::settle);
    connect(&m_process, &QProcess::errorOccurred, this, &LocalGpu::settle);
    QTimer::singleShot(std::chrono::seconds(10), this, &LocalGpu::settle);
    m_process.start(program, {"--query-gpu=compute_cap,name", "--format=csv,noheader",
                              "--id=" + (visible.startsWith("MIG") ? "0" : visible)});
}

LocalGpu::~LocalGpu()
{
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished();
}

void LocalGpu::settle()
{
    if (std::exchange(m_isSettled, true))
        return;
    const QString row = QString::fromUtf8(m_process.isOpen() ? m_process.readLine() : QByteArray()).trimmed();
    m_process.kill();
    if (const Architecture* architecture = parseTarget(row.section(',', 0, 0)).target.architecture())
        m_target = Target{"cuda", architecture->fullName(), {}, row.section(',', 1).trimmed()};
    emit settled();
}

} // namespace tilescope
