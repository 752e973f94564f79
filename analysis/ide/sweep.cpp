#include "analysis/ide/sweep.h"

#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/report.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

class SweepText {
    Q_DECLARE_TR_FUNCTIONS(Sweep)
};

using Role = Parameter::Role;

const Parameter* parameterOf(const KernelPlan& kernel, const QString& name)
{
    const auto found = std::ranges::find(kernel.definition.parameters, name, &Parameter::name);
    return found == kernel.definition.parameters.end() ? nullptr : &*found;
}

/// C++ takes its values as macros.
QString flagsFor(const KernelPlan& kernel, const probe::Configuration& point)
{
    const Argument* own = findArgument(kernel.arguments, "flags");
    QString flags = point.values.value("flags", own ? own->code : "\"\"");
    for (const auto& [name, value] : point.values.asKeyValueRange()) {
        if (name != "flags" && name != targetAxis)
            flags.remove(QRegularExpression(R"((?<=[\s"'])-D\s*)" + name + R"(\b(=[^\s"']*)?\s*)"))
                .insert(flags.size() - 1, (flags.size() > 2 ? " -D" : "-D") + name + '=' + QString(value).remove(' '));
    }
    return flags;
}

/// A grid that was worked out for other values says nothing of this variant's.
bool outdatesGrid(const KernelPlan& kernel, const probe::Configuration& point)
{
    const Argument* grid = findArgument(kernel.arguments, "grid");
    if (!grid || parameterOf(kernel, "grid")->role != Role::Grid || point.values.contains("grid")
        || point.extras.contains("grid") || grid->isByHand())
        return false;
    const auto formula = Tree::ofExpression(grid->code);
    const NameSet used = formula ? usedNames(formula->expression()) : NameSet();
    const std::vector<ParameterNode> declared = parametersOf(kernel.definition.nodes.back());
    return std::ranges::none_of(declared, [&](const ParameterNode& each) { return used.contains(each.name.string()); })
           && std::ranges::any_of(declared, [&](const ParameterNode& each) {
                  const Argument* usual = findArgument(kernel.arguments, each.name.string());
                  return point.values.contains(each.name.string())
                         && (!usual || kernel.valueOf(*usual) != point.values[usual->name]);
              });
}

probe::Configuration nearestTo(const KernelPlan& kernel, const std::vector<probe::Configuration>& all)
{
    const auto distance = [&kernel](const probe::Configuration& each) {
        return std::ranges::count_if(kernel.arguments, [&](const Argument& argument) {
            return each.values.value(argument.name, kernel.valueOf(argument)) != kernel.valueOf(argument);
        });
    };
    return std::ranges::min(all, {}, distance);
}

/// The arguments that may reach a launch without showing in its code. The host's code shows all that is compiled in.
QByteArray passedAtLaunch(const KernelPlan& kernel, bool hasHostCode)
{
    QByteArray passed;
    for (const Argument& argument : kernel.arguments) {
        const Role role = parameterOf(kernel, argument.name)->role;
        if (role == Role::RunTime || role == Role::Size || (role == Role::Constant && !hasHostCode))
            passed += (argument.name + '=' + argument.code + '\n').toUtf8();
    }
    return passed;
}

void takeWorst(const QJsonArray& launches, SweepRow& row)
{
    const auto worst = [&launches](const char* key, bool isLowWorse) -> std::optional<double> {
        std::vector<double> figures;
        for (const QJsonValue launch : launches) {
            if (launch[key].isDouble())
                figures.push_back(launch[key].toDouble());
        }
        return figures.empty() ? std::nullopt
                               : std::optional(isLowWorse ? std::ranges::min(figures) : std::ranges::max(figures));
    };
    for (const auto& [key, figure] : {std::pair{"registers", &row.registers},
                                      {"spill_bytes", &row.spillBytes},
                                      {"shared_bytes", &row.sharedBytes},
                                      {"blocks_per_sm", &row.blocksPerSm}}) {
        if (const auto found = worst(key, figure == &row.blocksPerSm))
            *figure = std::llround(*found);
    }
    row.waves = worst("waves", false);
}

} // namespace

