#include "analysis/base/format.h"
#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

class TargetTable {
    Q_DECLARE_TR_FUNCTIONS(TargetTable)

public:
    static void print(QTextStream& out)
    {
        out << tr("Kinds") << '\n';
        QList<QStringList> rows{{{}, "auto", tr("This machine's GPU, else a default that fits the instructions used")}};
        for (const TargetKind& kind : targetKinds())
            rows.append({{}, kind.name, kind.summary});
        printTable(out, rows);

        out << '\n' << tr("GPUs") << '\n';
        rows = {{{},
                 tr("Name"),
                 tr("Target"),
                 tr("Family"),
                 tr("CC"),
                 tr("SMs"),
                 tr("Warp"),
                 tr("Shared/block"),
                 tr("Shared/SM"),
                 tr("Threads/SM"),
                 tr("Blocks/SM"),
                 tr("Registers/SM")}};
        const auto known = [](int value) { return value > 0 ? formatCount(value) : "-"; };
        for (const Gpu& gpu : gpus()) {
            const Architecture& arch = *gpu.architecture;
            rows.append({{},
                         gpu.name,
                         arch.fullName(),
                         arch.family,
                         arch.isNvidia() ? arch.computeCapability() : "-",
                         known(gpu.smCount),
                         known(arch.warpSize),
                         known(arch.sharedPerBlock),
                         known(arch.sharedPerSm),
                         known(arch.threadsPerSm),
                         known(arch.blocksPerSm),
                         known(arch.registersPerSm)});
        }
        printTable(out, rows);
        out << '\n'
            << tr("Write a target as sm_80, SM80, A100, \"cuda -arch=sm_80\", \"hip -mcpu=gfx942\", a kind, or a dict "
                  "such as %1.")
                   .arg(R"({"kind": "cuda", "arch": "sm_80"})")
            << '\n';
    }

    static QJsonObject json()
    {
        QJsonArray kinds;
        for (const TargetKind& kind : targetKinds())
            kinds.append(QJsonObject{{"name", kind.name}, {"summary", kind.summary}});
        QJsonArray models;
        const auto known = [](int value) { return value > 0 ? QJsonValue(value) : QJsonValue(); };
        for (const Gpu& gpu : gpus()) {
            const Architecture& arch = *gpu.architecture;
            models.append(QJsonObject{
                {"name", gpu.name},
                {"target", arch.fullName()},
                {"family", arch.family},
                {"compute_capability", arch.isNvidia() ? QJsonValue(arch.computeCapability()) : QJsonValue()},
                {"sms", gpu.smCount},
                {"l2_bytes", gpu.l2Bytes},
                {"warp_size", arch.warpSize},
                {"threads_per_block", arch.threadsPerBlock},
                {"shared_bytes_per_block", arch.sharedPerBlock},
                {"shared_bytes_per_sm", known(arch.sharedPerSm)},
                {"threads_per_sm", known(arch.threadsPerSm)},
                {"blocks_per_sm", known(arch.blocksPerSm)},
                {"registers_per_sm", known(arch.registersPerSm)}});
        }
        return {{"version", 1}, {"kinds", kinds}, {"gpus", models}};
    }
};

} // namespace

ExitStatus runTargets(const CommandLine& commandLine, const Console& console)
{
    if (commandLine.wantsJson)
        console.out << QString::fromUtf8(QJsonDocument(TargetTable::json()).toJson(QJsonDocument::Compact)) << '\n';
    else
        TargetTable::print(console.out);
    return ExitFine;
}

} // namespace tilescope
