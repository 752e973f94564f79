#include "analysis/ide/sweep_table.h"

#include "analysis/base/format.h"
#include "analysis/ide/measurements.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

class TableText {
    Q_DECLARE_TR_FUNCTIONS(SweepTable)
};

using Status = SweepRow::Status;
using Result = SweepRow::Result;
using Better = SweepColumn::Better;

QString statusName(Status status)
{
    return QStringList{"waiting", "refused", "failed", "unlaunchable", "compiled"}[static_cast<int>(status)];
}

QString resultName(Result result)
{
    return QStringList{"", "right", "wrong", "unknown"}[static_cast<int>(result)];
}

SweepColumn figureColumn(const char* key, const QString& title, std::optional<qint64> SweepRow::*figure, Better better,
                         QString (*format)(qint64) = formatCount)
{
    const auto cell = [figure, format](const SweepRow& row) {
        const std::optional<qint64>& value = row.*figure;
        return value ? SweepCell{*value == 0 ? "0" : format(*value), static_cast<double>(*value)} : SweepCell();
    };
    return {key, title, cell, better};
}

SweepColumn valueColumn(const SweepTable& table, const QString& name)
{
    const auto cell = [name](const SweepRow& row) {
        bool isNumber = false;
        const QString code = row.point.values.value(name);
        const double number = code.toDouble(&isNumber);
        return SweepCell{code, isNumber && std::isfinite(number) ? std::optional(number) : std::nullopt};
    };
    const bool isFigure =
        std::ranges::all_of(table.rows, [&](const SweepRow& row) { return cell(row).number.has_value(); });
    return {name, name, cell, Better::Neither, isFigure};
}

/// A spreadsheet must not take text for a formula.
QString csvField(const SweepCell& cell, bool isFigure)
{
    static const QRegularExpression formula(R"(^[=+\-@\t\r])");
    static const QRegularExpression special(R"([",;\n\r])");
    if (isFigure)
        return cell.number ? QString::number(*cell.number, 'g', 12) : QString();
    QString text = cell.text.contains(formula) ? '\'' + cell.text : cell.text;
    return text.contains(special) ? '"' + text.replace('"', "\"\"") + '"' : text;
}

QByteArray toCsv(const SweepTable& table, const QList<int>& rows)
{
    const std::vector<SweepColumn> columns = columnsOf(table);
    QStringList fields;
    std::ranges::transform(columns, std::back_inserter(fields), &SweepColumn::key);
    QString text = fields.join(',') + ",kept\n";
    const QList<int> kept = pruned(table, rows);
    for (const int index : rows) {
        const SweepRow& row = table.rows[index];
        fields.clear();
        for (const SweepColumn& column : columns) {
            const bool isOurs = fields.size() >= table.names.size();
            fields.append(isOurs && column.key == "status"   ? statusName(row.status)
                          : isOurs && column.key == "result" ? resultName(row.result)
                                                             : csvField(column.cell(row), column.isFigure));
        }
        text += fields.join(',') + (std::ranges::binary_search(kept, index) ? ",true\n" : ",false\n");
    }
    return text.toUtf8();
}

QByteArray toJson(const SweepTable& table, const QList<int>& rows)
{
    const auto orNull = [](const QString& text) { return text.isEmpty() ? QJsonValue() : text; };
    const QList<int> kept = pruned(table, rows);
    QJsonArray variants;
    for (const int index : rows) {
        const SweepRow& row = table.rows[index];
        QJsonObject arguments = row.report["arguments"].toObject();
        for (const auto& [name, code] : row.point.values.asKeyValueRange()) {
            if (name != targetAxis && !arguments.contains(name))
                arguments[name] = code;
        }
        const qsizetype twin = row.twin < 0 ? -1 : rows.indexOf(row.twin);
        variants.append(QJsonObject{{"arguments", arguments},
                                    {"target", orNull(row.point.values.value(targetAxis, row.target.shortName()))},
                                    {"status", statusName(row.status)},
                                    {"reason", orNull(row.reason)},
                                    {"launches", row.report["launches"].toArray()},
                                    {"bank_conflict_degree", row.conflictDegree ? *row.conflictDegree : QJsonValue()},
                                    {"diagnostics", row.report["diagnostics"].toArray()},
                                    {"same_as", twin < 0 ? QJsonValue() : twin},
                                    {"result", orNull(resultName(row.result))},
                                    {"seconds", row.seconds ? *row.seconds : QJsonValue()},
                                    {"gpu", orNull(row.gpu)},
                                    {"kept", std::ranges::binary_search(kept, index)}});
    }
    const QJsonObject report{{"version", 1},
                             {"file", table.base->path},
                             {"kernel", table.kernel().definition.name},
                             {"axes", QJsonArray::fromStringList(table.names)},
                             {"variants", variants}};
    return QJsonDocument(report).toJson(QJsonDocument::Compact) + '\n';
}

