#pragma once

#include "analysis/model/compiled.h"

#include <set>

namespace tilescope {

/// One compile that the debugged script has made: its generated source, and the way between that and Python.
class DeviceCode {
public:
    /// Null if the launcher's report cannot be read.
    static std::shared_ptr<const DeviceCode> fromReport(const QJsonObject& report);
    /// `compiled` has a listing of the kind `cuda`, and its sites name their files.
    DeviceCode(QString file, Compiled compiled);

    const QString& file() const { return m_file; }
    const Compiled& compiled() const { return m_compiled; }
    const Listing& listing() const { return *m_listing; }
    /// The Python statements that a line of the source comes from, the kernel's first. Empty if none.
    const Site& pythonAt(int line) const;
    const CompiledLaunch* launchAt(int line) const;

    /// The lines at which each execution of a Python statement begins.
    std::vector<int> entriesOf(const QString& pythonFile, int pythonLine) const;
    bool hasCode(int line) const { return line > 0 && line <= std::ssize(m_lines) && at(line).hasCode; }
    bool beginsStatement(int line) const { return hasCode(line) && at(line).isEntry; }
    /// The first line of each kernel.
    std::vector<int> kernelEntries() const;

    /// Where a thread on `line` can next begin another Python statement, or the same one in a serial loop.
    std::set<int> nextStatements(int line) const;
    /// The same for lines of the source itself.
    std::set<int> nextLines(int line) const;

    /// How the source declares a buffer.
    struct Declaration {
        QString name; ///< Empty if the compiler has kept no array for it.
        bool isPointer = false;
        int line = 0;
    };
    Declaration variableOf(const CompiledBuffer& buffer, int line) const;

private:
    struct Line {
        QByteArray code;
        int depth = 0;  ///< Of braces.
        int opener = 0; ///< For a line that closes a block, the line that opened it.
        int kernel = 0; ///< The line of its function's signature.
        bool hasCode = false;
        bool isEntry = false;

        bool isLoop() const { return code.startsWith("for (") || code.startsWith("while ("); }
    };

    const Line& at(int line) const { return m_lines[line - 1]; }
    int siteAt(int line) const { return m_listing->sites[line - 1]; }
    bool isSurrounding(int site) const;
    bool isInsideItsOwnLoop(int line) const;
    std::vector<int> entries(const std::function<bool(int site)>& belongs) const;
    void walk(int from, int depth, const std::function<bool(int line, bool isLoopedBack)>& isStop,
              const std::function<bool(int opener)>& loopsBack, bool isLoopedBack, std::set<int>& found) const;

    QString m_file;
    Compiled m_compiled;
    std::shared_ptr<const Listing> m_listing;
    std::vector<Line> m_lines;
};

using DeviceCodePtr = std::shared_ptr<const DeviceCode>;

} // namespace tilescope
