#include "analysis/runtime/hosts/host_names.h"

#include "analysis/runtime/storage/storage.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class HostNames {
    Q_DECLARE_TR_FUNCTIONS(Host)
};

HostSpec sshHost(const QString& name)
{
    static const QRegularExpression form(R"(\Assh://(?:(\w[\w.@-]*)@)?(\w[\w.-]*)(?::(\d{1,5}))?/?\z)");
    const auto match = form.match(name);
    if (!match.hasMatch())
        return {.name = name,
                .error = HostNames::tr("'%1' is not ssh://[USER@]NAME[:PORT]. USER and NAME begin with a letter or a "
                                       "digit, and have no spaces")
                             .arg(name)};
    QStringList command{"ssh", "-T"};
    // With nobody to ask, ssh would try empty passwords, which some servers count against the user.
    if (qEnvironmentVariableIsEmpty("SSH_ASKPASS"))
        command += {"-o", "BatchMode=yes"};
    for (const auto& [option, group] : {std::pair{"-l", 1}, {"-p", 3}}) {
        if (!match.captured(group).isEmpty())
            command += {option, match.captured(group)};
    }
    return {name, command + QStringList{"--", match.captured(2)}};
}

HostSpec definedHost(const QString& name, const Project* project)
{
    const ProjectPtr own = readProject(configFolder(), true);
    for (const Project* source : {own.get(), project}) {
        if (source && !source->problems.empty()) {
            const auto& [line, message] = source->problems.front();
            return {.name = name, .error = source->file + ':' + QString::number(line) + ": " + message};
        }
        if (source && source->hosts.contains(name))
            return source->hosts[name];
    }
    const QStringList names = hostNames(project);
    QString error =
        HostNames::tr(
            "No host is named '%1'. Use simulator, gpu or ssh://[USER@]NAME, or define [hosts.NAME] in %2 or in "
            "the settings of a trusted project")
            .arg(name, ownHostsFile());
    if (!names.isEmpty())
        error += ". " + HostNames::tr("The hosts are: %1").arg(names.join(", "));
    return {.name = name, .error = error};
}

} // namespace

QString ownHostsFile()
{
    return configFolder() + "/tilescope.toml";
}

QStringList hostNames(const Project* project)
{
    QStringList names = readProject(configFolder(), true)->hosts.keys();
    names += project ? project->hosts.keys() : QStringList();
    names.removeDuplicates();
    return names;
}

std::optional<HostSpec> namedHost(const QString& place, const QString& python)
{
    if (place.isEmpty() || place == "simulator" || place == "gpu")
        return std::nullopt;
    return HostSpec{place, {}, python};
}

std::optional<HostSpec> resolveHost(const std::optional<HostSpec>& named, const Project* project)
{
    if (!named)
        return std::nullopt;
    HostSpec host = named->name.startsWith("ssh:") ? sshHost(named->name) : definedHost(named->name, project);
    host.python = !named->python.isEmpty() ? named->python : !host.python.isEmpty() ? host.python : "python3";
    if (host.error.isEmpty() && (host.name.startsWith('-') || host.python.startsWith('-')))
        host.error = HostNames::tr("Neither a host's name nor its Python may begin with -");
    return host;
}

} // namespace tilescope
