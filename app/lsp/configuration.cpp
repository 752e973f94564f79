#include "app/lsp/configuration.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "app/lsp/rpc.h"

#include <QDir>
#include <QJsonDocument>

namespace tilescope::lsp {

Configuration::Configuration() : m_usualPython(Settings().value("python").toString()) {}

QStringList Configuration::apply(const QJsonObject& values)
{
    QStringList problems;
    const auto isGiven = [&](const char* key, QJsonValue::Type type, const QString& wanted) {
        const QJsonValue value = values[key];
        if (value.type() == type || value.isNull())
            return true;
        if (!value.isUndefined())
            problems.append(Rpc::tr("Tilescope's option %1 must be %2").arg(key, wanted));
        return false;
    };
    const auto readSwitch = [&](const char* key, bool& value, bool usual) {
        if (isGiven(key, QJsonValue::Bool, Rpc::tr("true or false")))
            value = values[key].toBool(usual);
    };
    readSwitch("trusted", m_isTrusted, false);
    readSwitch("static", m_isStatic, false);
    readSwitch("inlayHints", showsHints, true);
    readSwitch("codeLens", showsLenses, true);
    if (isGiven("pythonPath", QJsonValue::String, Rpc::tr("a path")))
        m_python = values["pythonPath"].toString();
    if (isGiven("host", QJsonValue::String, Rpc::tr("a name in [hosts], or ssh://[USER@]NAME")))
        m_host = values["host"].toString();

    if (isGiven("ignore", QJsonValue::Array, Rpc::tr("a list of codes")))
        m_ignored = toStringList(values["ignore"]);

    const QJsonValue target = values["target"];
    if (target.isObject() || isGiven("target", QJsonValue::String, Rpc::tr("a name such as sm_80"))) {
        const QString text =
            target.isObject() ? QString::fromUtf8(QJsonDocument(target.toObject()).toJson()) : target.toString();
        const ParsedTarget parsed = parseTarget(text.isEmpty() ? "auto" : text);
        if (parsed.error.isEmpty())
            m_target = text.isEmpty() ? std::nullopt : std::optional(parsed.target);
        else
            problems.append(Rpc::tr("Tilescope's option target: %1").arg(parsed.error));
    }
    return problems;
}

QString Configuration::workspaceFolderOf(const QString& path) const
{
    QString innermost;
    for (const QString& folder : folders) {
        if (leadsThrough(path, folder) && folder.size() > innermost.size())
            innermost = folder;
    }
    return innermost;
}

bool Configuration::isVouchedFor(const QString& path) const
{
    return (m_isTrusted && (folders.isEmpty() || isInside(path, folders))) || isTrusted(path);
}

QString Configuration::interpreter() const
{
    if (m_python.isEmpty())
        return m_usualPython;
    if (m_python.startsWith("~/"))
        return QDir::homePath() + m_python.mid(1);
    const QString inWorkspace = QDir::cleanPath(QDir(folders.value(0, ".")).absoluteFilePath(m_python));
    return m_python.contains('/') || QFileInfo(inWorkspace).isDir() ? inWorkspace : m_python;
}

QString Configuration::untrustedHomeOfInterpreter() const
{
    // The workspace's own settings may have named it, so a file that is trusted elsewhere must not start it, nor be
    // sent to a host of theirs.
    const bool hasHost = namedHost(m_host).has_value();
    if (!hasHost && (m_python.isEmpty() || !interpreter().contains('/')))
        return {};
    const auto home = std::ranges::find_if(folders, [this, hasHost](const QString& folder) {
        return (hasHost || leadsThrough(interpreter(), folder)) && !isVouchedFor(folder);
    });
    return home == folders.end() ? QString() : *home;
}

bool Configuration::mayRun(const QString& path) const
{
    return !m_isStatic && !path.isEmpty() && isVouchedFor(path) && untrustedHomeOfInterpreter().isEmpty();
}

QString Configuration::folderToTrust(const QString& path) const
{
    if (m_isStatic || path.isEmpty())
        return {};
    if (isVouchedFor(path))
        return untrustedHomeOfInterpreter();
    const QString folder = workspaceFolderOf(path);
    const QString own = folder.isEmpty() ? folderAround(path) : folder;
    // If that is trusted, the file is a link to somewhere else.
    return isVouchedFor(own) && QFileInfo::exists(path) ? QFileInfo(path).canonicalFilePath().section('/', 0, -2) : own;
}

Options Configuration::optionsFor(const QString& path) const
{
    Options options;
    options.mayRun = mayRun(path);
    options.python = interpreter();
    options.isPythonUsual = m_python.isEmpty();
    options.environmentHomes = trustedFolders();
    if (m_isTrusted)
        options.environmentHomes += folders.isEmpty() ? QStringList{"/"} : folders;
    options.host = namedHost(m_host);
    options.target = m_target;
    options.lastStageOfOthers = Stage::Resources;
    options.isInteractive = true;
    options.keepsAllListings = false;
    options.ignoredCodes = m_ignored;
    return options;
}

} // namespace tilescope::lsp
