#include "app/desktop/debug_dialog.h"

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "debugger/launch/run_settings.h"

#include <QCheckBox>
#include <QComboBox>
#include <QCryptographicHash>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QProcess>

namespace tilescope {
namespace {

QString groupOf(const QString& file)
{
    return "debug/"
           + QString::fromLatin1(QCryptographicHash::hash(file.toUtf8(), QCryptographicHash::Sha256).toHex().left(16))
           + '/';
}

} // namespace

LaunchSettings storedLaunch(const QString& file)
{
    const Settings settings;
    const QString group = groupOf(file);
    const auto text = [&settings](const QString& key) { return settings.value(key).toString(); };
    const QDir folder = QFileInfo(file).dir();
    const auto path = [&](const QString& key) {
        return text(key).isEmpty() ? QString() : folder.absoluteFilePath(text(key));
    };
    LaunchSettings launch{path(group + "script").isEmpty() ? file : path(group + "script"),
                          QProcess::splitCommand(text(group + "arguments")),
                          {},
                          path(group + "workingFolder"),
                          {},
                          text("debug/cudaGdb"),
                          text("debug/folder"),
                          settings.value(group + "full", true).toBool(),
                          settings.value(group + "breakOnLaunch").toBool(),
                          settings.value(group + "hybrid").toBool(),
                          QProcess::splitCommand(text(group + "libraries"))};
    for (const QString& variable : QProcess::splitCommand(text(group + "environment")))
        launch.environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
    return launch;
}

bool isDebuggedOnSimulator(const QString& file, const LaunchSettings& launch)
{
    const QString place = Settings().value(groupOf(file) + "on").toString();
    return place == "simulator" || (place != "gpu" && suitsSimulator(launch));
}

QStringList storedFunctions(const QString& file)
{
    return QProcess::splitCommand(Settings().value(groupOf(file) + "functions").toString());
}

DebugDialog::DebugDialog(const QString& file, const Options& options, QWidget* parent) : StoringDialog(parent)
{
    setWindowTitle(tr("Debugging %1").arg(QFileInfo(file).fileName()));
    const QString group = groupOf(file);
    auto* form = new QFormLayout(this);
    const auto addText = [&](const QString& label, const QString& key, const QString& usual) {
        auto* entry = new QLineEdit(Settings().value(key).toString());
        entry->setObjectName(key.section('/', -1));
        entry->setPlaceholderText(usual);
        entry->setMinimumWidth(380);
        form->addRow(label, entry);
        keep(key, [entry] { return entry->text().trimmed(); });
    };
    const auto addSwitch = [&](const QString& label, const QString& key, bool usual) {
        auto* box = new QCheckBox(label);
        box->setObjectName(key.section('/', -1));
        box->setChecked(Settings().value(key, usual).toBool());
        form->addRow(QString(), box);
        keep(key, [box] { return box->isChecked(); });
    };
    auto* place = new QComboBox;
    place->setObjectName("on");
    place->addItem(tr("The GPU if there is one, or else the simulator"), QString());
    place->addItem(tr("The simulator"), "simulator");
    place->addItem(tr("The GPU, with cuda-gdb"), "gpu");
    place->setCurrentIndex(std::max(place->findData(Settings().value(group + "on").toString()), 0));
    form->addRow(tr("Debug on"), place);
    keep(group + "on", [place] { return place->currentData(); });
    addText(tr("Script or executable"), group + "script", tr("This file"));
    addText(tr("Arguments"), group + "arguments", {});
    addText(tr("Environment"), group + "environment", tr("NAME=VALUE, divided by spaces"));
    addText(tr("Working folder"), group + "workingFolder", tr("The script's"));
    addSwitch(tr("Full debugging: slower, with variables and tiles"), group + "full", true);
    addSwitch(tr("Stop as each of the script's kernels first starts"), group + "breakOnLaunch", false);
    addSwitch(tr("Hybrid: also stop in host Python (needs debugpy) and in C++"), group + "hybrid", false);
    addText(tr("Stop in C++ functions"), group + "functions", tr("Such as tvm::arith::Analyzer::Simplify"));
    addText(tr("More libraries to read"), group + "libraries", tr("Parts of their names; TVM's are always read"));
    const QString debugger = findCudaTool("cuda-gdb", findInterpreter(options.python, file));
    addText(tr("cuda-gdb, for all files"), "debug/cudaGdb", debugger.isEmpty() ? tr("None was found") : debugger);
    addText(tr("Debug folder, for all files"), "debug/folder", cacheFolder() + "/debug");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

} // namespace tilescope
