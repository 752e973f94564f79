#include "app/cli/baseline_texts.h"

#include "analysis/runtime/hosts/host.h"
#include "analysis/runtime/storage/save_file.h"
#include "analysis/runtime/storage/text_file.h"

#include <QCoreApplication>
#include <QDir>
#include <QEventLoop>
#include <QTemporaryDir>

namespace tilescope {
namespace {

class BaselineText {
    Q_DECLARE_TR_FUNCTIONS(Baseline)
};

/// Empty if it fails.
std::optional<QByteArray> askGit(const QString& folder, const QStringList& arguments)
{
    Process git(Host::local(), {"git", arguments, folder});
    QEventLoop waiting;
    bool hasSucceeded = false;
    QObject::connect(&git, &Process::ended, &waiting, [&](const Exit& exit) {
        hasSucceeded = exit.way == Exit::Way::Returned && exit.code == 0;
        waiting.quit();
    });
    waiting.exec();
    return hasSucceeded ? std::optional(git.output().readAll()) : std::nullopt;
}

BaselineTexts readRevision(const QString& revision, const QString& script, const QString& folder)
{
    const auto commit = askGit(folder, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
    const QString root = QFile::decodeName(askGit(folder, {"rev-parse", "--show-toplevel"}).value_or("\n").chopped(1));
    const QString name = QString::fromLatin1(commit.value_or("")).trimmed();
    const auto changes =
        commit ? askGit(root, {"diff", "-z", "--name-status", "--no-renames", name, "--"}) : std::nullopt;
    if (!changes)
        return {.error = BaselineText::tr("--baseline: '%1' is neither a file nor a git revision here").arg(revision)};
    if (!script.isEmpty() && isCppPath(script)
        && !askGit(folder, {"cat-file", "-e", name + ":./" + QFileInfo(script).fileName()}))
        return {.error = BaselineText::tr("--baseline: %1 is not in %2").arg(script, revision)};

    BaselineTexts found;
    const QTemporaryDir copies;
    const QByteArrayList fields = changes->split('\0');
    for (qsizetype at = 0; at + 1 < fields.size() && found.error.isEmpty(); at += 2) {
        const QString file = QFile::decodeName(fields[at + 1]);
        const QString path = QDir(root).filePath(file);
        const bool isScript = !script.isEmpty() && QFileInfo(path) == QFileInfo(script);
        if (fields[at] != "M" || (isCppPath(script) ? !isCppPath(file) && !file.endsWith(".h") : !file.endsWith(".py")))
            continue;
        if (isCppPath(script) && !isScript) {
            if (!file.endsWith(".cu"))
                found.error = BaselineText::tr("--baseline: the header %1 has changed since %2, and only the script's "
                                               "own text can be put back")
                                  .arg(file, revision);
            continue;
        }
        // As a file, it is decoded as the present one is.
        const QString copy = copies.filePath(QFileInfo(file).fileName());
        found.error = saveFile(copy, askGit(root, {"cat-file", "blob", name + ':' + file}).value_or(QByteArray()));
        const TextFile text = readTextFile(copy);
        found.texts[isScript ? QFileInfo(script).absoluteFilePath() : path] = QString::fromUtf8(text.utf8);
        found.error += text.error;
    }
    return found;
}

} // namespace

BaselineTexts readBaseline(const QString& baseline, const QString& script, const QString& folder)
{
    if (!QFileInfo(baseline).isFile())
        return readRevision(baseline, script, folder);
    if (script.isEmpty())
        return {.error = BaselineText::tr("--baseline: a file stands for the script. With -m, give a git revision")};
    const TextFile file = readTextFile(baseline);
    return {{{QFileInfo(script).absoluteFilePath(), QString::fromUtf8(file.utf8)}}, file.error};
}

} // namespace tilescope