QByteArray toAutotune(const SweepTable& table, const QList<int>& rows)
{
    // What was set for all variants must be in each, or its default would be used.
    SweepTable spelled{table.base, table.names};
    probe::Texts common;
    for (const Parameter& parameter : table.kernel().definition.parameters) {
        const Argument* argument = findArgument(table.kernel().arguments, parameter.name);
        if (argument && argument->origin == Origin::User && !table.names.contains(parameter.name)
            && (parameter.defaultValue || parameter.role == Parameter::Role::Option)) {
            common[parameter.name] = argument->code;
            spelled.names.append(parameter.name);
        }
    }
    QStringList lines;
    for (const int index : pruned(table, rows)) {
        const SweepRow& row = table.rows[index];
        probe::Configuration point = row.point;
        point.values.insert(common);
        QStringList doubts;
        if (row.status == Status::Waiting)
            doubts.append(TableText::tr("not compiled"));
        else if (table.isRun && row.result != Result::Right)
            doubts.append(TableText::tr("not known to be right"));
        if (hasUnnamedHook(point))
            doubts.append(TableText::tr("its hook has no name, so copy that by hand"));
        lines.append("    " + spellConfiguration(spelled, point)
                     + (doubts.isEmpty() ? "," : ",  # " + doubts.join("; ")) + '\n');
    }
    lines.removeDuplicates(); // of other targets
    return ("configs = [\n" + lines.join(QString()) + "]\n").toUtf8();
}

} // namespace

std::vector<SweepColumn> columnsOf(const SweepTable& table)
{
    std::vector<SweepColumn> columns;
    for (const QString& name : table.names)
        columns.push_back(valueColumn(table, name));
    const auto addWords = [&columns](const char* key, const QString& title, const auto& words) {
        columns.push_back(
            {key, title, [words](const SweepRow& row) { return SweepCell{words(row)}; }, Better::Neither, false});
    };
    addWords("status", TableText::tr("Status"), [](const SweepRow& row) {
        return QStringList{TableText::tr("waiting"), TableText::tr("refused"), TableText::tr("failed"),
                           TableText::tr("cannot launch"), TableText::tr("compiled")}[static_cast<int>(row.status)];
    });
    if (table.isRun)
        addWords("result", TableText::tr("Result"), [](const SweepRow& row) {
            return QStringList{QString(), TableText::tr("right"), TableText::tr("wrong"),
                               TableText::tr("unknown")}[static_cast<int>(row.result)];
        });
    const auto time = [](const SweepRow& row) {
        return SweepCell{row.seconds ? formatSeconds(*row.seconds) : "", row.seconds};
    };
    if (table.isTimed)
        columns.push_back({"seconds", TableText::tr("Time"), time, Better::Lower});
    QSet<QString> gpus{QString()};
    for (const SweepRow& row : table.rows)
        gpus.insert(row.gpu);
    if (gpus.size() > 2)
        addWords("gpu", TableText::tr("GPU"), [](const SweepRow& row) { return row.gpu; });
    const auto waves = [](const SweepRow& row) {
        return SweepCell{row.waves ? QString::number(*row.waves, 'f', 2) : "", row.waves};
    };
    const auto ways = [](qint64 degree) {
        return degree == 1 ? TableText::tr("none") : TableText::tr("%1-way").arg(degree);
    };
    columns.insert(
        columns.end(),
        {figureColumn("registers", TableText::tr("Registers"), &SweepRow::registers, Better::Lower),
         figureColumn("spill_bytes", TableText::tr("Spills"), &SweepRow::spillBytes, Better::Lower, formatBytes),
         figureColumn("shared_bytes", TableText::tr("Shared"), &SweepRow::sharedBytes, Better::Lower, formatBytes),
         figureColumn("blocks_per_sm", TableText::tr("Blocks/SM"), &SweepRow::blocksPerSm, Better::Higher),
         {"waves", TableText::tr("Waves"), waves, Better::Lower},
         figureColumn("bank_conflict_degree", TableText::tr("Conflicts"), &SweepRow::conflictDegree, Better::Lower,
                      ways)});
    addWords("notes", TableText::tr("Notes"), [&table](const SweepRow& row) {
        QStringList notes = row.reason.isEmpty() ? row.warnings : QStringList{row.reason.section('\n', 0, 0)};
        notes.removeDuplicates();
        if (row.twin >= 0)
            notes.append(TableText::tr("the same code as %1").arg(describePoint(table, table.rows[row.twin])));
        return notes.join("; ");
    });
    return columns;
}

QString describePoint(const SweepTable& table, const SweepRow& row)
{
    QStringList parts;
    for (const QString& name : table.names) {
        if (row.point.values.contains(name))
            parts.append(name + '=' + row.point.values[name]);
    }
    return parts.join(", ");
}

QString describeCommon(const SweepTable& table)
{
    QStringList parts;
    for (const Argument& argument : table.kernel().arguments) {
        const QString value = table.kernel().valueOf(argument);
        if (!table.names.contains(argument.name) && argument.name != "grid" && !value.contains('('))
            parts.append(argument.name + '=' + value);
    }
    return parts.join(", ");
}

