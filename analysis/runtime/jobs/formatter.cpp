#include "analysis/runtime/jobs/formatter.h"

#include "analysis/syntax/diff.h"

#include <QFileInfo>
#include <QStandardPaths>

namespace tilescope {
namespace {

int startOfLine(const SourceText& text, int index)
{
    return index < text.lineCount() ? text.lineRange(index + 1).begin : text.size();
}

std::vector<quint64> lineHashes(const SourceText& text)
{
    std::vector<quint64> hashes;
    for (int index = 0; index < text.lineCount(); ++index)
        hashes.push_back(qHash(text.text({startOfLine(text, index), startOfLine(text, index + 1)})));
    return hashes;
}

std::vector<TextEdit> editsBetween(const SourceText& before, const SourceText& after)
{
    auto common = commonItems(lineHashes(before), lineHashes(after));
    common.emplace_back(before.lineCount(), after.lineCount());
    std::vector<TextEdit> edits;
    for (std::pair next{0, 0}; const auto& [old, present] : common) {
        if (next != std::pair{old, present})
            edits.push_back({{startOfLine(before, next.first), startOfLine(before, old)},
                             after.text({startOfLine(after, next.second), startOfLine(after, present)})});
        next = {old + 1, present + 1};
    }
    return edits;
}

} // namespace

void Formatter::format(const QString& python, const QString& path, const QByteArray& utf8, const Listener& done)
{
    m_process.reset();
    QString ruff = QStandardPaths::findExecutable("ruff", {QFileInfo(python).path()});
    ruff = ruff.isEmpty() ? QStandardPaths::findExecutable("ruff") : ruff;
    if (ruff.isEmpty())
        return done({}, tr("Formatting needs ruff. Install it with: %1 -m pip install ruff").arg(python));

    m_process = std::make_unique<Process>(
        Host::local(), ProcessSpec{ruff, {"format", "--no-cache", "--stdin-filename", path}, QFileInfo(path).path()});
    m_process->write(utf8);
    m_process->closeInput();
    QObject::connect(m_process.get(), &Process::ended, m_process.get(), [=, this](const Exit& exit) {
        const QByteArray formatted = m_process->output().readAll();
        const QString said = QString::fromUtf8(m_process->takeErrors()).trimmed();
        if (exit.way != Exit::Way::Returned || exit.code != 0)
            done({}, tr("The file was not formatted. %1").arg(said.isEmpty() ? exit.describe("ruff") : said));
        else // it may print nothing for a file that its settings exclude
            done(formatted.isEmpty() ? std::vector<TextEdit>() : editsBetween(SourceText(utf8), SourceText(formatted)),
                 {});
    });
}

} // namespace tilescope
