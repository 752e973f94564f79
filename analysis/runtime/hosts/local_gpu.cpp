#include "analysis/runtime/hosts/local_gpu.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

struct Device {
    Target target;
    QString uuid;
    double speed = 0;
};

std::optional<Target> targetOf(const QString& architectureName, const QString& name)
{
    const Architecture* architecture = parseTarget(architectureName).target.architecture();
    if (!architecture)
        return std::nullopt;
    const Gpu* gpu = findGpu(name);
    return Target{architecture->isNvidia() ? "cuda" : "hip", architecture->fullName(), {}, gpu ? gpu->name : name};
}

/// The first that a list such as CUDA_VISIBLE_DEVICES leaves, by position or by the start of its UUID.
std::optional<Target> firstVisible(const std::vector<Device>& devices, const QString& list)
{
    const QString first = list.section(',', 0, 0).trimmed();
    bool isIndex = false;
    const int index = first.toInt(&isIndex);
    for (int i = 0; !first.isEmpty() && i < std::ssize(devices); ++i) {
        Target target = devices[i].target;
        if (first.startsWith("MIG"))
            target.gpu += " MIG"; // a slice, with fewer SMs than the model has
        if (first.startsWith("MIG") || (isIndex ? i == index : devices[i].uuid.startsWith(first)))
            return target.kind.isEmpty() ? std::nullopt : std::optional(target);
    }
    return std::nullopt;
}

std::optional<Target> chooseNvidia(const Host& host, const QString& answer)
{
    std::vector<Device> devices;
    for (const QString& row : answer.split('\n', Qt::SkipEmptyParts)) {
        const auto field = [&row](int index) { return row.section(',', index, index).trimmed(); };
        const Target target = targetOf(field(0), field(1)).value_or(Target());
        const Gpu* gpu = target.model() ? target.model() : typicalGpu(target.architecture());
        const int lanes = field(0).toDouble() > 8 ? 128 : 64;
        devices.push_back({target, field(2), (gpu ? gpu->smCount : 0) * lanes * std::max(field(3).toDouble(), 1.0)});
    }
    // nvidia-smi counts along the bus. CUDA moves the GPU with the most float32 operations a second to the front.
    if (!devices.empty() && host.variable("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") {
        const auto fastest = std::ranges::max_element(devices, {}, &Device::speed);
        std::rotate(devices.begin(), fastest, fastest + 1);
    }
    return firstVisible(devices, host.variable("CUDA_VISIBLE_DEVICES", "0"));
}

std::optional<Target> chooseAmd(const Host& host, const QString& answer)
{
    static const QRegularExpression agent(R"(\n +Name: +(gfx\w+)\s+Uuid: +(\S+)\s+Marketing Name: *(.*))");
    std::vector<Device> devices;
    for (const QRegularExpressionMatch& match : agent.globalMatch(answer))
        devices.push_back(
            {targetOf(match.captured(1), match.captured(3).trimmed()).value_or(Target()), match.captured(2)});
    return firstVisible(devices, host.variable("HIP_VISIBLE_DEVICES", host.variable("CUDA_VISIBLE_DEVICES", "0")));
}

} // namespace

LocalGpu::LocalGpu(Host& host) : m_host(host)
{
    m_programs = {host.findProgram("nvidia-smi"), host.findProgram("rocminfo")};
    m_programs.removeAll(QString());
    if (host.variable("HIP_VISIBLE_DEVICES").isNull() && host.variable("CUDA_VISIBLE_DEVICES").startsWith('-'))
        m_programs.clear();

    m_patience.setSingleShot(true);
    connect(&m_patience, &QTimer::timeout, this, [this] {
        m_programs.clear(); // the driver hangs
        askNext();
    });
    askNext();
}

void LocalGpu::askNext()
{
    m_process.reset();
    if (m_target || m_programs.isEmpty()) {
        m_patience.stop();
        m_isSettled = true;
        emit settled();
        return;
    }
    const QString program = m_programs.takeFirst();
    const QStringList query{"--query-gpu=compute_cap,name,uuid,clocks.max.sm", "--format=csv,noheader,nounits"};
    m_patience.start(std::chrono::seconds(10));
    const bool isAmd = program.endsWith("rocminfo");
    m_process = std::make_unique<Process>(m_host, ProcessSpec{program, isAmd ? QStringList() : query});
    connect(m_process.get(), &Process::ended, this, [this, isAmd] {
        const QString answer = QString::fromUtf8(m_process->output().readAll());
        m_target = isAmd ? chooseAmd(m_host, answer) : chooseNvidia(m_host, answer);
        askNext();
    });
}

} // namespace tilescope
