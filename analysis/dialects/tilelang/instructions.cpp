#include "analysis/base/data_file.h"
#include "analysis/dialects/tilelang/tilelang.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope::tilelang {
namespace {

class Namer {
    Q_DECLARE_TR_FUNCTIONS(Instructions)

public:
    /// `call` is the intrinsic's name and then its arguments: literals, or `*BITS` for a pointer.
    static QString intrinsic(const QStringList& call)
    {
        static const QJsonArray families = readDataFile("tilelang")["intrinsics"].toArray();
        static const QRegularExpression matrixShape(R"(^m\d+n\d+k\d+$|^\w+_\d+x\d+x\d+\w*$)");
        const bool isExternal = call.front().startsWith("call_");
        const QString name = call.value(isExternal ? 1 : 0);
        if (name == "ptx_cp_async" && call.value(1).startsWith('*'))
            return tr("cp.async %1").arg(width(call[1].mid(1).toInt() * call.value(3).toInt()));
        static const QRegularExpression sized(R"(^(ld|st)([gs])(\d+)$)");
        if (const QStringList match = sized.match(name).capturedTexts(); match.size() == 4)
            return move(match[2] == "g" ? MemoryScope::Global : MemoryScope::Shared, match[1] == "st",
                        match[3].toInt());
        for (const QJsonValue family : families) {
            if (name.startsWith(family[0].toString()))
                return (family[1].toString() + ' ' + call.mid(1).filter(matrixShape).value(0)).trimmed();
        }
        return {};
    }

    static QString move(MemoryScope scope, bool isStore, int bits)
    {
        if (scope == MemoryScope::Global)
            return (isStore ? tr("global store %1") : tr("global load %1")).arg(width(bits));
        if (scope == MemoryScope::Shared)
            return (isStore ? tr("shared store %1") : tr("shared load %1")).arg(width(bits));
        return {};
    }

private:
    static QString width(int bits) { return bits % 8 == 0 ? tr("%1 B").arg(bits / 8) : tr("%1 bits").arg(bits); }
};

} // namespace

QString describeInstructions(const probe::Instructions& lowered)
{
    QStringList parts;
    for (const QStringList& call : lowered.calls)
        parts.append(Namer::intrinsic(call));
    // The matrix instruction is the news; how its operands are loaded comes second.
    std::ranges::stable_partition(parts, [](const QString& part) { return !part.contains("matrix"); });

    // Of several widths for one kind of access, the widest moves the tile and the others fetch indices.
    QMap<std::pair<bool, MemoryScope>, int> widest;
    for (const probe::Instructions::Move& move : lowered.moves) {
        int& bits = widest[{move.isStore, scopeOf(move.scope)}];
        bits = std::max(bits, move.bits);
    }
    for (auto entry = widest.begin(); entry != widest.end(); ++entry)
        parts.append(Namer::move(entry.key().second, entry.key().first, entry.value()));

    parts.removeAll(QString());
    parts.removeDuplicates();
    return parts.join(", ");
}

} // namespace tilescope::tilelang