QString describeSweep(const SweepTable& table)
{
    const auto count = [&table](auto value, auto SweepRow::*field) {
        return std::ranges::count(table.rows, value, field);
    };
    QStringList parts{TableText::tr("Variants: %1.").arg(formatCount(std::ssize(table.rows)))};
    for (const auto& [text, number] :
         {std::pair{TableText::tr("Compiled: %1."), count(Status::Compiled, &SweepRow::status)},
          {TableText::tr("Refused from the text: %1."), count(Status::Refused, &SweepRow::status)},
          {TableText::tr("Failed: %1."), count(Status::Failed, &SweepRow::status)},
          {TableText::tr("Cannot launch: %1."), count(Status::Unlaunchable, &SweepRow::status)},
          {TableText::tr("Waiting: %1."), count(Status::Waiting, &SweepRow::status)},
          {TableText::tr("Right: %1."), count(Result::Right, &SweepRow::result)},
          {TableText::tr("Wrong: %1."), count(Result::Wrong, &SweepRow::result)},
          {TableText::tr("Unknown: %1."), count(Result::Unknown, &SweepRow::result)}}) {
        if (number > 0)
            parts.append(text.arg(formatCount(number)));
    }
    if (count(Status::Waiting, &SweepRow::status) == 0)
        parts.append(TableText::tr("Worth tuning: %1.").arg(formatCount(pruned(table, allRows(table)).size())));
    return parts.join(' ');
}

QList<int> allRows(const SweepTable& table)
{
    QList<int> rows(std::ssize(table.rows));
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

QList<int> bestTradeOffs(const SweepTable& table, const QList<int>& rows, const SweepColumn& x, const SweepColumn& y)
{
    const auto cost = [](const SweepColumn& column, double number) {
        return column.better == Better::Lower ? number : -number;
    };
    std::vector<std::pair<std::pair<double, double>, int>> points;
    for (const int index : rows) {
        const SweepRow& row = table.rows[index];
        if (const auto [across, up] = std::pair(x.cell(row).number, y.cell(row).number); across && up && row.isViable())
            points.push_back({{cost(x, *across), cost(y, *up)}, index});
    }
    std::ranges::sort(points);
    QList<int> best;
    std::optional<std::pair<double, double>> last;
    for (const auto& [costs, index] : points) {
        if (!last || costs.second < last->second || costs == *last) {
            best.append(index);
            last = costs;
        }
    }
    return best;
}

QList<int> pruned(const SweepTable& table, const QList<int>& rows)
{
    // A few spills may cost less than the smaller tile that has none.
    constexpr qint64 toleratedSpills = 128;
    constexpr double toleratedTime = 1.25;
    QHash<QString, qint64> fewestSpills;
    QHash<QString, double> leastSeconds;
    const auto targetOf = [](const SweepRow& row) { return row.point.values.value(targetAxis); };
    for (const int index : rows) {
        const SweepRow& row = table.rows[index];
        if (row.isViable() && row.spillBytes)
            fewestSpills[targetOf(row)] = std::min(fewestSpills.value(targetOf(row), *row.spillBytes), *row.spillBytes);
        if (row.isViable() && row.seconds)
            leastSeconds[row.gpu] = std::min(leastSeconds.value(row.gpu, *row.seconds), *row.seconds);
    }
    QList<int> kept;
    QSet<QByteArray> seen;
    for (const int index : rows) {
        const SweepRow& row = table.rows[index];
        const bool isPromising = row.seconds ? *row.seconds <= toleratedTime * leastSeconds.value(row.gpu)
                                             : row.spillBytes <= fewestSpills.value(targetOf(row)) + toleratedSpills;
        // What has not been compiled is not known to be bad.
        if (row.status == Status::Waiting
            || (row.isViable() && isPromising && (row.code.isEmpty() || !seen.contains(row.code)))) {
            kept.append(index);
            seen.insert(row.code);
        }
    }
    std::ranges::sort(kept);
    return kept;
}

bool hasUnnamedHook(const probe::Configuration& point)
{
    return std::ranges::count(point.extras, "...") > int{point.extras.value("grid") == "..."};
}

QString spellConfiguration(const SweepTable& table, const probe::Configuration& point)
{
    const CallConventions& conventions = table.kernel().definition.dialect->callConventions();
    QStringList entries;
    QStringList keywords;
    for (const QString& name : table.names) {
        if (name == targetAxis || !point.values.contains(name))
            continue;
        const QString code = withDtypeSpelled(point.values[name], *table.kernel().definition.dialect);
        if (conventions.configurationKeywords.contains(name))
            keywords.append(name + '=' + code);
        else
            entries.append('"' + name + "\": " + code);
    }
    for (const auto& [name, code] : point.extras.asKeyValueRange()) {
        if (name != "grid" && code != "None")
            keywords.append(name + '=' + code);
    }
    const QString dictionary = '{' + entries.join(", ") + '}';
    return conventions.configurationType.isEmpty()
               ? dictionary
               : conventions.configurationType + '(' + (QStringList{dictionary} + keywords).join(", ") + ')';
}

QByteArray exportSweep(const SweepTable& table, const QList<int>& rows, const QString& format)
{
    return format == "csv" ? toCsv(table, rows) : format == "json" ? toJson(table, rows) : toAutotune(table, rows);
}

} // namespace tilescope