QString whyNoAxes(const Snapshot& base, const std::vector<Axis>& axes)
{
    const KernelPlan& kernel = *base.selected()->plan;
    QStringList names;
    std::ranges::transform(kernel.definition.parameters, std::back_inserter(names), &Parameter::name);
    for (const Axis& axis : axes) {
        if (base.file().python() && axis.name != targetAxis && !names.contains(axis.name))
            return SweepText::tr("%1 has no parameter named %2. It has: %3")
                .arg(kernel.definition.name, axis.name, (names + QStringList{targetAxis}).join(", "));
        const Argument* usual = findArgument(kernel.arguments, axis.name);
        if (const QString value = axis.values.front();
            usual && kernel.valueOf(*usual).toInt() != 0 && value.startsWith('['))
            return SweepText::tr("%1 is a number, so list its values with no brackets: %1=%2")
                .arg(axis.name, value.mid(1, value.size() - 2));
    }
    return {};
}

probe::Configuration configurationInUse(const KernelPlan& kernel, const std::vector<probe::Configuration>& all)
{
    probe::Configuration nearest = nearestTo(kernel, all);
    for (const Argument& argument : kernel.arguments) {
        if (nearest.values.contains(argument.name))
            nearest.values[argument.name] = kernel.valueOf(argument);
    }
    return nearest;
}

probe::Texts referenceOf(const SweepTable& table, const Target& target)
{
    for (const SweepRow& row : table.rows) {
        probe::Texts values = row.point.values;
        values.remove(targetAxis);
        if (row.status == SweepRow::Status::Compiled && row.errors.isEmpty() && row.target == target
            && std::ranges::find(table.configurations, values, &probe::Configuration::values)
                   != table.configurations.end())
            return values;
    }
    return table.configurations.empty() ? probe::Texts() : nearestTo(table.kernel(), table.configurations).values;
}

probe::Texts callOf(const KernelPlan& kernel, const QStringList& varied)
{
    probe::Texts call;
    for (const Argument& argument : kernel.arguments) {
        if ((parameterOf(kernel, argument.name)->role == Role::Constant || argument.isTensor())
            && !varied.contains(argument.name))
            call[argument.name] = argument.code;
    }
    return call;
}

bool lacksGrid(const KernelPlan& kernel, const probe::Configuration& point)
{
    const Parameter* grid = parameterOf(kernel, "grid");
    const auto isOfNoCall = [](const Argument& each) {
        return each.isByHand() && (each.isTensor() || each.name == "grid");
    };
    return grid && grid->role == Role::Grid && !kernel.invocations.empty() && !point.values.contains("grid")
           && !point.extras.contains("grid") && std::ranges::none_of(kernel.arguments, isOfNoCall)
           && (!kernel.facts.foldedArguments.contains("grid") || outdatesGrid(kernel, point));
}

Options optionsFor(const Snapshot& base, Options options, const probe::Configuration& point)
{
    const KernelPlan& kernel = *base.selected()->plan;
    options.selectedKernel = kernel.definition.name;
    options.showsVisitor = false;
    if (point.values.contains(targetAxis))
        options.target = parseTarget(point.values[targetAxis]).target;
    if (!base.file().python()) {
        if (point.values.size() > qsizetype{point.values.contains(targetAxis)})
            options.arguments["flags"] = flagsFor(kernel, point);
        return options;
    }
    KernelOptions& own = options.kernels[kernel.definition.name];
    for (const probe::Texts* texts : {&point.extras, &point.values}) {
        for (const auto& [name, code] : texts->asKeyValueRange()) {
            if (name != targetAxis && parameterOf(kernel, name))
                own.arguments[name] = code;
            else if (name != targetAxis && texts == &point.values)
                own.compilerOptions[name] = code;
        }
    }
    if (outdatesGrid(kernel, point))
        own.arguments["grid"] = "...";
    return options;
}

