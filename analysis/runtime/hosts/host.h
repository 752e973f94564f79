#pragma once

#include <QMap>
#include <QProcess>

#include <chrono>
#include <functional>
#include <memory>

namespace tilescope {

struct ProcessSpec {
    enum class Streams {
        Apart,
        Merged, ///< Errors come as output.
        Ours,   ///< It takes over our terminal, and is the user's to end.
    };

    /// What only another machine has a use for.
    struct Remote {
        QString scratch{};  ///< A folder there, which is made for it and removed after it.
        QString reports{};  ///< A folder here. What the launcher adds to its copy comes back, until that is removed.
        QString terminal{}; ///< Nothing is run, and these are the streams of a terminal that gets this path.
        bool isVerbatim = false; ///< Otherwise the paths of copies in its output become those of our files.
        bool isResident = false; ///< It is no reason to keep the link.
    };

    QString program;
    QStringList arguments{};
    QString workingFolder{};
    /// It never leaves this machine. Another has its own.
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    Streams streams = Streams::Apart;
    bool tidiesUp = false;         ///< If we die, it gets SIGTERM rather than SIGKILL.
    std::chrono::seconds grace{0}; ///< If we end it, the time from a SIGTERM to the SIGKILL.
    /// It has no terminal on which to ask for a password. The end of its input takes the place of the SIGTERM.
    bool isLink = false;
    QMap<QString, QString> variables{}; ///< On top of the environment, on any host.
    Remote remote{};
};

struct Exit {
    enum class Way { Returned, Killed, NotStarted, Lost };

    Way way = Way::Returned;
    int code = 0;    ///< The status or the signal.
    QString error{}; ///< Why it did not start, or how the link to it was lost.

    /// `python3 was killed by signal 9`
    QString describe(const QString& program) const;
};

class Process;

/// What a host does for one process. It emits that one's signals, and ends it on being destroyed.
class Channel {
public:
    virtual ~Channel() = default;

    virtual qint64 id() const = 0;
    virtual void write(const QByteArray& bytes) = 0;
    virtual void closeInput() = 0;
    virtual QIODevice& output() = 0;
    virtual QByteArray takeErrors() = 0;
    virtual void signal(int number, bool isForGroup) = 0;
};

/// The machine that programs run on: this one, unless it is a `RemoteHost`. All of them are started and ended here,
/// and none is waited for.
class Host : public QObject {
    Q_OBJECT

public:
    /// It lives as long as the application, and then sees its processes out.
    static Host& local();
    ~Host() override;

    /// For a process that one of ours has started.
    void signal(qint64 process, int number) const;
    void killGroup(qint64 leader) const;
    /// While `during` runs, SIGINT and SIGTERM are for that process, which shares our terminal, and not for us.
    static void passInterruptsOn(qint64 process, const std::function<void()>& during);
    /// On this machine. It shares no stream with us, and outlives us.
    static bool startDetached(const QString& program, const QStringList& arguments);

    // Another machine tells only of the few that probe/host/main.py lists.
    virtual QString variable(const QString& name, const QString& usual = {}) const;
    virtual QString findProgram(const QString& name) const;
    /// A path, or a text with paths in it, as the host's programs must be given it.
    virtual QString there(const QString& text) const { return text; }
    /// Where the copy of that path lies, whether or not there is one yet.
    virtual QString placeOf(const QString& path) const { return path; }
    /// The reverse of both.
    virtual QByteArray here(QByteArray text) const { return text; }

protected:
    using QObject::QObject;

private:
    friend class Process;

    virtual std::unique_ptr<Channel> open(Process& process, const ProcessSpec& spec);
    /// A negative receiver is a group.
    virtual void sendSignal(qint64 receiver, int number) const;
};

/// As one word for /bin/sh.
QString shellQuoted(QString word);

/// A program on a host. It ends with this object, and so does its process group.
class Process : public QObject {
    Q_OBJECT

public:
    /// No signal comes from inside the constructor.
    Process(Host& host, const ProcessSpec& spec, QObject* parent = nullptr)
        : QObject(parent), m_channel(host.open(*this, spec))
    {
    }

    /// 0 once it has ended, and until another machine has said.
    qint64 id() const { return m_channel->id(); }
    /// Does nothing once it has ended.
    void write(const QByteArray& bytes) { m_channel->write(bytes); }
    void closeInput() { m_channel->closeInput(); }
    QIODevice& output() { return m_channel->output(); }
    QByteArray takeErrors() { return m_channel->takeErrors(); }
    void signal(int number) const { m_channel->signal(number, false); }
    void signalGroup(int number) const { m_channel->signal(number, true); }

signals:
    void printed();
    void printedErrors();
    /// Exactly once, also if it could not start.
    void ended(const tilescope::Exit& exit);

private:
    std::unique_ptr<Channel> m_channel;
};

} // namespace tilescope
