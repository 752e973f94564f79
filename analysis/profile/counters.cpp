#include "analysis/profile/counters.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

/// ncu quotes every field.
QByteArrayList fieldsOf(const QByteArray& line)
{
    static const QRegularExpression field(R"re("((?:[^"]|"")*+)")re");
    QByteArrayList fields;
    for (const QRegularExpressionMatch& match : field.globalMatch(QString::fromUtf8(line)))
        fields.append(match.captured(1).toUtf8());
    return fields;
}

QByteArray opcodeOf(const QByteArray& instruction)
{
    const QByteArrayList words = instruction.simplified().split(' ');
    return words.value(words.front().startsWith('@') ? 1 : 0).split('.').front().replace(';', "");
}

Stall stallNamed(const QByteArray& name)
{
    static const QHash<QByteArray, Stall> stalls{
        {"selected", Stall::Issuing},    {"not_selected", Stall::Issuing},  {"dispatch", Stall::Issuing},
        {"math", Stall::BusyPipe},       {"wait", Stall::Result},           {"long_sb", Stall::GlobalLoad},
        {"short_sb", Stall::SharedLoad}, {"lg", Stall::GlobalQueue},        {"tex", Stall::GlobalQueue},
        {"mio", Stall::SharedQueue},     {"barrier", Stall::Barrier},       {"gmma", Stall::Product},
        {"drain", Stall::Stores},        {"membar", Stall::Stores},         {"no_inst", Stall::Fetch},
        {"imc", Stall::Fetch},           {"branch_resolving", Stall::Fetch}};
    return stalls.value(name, Stall::Other);
}

CounterTable::Row rowOf(const QByteArrayList& heads, const QByteArrayList& fields)
{
    static const QHash<QByteArray, Measure> measures{
        {"# Samples", Measure::Time},
        {"Instructions Executed", Measure::Instructions},
        {"L2 Theoretical Sectors Global", Measure::Sectors},
        {"L2 Theoretical Sectors Global Excessive", Measure::ExcessSectors},
        {"L1 Wavefronts Shared Excessive", Measure::BankConflicts}};
    const auto number = [&](const QByteArray& head) {
        return QByteArray(fields.value(heads.indexOf(head))).replace(',', "").toLongLong();
    };
    CounterTable::Row row{fields.value(heads.indexOf("Source")).simplified(), {}};
    for (const QByteArray& head : heads) {
        if (measures.contains(head))
            row.cost[measures[head]] = number(head);
        else if (head.startsWith("stall_") && !head.contains('('))
            row.cost[stallNamed(head.mid(head.indexOf('_') + 1))] += number(head);
    }
    const auto request = [&](const QByteArray& head) {
        const double times = std::max<double>(static_cast<double>(row.cost[Measure::Instructions]), 1);
        return LineCost::Request(qRound(static_cast<double>(number(head)) / times),
                                 qRound(static_cast<double>(number(head + " Ideal")) / times));
    };
    row.cost.worstGlobal = request("L2 Theoretical Sectors Global");
    row.cost.worstShared = request("L1 Wavefronts Shared");
    return row;
}

/// A sample names the instruction that a warp would issue next. These waits belong to the one that began them.
void giveWaitsToTheirCauses(std::vector<CounterTable::Row>& rows)
{
    const auto move = [](LineCost& from, Stall as, LineCost& to, Stall being) {
        const qint64 samples = std::exchange(from[as], 0);
        from[Measure::Time] -= samples;
        to[Measure::Time] += samples;
        to[being] += samples;
    };
    constexpr size_t farthestTest = 8;
    std::optional<size_t> test;
    for (size_t index = 1; index < rows.size(); ++index) {
        LineCost& cost = rows[index].cost;
        const QByteArray opcode = opcodeOf(rows[index].text);
        const QByteArray before = opcodeOf(rows[index - 1].text);
        if (before == "BAR")
            move(cost, Stall::Barrier, rows[index - 1].cost, Stall::Barrier);
        else if (opcode == "WARPGROUP" || opcode.endsWith("GMMA") || before == "WARPGROUP" || before.endsWith("GMMA"))
            move(cost, Stall::Barrier, cost, Stall::Product);
        if (before == "EXIT")
            move(cost, Stall::Stores, rows[index - 1].cost, Stall::Stores);
        if (before == "DEPBAR" || opcode == "DEPBAR")
            move(cost, Stall::GlobalLoad, rows[opcode == "DEPBAR" ? index : index - 1].cost, Stall::Copy);
        if (opcode == "BRA" && test && index - *test <= farthestTest)
            move(cost, Stall::GlobalLoad, rows[*test].cost, Stall::Copy);
        test = opcode == "SYNCS" && rows[index].text.contains("PHASECHK") ? index
               : opcode == "BRA"                                          ? std::nullopt
                                                                          : test;
    }
}

/// Its registers and numbers.
QStringList operandsOf(QString instruction)
{
    static const QRegularExpression operand(R"(\bU?[RP]\d+|(?<![\w.])(?:0x[\da-f]+|\d[\d.]*(?:e[-+]\d+)?))");
    QStringList operands;
    for (const QRegularExpressionMatch& match : operand.globalMatch(instruction)) {
        bool isDecimal = false;
        const double value = match.captured().toDouble(&isDecimal);
        operands.append(isDecimal ? QString::number(value) : match.captured());
    }
    return operands;
}

bool isSame(const QByteArray& ours, const QByteArray& theirs, bool isExact)
{
    if (opcodeOf(ours) != opcodeOf(theirs))
        return false;
    // From a label or a symbol on, ncu has the address that it was loaded at.
    static const QRegularExpression unloaded(R"(`\(|32@|c\[0x4\]|\(\*)");
    const QString text = QString::fromUtf8(ours);
    const qsizetype cut = text.indexOf(unloaded);
    const QStringList known = isExact ? operandsOf(text.left(cut)) : QStringList();
    return !isExact || known == operandsOf(QString::fromUtf8(theirs)).mid(0, cut < 0 ? -1 : known.size());
}

} // namespace

std::vector<std::shared_ptr<const CounterTable>> readCounters(const QByteArray& csv)
{
    std::vector<CounterTable> tables;
    QByteArrayList heads;
    QString kernel;
    for (const QByteArray& line : csv.split('\n')) {
        const QByteArrayList fields = fieldsOf(line);
        if (fields.value(0) == "Kernel Name") {
            kernel = QString::fromUtf8(fields.value(1));
        } else if (fields.value(0) == "Address") {
            heads = fields;
            tables.push_back({kernel, {}});
        } else if (fields.value(0).startsWith("0x") && !tables.empty()) {
            tables.back().rows.push_back(rowOf(heads, fields));
        }
    }
    std::vector<std::shared_ptr<const CounterTable>> found;
    for (CounterTable& table : tables) {
        giveWaitsToTheirCauses(table.rows);
        if (std::ranges::any_of(table.rows, [](const auto& row) { return row.cost[Measure::Instructions] > 0; }))
            found.push_back(std::make_shared<const CounterTable>(std::move(table)));
    }
    return found;
}

std::vector<int> linesOfRows(const CounterTable& table, const Listing& sass, bool isExact)
{
    using Instructions = std::vector<std::pair<int, QByteArray>>;
    std::vector<Instructions> functions;
    int number = 0;
    for (const QByteArray& line : sass.text.split('\n')) {
        ++number;
        if (line.startsWith("  /*0000*/"))
            functions.emplace_back();
        if (line.startsWith("  /*") && !functions.empty())
            functions.back().emplace_back(number, line.mid(line.indexOf("*/") + 2));
    }
    const auto isPadding = [](const QByteArray& text) { return opcodeOf(text) == "NOP"; };
    for (const Instructions& function : functions) {
        std::vector<int> lines;
        while (lines.size() < std::min(function.size(), table.rows.size())
               && isSame(function[lines.size()].second, table.rows[lines.size()].text, isExact))
            lines.push_back(function[lines.size()].first);
        const auto ours = std::span(function).subspan(lines.size());
        const auto theirs = std::span(table.rows).subspan(lines.size());
        if (std::ranges::all_of(ours, isPadding, &Instructions::value_type::second)
            && std::ranges::all_of(theirs, isPadding, &CounterTable::Row::text))
            return lines;
    }
    return {};
}

simulation::Counts countsOf(std::shared_ptr<const CounterTable> table, const std::vector<int>& lines,
                            const Listing& sass, const std::vector<Site>& sites)
{
    using enum Measure;
    std::map<int, LineCost> costs;
    for (size_t row = 0; row < lines.size(); ++row) {
        if (table->rows[row].cost != LineCost())
            costs[sass.sites.at(static_cast<size_t>(lines[row] - 1))] += table->rows[row].cost;
    }
    simulation::Counts counts{.gpu = {}, .grid = {}};
    counts.measures = {Time, Instructions, Sectors, ExcessSectors, BankConflicts};
    for (const auto& [site, cost] : costs)
        counts.sites.emplace_back(sites.at(static_cast<size_t>(site)), cost);
    counts.table = std::move(table);
    return counts;
}

} // namespace tilescope
