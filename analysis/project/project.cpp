#include "analysis/project/project.h"

#include "analysis/base/spelling.h"

#include <QCoreApplication>
#include <QDir>
#include <toml++/toml.h>

namespace tilescope {
namespace {

QRegularExpression patternOf(const QString& glob)
{
    static const QRegularExpression part(R"(\*\*/|\*\*|\*|\?|[^*?]+)");
    static const QHash<QString, QString> wildcards{{"**/", "(?:.*/)?"}, {"**", ".*"}, {"*", "[^/]*"}, {"?", "[^/]"}};
    QString pattern;
    for (const QRegularExpressionMatch& match : part.globalMatch(QDir::cleanPath(glob)))
        pattern += wildcards.value(match.captured(), QRegularExpression::escape(match.captured()));
    // As in .gitignore, a bare name matches at any depth.
    return QRegularExpression((glob.contains('/') ? "^" : "(?:^|/)") + pattern + "(?:/|$)");
}

class ProjectReader {
    Q_DECLARE_TR_FUNCTIONS(Project)

public:
    ProjectReader(const QString& root, bool isTrusted) : m_project{root}
    {
        const bool hasOwnFile = QFileInfo::exists(root + "/tilescope.toml");
        m_project.file = root + (hasOwnFile ? "/tilescope.toml" : "/pyproject.toml");
        const toml::table packaging = parse("pyproject.toml", isTrusted && !hasOwnFile);
        const toml::table own = parse("tilescope.toml", isTrusted);
        readPackaging(packaging);
        const toml::node* settings = hasOwnFile ? &own : packaging.at_path("tool.tilescope").node();
        if (const toml::table* table = settings && isTrusted ? tableIn(*settings, "tool.tilescope") : nullptr)
            readSettings(*table);
        std::ranges::stable_sort(m_project.problems, {}, &Project::Problem::line);
    }

    Project take() { return std::move(m_project); }

private:
    static QString textOf(std::string_view text) { return QString::fromUtf8(QByteArrayView(text)); }

    static QStringList textsIn(const toml::node* node)
    {
        QStringList texts;
        if (node && node->is_string())
            texts = textOf(node->as_string()->get()).split(' ', Qt::SkipEmptyParts);
        for (size_t i = 0; node && node->is_array() && i < node->as_array()->size(); ++i)
            texts.append(textOf((*node->as_array())[i].value_or(std::string_view())));
        return texts;
    }

    toml::table parse(const QString& name, bool isOurs)
    {
        QFile file(m_project.root + '/' + name);
        if (!QFileInfo(file).isFile())
            return {};
        if (!file.open(QIODevice::ReadOnly) && isOurs)
            m_project.problems.push_back({1, file.errorString()});
        const QByteArray bytes = file.isOpen() ? file.readAll() : QByteArray();
        m_project.digest += QByteArray::number(quint64{qHash(bytes, 0)}) + ' ';
        try {
            return toml::parse(std::string_view(bytes.constData(), static_cast<size_t>(bytes.size())));
        } catch (const toml::parse_error& error) {
            // Another tool's mistake in pyproject.toml is not ours to report.
            if (isOurs && (name == "tilescope.toml" || bytes.contains("tilescope")))
                m_project.problems.push_back(
                    {static_cast<int>(error.source().begin.line), textOf(error.description())});
            return {};
        }
    }

    void readPackaging(const toml::table& table)
    {
        const auto at = [&table](const char* path) { return textsIn(table.at_path(path).node()); };
        const QStringList folders = QStringList{".", "src"} + at("tool.pytest.ini_options.pythonpath")
                                    + at("tool.pytest.pythonpath") + at("tool.setuptools.packages.find.where")
                                    + textsIn(table["tool"]["setuptools"]["package-dir"][""].node());
        for (const QString& folder : folders) {
            if (const QString path = absolute(folder);
                QFileInfo(path).isDir() && !(folder == "src" && QFileInfo::exists(path + "/__init__.py")))
                m_project.importRoots.append(path);
        }
        m_project.importRoots.removeDuplicates();
        m_project.requirements = at("project.dependencies");
        if (QFile file(m_project.root + "/requirements.txt");
            QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly))
            m_project.requirements +=
                QString::fromUtf8(file.readAll()).split('\n').filter(QRegularExpression(R"(^\w[^/@]*$)"));
        if (const QStringList files = at("tool.pytest.ini_options.python_files") + at("tool.pytest.python_files");
            !files.isEmpty())
            m_project.testFiles = files;
    }

    void readSettings(const toml::table& table)
    {
        for (const auto& [key, node] : table) {
            const QString name = textOf(key.str());
            if (!isKnown(key, {"python", "targets", "exclude", "ignore", "tests", "env", "limits", "hosts"}))
                continue;
            if (name == "python") {
                const QString python = stringIn(node, name);
                m_project.python = !python.isEmpty() && (python.contains('/') || QFileInfo::exists(absolute(python)))
                                       ? absolute(python)
                                       : python;
            } else if (name == "targets") {
                readTargets(node);
            } else if (name == "exclude") {
                std::ranges::transform(listIn(node, name), std::back_inserter(m_project.excluded), patternOf);
            } else if (name == "ignore") {
                m_project.ignoredCodes = listIn(node, name);
            } else if (name == "tests") {
                readSearched(node);
            } else if (const toml::table* inner = tableIn(node, name)) {
                name == "env" ? readEnvironment(*inner) : name == "hosts" ? readHosts(*inner) : readLimits(*inner);
            }
        }
    }

    void readTargets(const toml::node& node)
    {
        for (const QString& name : listIn(node, "targets")) {
            if (const ParsedTarget parsed = parseTarget(name); parsed.error.isEmpty())
                m_project.targets.push_back(parsed.target);
            else
                complain(node.source(), parsed.error);
        }
    }