Snapshot analyseVariant(const Snapshot& base, Surroundings surroundings, const probe::Configuration& point)
{
    const KernelPlan& kernel = *base.selected()->plan;
    // The call that was seen holds for every target.
    for (RecordedRun& run : surroundings.recorded[kernel.definition.path.join('.')]) {
        if (point.values.contains(targetAxis) && run.isAutomatic && run.digest == kernel.runDigest) {
            run.isAutomatic = false;
            run.digest = base.analysis->scriptDigest();
        }
    }
    surroundings.mayRunUnasked = false;
    if (!base.file().python())
        surroundings.macros.reset(); // they were those of other flags
    Snapshot variant{base.path, optionsFor(base, base.options, point), {}, {}};
    variant.analysis = std::make_shared<const StaticAnalysis>(base.analysis->sharedFile(), variant.options,
                                                              surroundings, base.analysis.get());
    for (const KernelPlan& plan : variant.analysis->kernels())
        variant.kernels.push_back({&plan});
    return variant;
}

SweepRow summariseVariant(const Snapshot& variant)
{
    using Status = SweepRow::Status;
    const KernelState& kernel = *variant.selected();
    const QJsonObject whole = jsonReport(variant, variant.path, true, false);
    const QJsonValue own = whole["kernels"][0];
    SweepRow row{.point = {}, .target = kernel.plan->target.target};
    QJsonArray listed;
    bool isUnlaunchable = false;
    const std::vector<Diagnostic> found = reportedDiagnostics(variant, true);
    for (qsizetype index = 0; index < std::ssize(found); ++index) {
        const Diagnostic& each = found[index];
        const KernelState* owner = variant.kernelAt(each.range.begin);
        if (each.severity == Severity::Note || (owner && owner != &kernel) || each.code == codes::badTarget
            || (each.code == codes::syntax && !kernel.plan->slice.hasSyntaxError))
            continue;
        listed.append(whole["diagnostics"][index]);
        (each.severity == Severity::Error ? row.errors : row.warnings).append(each.code);
        row.lacksTools = row.lacksTools || preventsChecking(each);
        if (each.severity == Severity::Error && row.reason.isEmpty())
            row.reason = each.code + ": " + each.message;
        isUnlaunchable =
            isUnlaunchable
            || QStringList{codes::tooMuchShared, codes::cannotLaunch, codes::sharedLimit, codes::launchLimit}.contains(
                each.code);
    }
    row.report = {{"arguments", own["arguments"]}, {"launches", own["launches"]}, {"diagnostics", listed}};
    if (!kernel.current)
        row.status = row.errors.isEmpty() && kernel.plan->isCompilable() ? Status::Waiting : Status::Refused;
    else
        row.status = own["status"] != "compiled" ? Status::Failed
                     : isUnlaunchable            ? Status::Unlaunchable
                                                 : Status::Compiled;
    if (row.reason.isEmpty() && (row.status == Status::Refused || row.status == Status::Failed))
        row.reason = whyMissing(variant, &kernel, Stage::Resources);
    if (!kernel.current)
        return row;

    takeWorst(own["launches"].toArray(), row);
    for (const MemoryAccess& access : kernel.current->memoryAccesses) {
        if (access.scope == MemoryScope::Shared)
            row.conflictDegree = std::max<qint64>(row.conflictDegree.value_or(1), access.conflictDegree);
    }
    // The host's code has what a launch is given, such as TMA's descriptors. A C++ file's is not seen.
    const bool isAllSeen = variant.file().python() && !own["launches"][0]["grid"].toArray().contains("?");
    if (const auto ptx = kernel.current->listing("ptx"); ptx && isAllSeen && row.status == Status::Compiled) {
        const auto host = kernel.current->listing("host");
        row.code = QCryptographicHash::hash(ptx->text + (host ? host->text : QByteArray())
                                                + passedAtLaunch(*kernel.plan, bool{host})
                                                + QJsonDocument(own["launches"].toArray()).toJson(),
                                            QCryptographicHash::Sha256);
    }
    return row;
}

} // namespace tilescope
