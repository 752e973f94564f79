#pragma once

#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/probe/probe_pool.h"

namespace tilescope {

/// Finds out, in the background, which compilers and tools an interpreter has. Its host must be ready.
class Doctor : public QObject {
    Q_OBJECT

public:
    struct Row {
        enum class Verdict { Fine, Missing, Note };

        Verdict verdict = Verdict::Note;
        QString name;
        QString text;
    };

    Doctor(Interpreter interpreter, ProbePool& pool);
    ~Doctor() override { m_pool.cancel(m_request); }

    const std::vector<Row>& rows() const { return m_rows; }
    bool isDone() const { return m_isDone; }

signals:
    void progressed();

private:
    void add(bool isFine, const QString& name, const QString& text);
    void examine(size_t dialect);
    void finish();

    Interpreter m_interpreter;
    ProbePool& m_pool;
    RemoteHost* m_remote;
    LocalGpu m_gpu;
    qint64 m_request = 0;
    std::vector<Row> m_rows;
    bool m_isDone = false;
};

} // namespace tilescope
