#pragma once

#include "analysis/model/compiled.h"

#include <set>

namespace tilescope {

/// One compile that the debugged script has made: its generated source, and the way between that and Python.
class DeviceCode {
public:
    /// Null if the launcher's report cannot be read.
    static std::shared_ptr<const DeviceCode> fromReport(const QJsonObject& report);
    /// Of a buffer: what its memory is called, which a view may have changed, and the number of its launch.
    struct Storage {
        QString name;
        std::optional<int> launch{};
    };
    /// `compiled` has a listing of the kind `cuda`, and its sites name their files. `storage` is in its buffers' order.
    DeviceCode(QString file, Compiled compiled, std::vector<Storage> storage = {});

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

    /// A buffer, and how the source declares it.
    struct Declaration {
        const CompiledBuffer* buffer = nullptr;
        QString name;
        bool isPointer = false;
        int line = 0;
    };
    /// Of that line's kernel: for each name, the buffer that it means there, if the compiler has kept an array for it.
    std::vector<Declaration> buffersAt(int line) const;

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

    // device_buffers.cpp
    std::vector<Declaration> arraysNamed(const QString& name, int kernel) const;
    Declaration meantAt(int line, const std::vector<const CompiledBuffer*>& buffers,
                        const std::vector<Declaration>& arrays) const;

    QString m_file;
    Compiled m_compiled;
    std::shared_ptr<const Listing> m_listing;
    std::vector<Storage> m_storage;
    std::vector<Line> m_lines;
};

using DeviceCodePtr = std::shared_ptr<const DeviceCode>;

} // namespace tilescope
