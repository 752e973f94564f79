#include "analysis/listing/instruction_mix.h"

#include "analysis/base/data_file.h"

namespace tilescope {

InstructionClass classify(const QByteArray& opcode)
{
    static const auto classes = [] {
        using enum InstructionClass;
        const QJsonObject data = readDataFile("opcodes");
        QHash<QByteArray, InstructionClass> result;
        for (const auto& [key, value] :
             {std::pair{"matrix", Matrix}, {"memory", Memory}, {"float", Float}, {"control", Control}}) {
            for (const QString& name : toStringList(data[key]))
                result.insert(name.toLatin1(), value);
        }
        return result;
    }();
    const auto found = classes.constFind(opcode);
    return found != classes.cend() ? *found : classes.value(opcode.left(opcode.indexOf('.')), InstructionClass::Other);
}

InstructionMix instructionMix(const Listing& listing, const std::function<bool(int site)>& includes)
{
    QMap<QByteArray, int> counts;
    for (size_t i = 0; i < listing.opcodes.size(); ++i) {
        if (!listing.opcodes[i].isEmpty() && includes(listing.sites[i]))
            ++counts[listing.opcodes[i]];
    }
    InstructionMix mix;
    for (auto entry = counts.begin(); entry != counts.end(); ++entry)
        mix.push_back({entry.key(), entry.value()});
    std::ranges::stable_sort(mix, std::greater(), &OpcodeCount::count);
    return mix;
}

int totalOf(const InstructionMix& mix)
{
    int total = 0;
    for (const OpcodeCount& entry : mix)
        total += entry.count;
    return total;
}

QString describeMix(InstructionMix mix, int mostOpcodes)
{
    std::ranges::stable_sort(
        mix, {}, [](const OpcodeCount& entry) { return std::min(classify(entry.opcode), InstructionClass::Float); });
    QStringList parts;
    for (const OpcodeCount& entry : mix)
        parts.append(QString::number(entry.count) + ' ' + QString::fromLatin1(entry.opcode));
    return parts.mid(0, mostOpcodes).join(", ") + (parts.size() > mostOpcodes ? ", ..." : "");
}

} // namespace tilescope