    void readSearched(const toml::node& node)
    {
        m_project.searched.emplace();
        for (const QString& place : listIn(node, "tests")) {
            m_project.searched->append(absolute(place));
            if (!QFileInfo::exists(absolute(place)))
                complain(node.source(), tr("tests: there is no %1").arg(place));
        }
    }

    void readEnvironment(const toml::table& table)
    {
        for (const auto& [key, node] : table)
            m_project.environment.insert(textOf(key.str()), stringIn(node, textOf(key.str())));
    }

    void readLimits(const toml::table& table)
    {
        for (const auto& [key, node] : table) {
            if (!isKnown(key, {"registers", "spill_bytes", "shared_bytes"}))
                continue;
            if (node.is_integer() && node.as_integer()->get() >= 0)
                m_project.limits.insert(textOf(key.str()), node.as_integer()->get());
            else
                complain(node.source(), tr("%1 must be a whole number, 0 or more").arg(textOf(key.str())));
        }
    }

    void readHosts(const toml::table& table)
    {
        for (const auto& [key, node] : table) {
            const QString name = textOf(key.str());
            if (name.isEmpty() || name.startsWith('-') || name.startsWith("ssh:") || name == "simulator"
                || name == "gpu")
                complain(key.source(),
                         tr("A host cannot be named simulator or gpu, nor begin with - or ssh:, and this is '%1'")
                             .arg(name));
            else if (const toml::table* fields = tableIn(node, "hosts." + name))
                readHost(m_project.hosts[name] = {name}, *fields);
        }
    }

    void readHost(HostSpec& host, const toml::table& table)
    {
        const size_t before = m_project.problems.size();
        for (const auto& [key, node] : table) {
            if (isKnown(key, {"command", "python"}) && key == "command")
                host.command = listIn(node, "command");
            else if (key == "python")
                host.python = stringIn(node, "python");
        }
        if (host.command.isEmpty() && m_project.problems.size() == before)
            complain(table.source(), tr("hosts.%1 needs a command, such as [\"ssh\", \"gpu1\"]").arg(host.name));
    }

    bool isKnown(const toml::key& key, const QStringList& names)
    {
        const QString name = textOf(key.str());
        if (!names.contains(name))
            complain(key.source(),
                     tr("There is no setting %1; the nearest is %2").arg(name, nearestSpelling(name, names)));
        return names.contains(name);
    }

    QString stringIn(const toml::node& node, const QString& name)
    {
        if (!node.is_string())
            complain(node.source(), tr("%1 must be text in quotes").arg(name));
        return textOf(node.value_or(std::string_view()));
    }

    QStringList listIn(const toml::node& node, const QString& name)
    {
        if (node.is_array() && !textsIn(&node).contains(QString()))
            return textsIn(&node);
        complain(node.source(), tr("%1 must be a list of texts in quotes, such as [\"a\", \"b\"]").arg(name));
        return {};
    }

    const toml::table* tableIn(const toml::node& node, const QString& name)
    {
        if (!node.is_table())
            complain(node.source(), QCoreApplication::translate("Project", "%1 must be a table").arg(name));
        return node.as_table();
    }

    void complain(const toml::source_region& where, const QString& message)
    {
        m_project.problems.push_back({static_cast<int>(where.begin.line), message});
    }

    QString absolute(const QString& path) const { return QDir::cleanPath(QDir(m_project.root).absoluteFilePath(path)); }

    Project m_project;
};

} // namespace

QString Project::relative(const QString& path) const
{
    return path.startsWith(root + '/') ? path.mid(root.size() + 1) : path;
}

bool Project::excludes(const QString& path) const
{
    return std::ranges::any_of(excluded,
                               [inside = relative(path)](const auto& pattern) { return inside.contains(pattern); });
}

bool Project::searches(const QString& path) const
{
    return !searched || std::ranges::any_of(*searched, [&path](const QString& place) {
        return (path + '/').startsWith(place + '/');
    });
}

QString Project::otherBackEndOf(const QString& path) const
{
    static const QRegularExpression folder(
        R"((?:^|/)(_?(?:ascend|npu|xpu|hpu|mlu|cambricon|kunlunxin|mthreads|musa|metax|iluvatar))/)",
        QRegularExpression::CaseInsensitiveOption);
    return folder.match(relative(path)).captured(1);
}

bool Project::isTestFile(const QString& path) const
{
    return QDir::match(testFiles, path.section('/', -1));
}

QString projectRootOf(const QString& path)
{
    for (QString folder = QDir::cleanPath(path); folder.startsWith('/') && folder.size() > 1;
         folder = folder.section('/', 0, -2)) {
        // Anyone can leave such a file in /tmp, above everybody's.
        const auto marks = [&folder](const char* name) { return QFileInfo::exists(folder + name); };
        if (std::ranges::any_of(std::array{"/tilescope.toml", "/pyproject.toml", "/setup.py", "/.git"}, marks))
            return folder == QDir::tempPath() || folder == "/tmp" ? QString() : folder;
    }
    return {};
}

QString folderAround(const QString& file)
{
    const QString root = projectRootOf(file);
    // A home folder may be under version control, and is more than anybody means to trust.
    return root.isEmpty() || (QDir::homePath() + '/').startsWith(root + '/') ? QFileInfo(file).path() : root;
}

QString projectFolderOf(const QString& path)
{
    const QString root = projectRootOf(path);
    return !root.isEmpty() ? root : QFileInfo(path).isDir() ? path : QFileInfo(path).path();
}

ProjectPtr readProject(const QString& root, bool isTrusted)
{
    return std::make_shared<const Project>(ProjectReader(root, isTrusted).take());
}

} // namespace tilescope
