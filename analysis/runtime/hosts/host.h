#pragma once

#include <QProcess>

#include <chrono>
#include <functional>

namespace tilescope {

struct ProcessSpec {
    enum class Streams {
        Apart,
        Merged, ///< Errors come as output.
        Ours,   ///< It takes over our terminal, and is the user's to end.
    };

    QString program;
    QStringList arguments{};
    QString workingFolder{};
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    Streams streams = Streams::Apart;
    bool tidiesUp = false;         ///< If we die, it gets SIGTERM rather than SIGKILL.
    std::chrono::seconds grace{0}; ///< If we end it, the time from a SIGTERM to the SIGKILL.
};

struct Exit {
    enum class Way { Returned, Killed, NotStarted };

    Way way = Way::Returned;
    int code = 0;    ///< The status or the signal.
    QString error{}; ///< Why it did not start.

    /// `python3 was killed by signal 9`
    QString describe(const QString& program) const;
};

/// The machine that programs run on. All of them are started and ended here, and none is waited for.
class Host : public QObject {
    Q_OBJECT

public:
    /// It lives as long as the application, and then sees its processes out.
    static Host& local();
    ~Host() override;

    /// For a process that one of ours has started.
    void signal(qint64 process, int number) const;
    void killGroup(qint64 leader) const;
    /// While `during` runs, a SIGINT is for that process, which shares our terminal, and not for us.
    void passInterruptsOn(qint64 process, const std::function<void()>& during) const;
    /// It shares no stream with us, and outlives us.
    bool startDetached(const QString& program, const QStringList& arguments) const;

private:
    friend class Process;
    using QObject::QObject;

    void start(QProcess& process, const ProcessSpec& spec) const;
    void end(QProcess* process, std::chrono::seconds grace);
};

/// A program on a host. It ends with this object, and so does its process group.
class Process : public QObject {
    Q_OBJECT

public:
    /// No signal comes from inside the constructor.
    Process(Host& host, const ProcessSpec& spec, QObject* parent = nullptr);
    ~Process() override;

    /// 0 once it has ended.
    qint64 id() const { return m_process->processId(); }
    /// Does nothing once it has ended.
    void write(const QByteArray& bytes);
    void closeInput() { m_process->closeWriteChannel(); }
    QIODevice& output() { return *m_process; }
    QByteArray takeErrors() { return m_process->readAllStandardError(); }
    void signal(int number) const { m_host.signal(id(), number); }

signals:
    void printed();
    void printedErrors();
    /// Exactly once, also if it could not start.
    void ended(const tilescope::Exit& exit);

private:
    Host& m_host;
    QProcess* m_process;
    std::chrono::seconds m_grace;
};

} // namespace tilescope
