#pragma once

#include "analysis/runtime/hosts/local_gpu.h"
#include "analysis/runtime/hosts/mirror.h"
#include "analysis/runtime/hosts/stamps.h"

namespace tilescope {

/// A machine behind a command prefix. All its processes share one link, which is made when it is first needed.
class RemoteHost : public Host {
    Q_OBJECT

public:
    enum class State { Closed, Connecting, Ready, Failed };

    /// What it says of itself.
    struct Facts {
        QString python;  ///< The real program, not a shim.
        QString scratch; ///< A temporary folder that ends with the link.
        QString system;  ///< `x86_64 glibc 2.36`
        int cores = 1;
        bool canConfine = false;
        bool hasNvidiaDriver = false;
        std::optional<Target> gpu;
        qint64 memoryBytes = 0;
    };

    /// There is one for each spec, which lives as long as the application. Null for this machine.
    static RemoteHost* of(const std::optional<HostSpec>& spec);
    ~RemoteHost() override;

    const HostSpec& spec() const { return m_spec; }
    State state() const { return m_state; }
    /// Why it has failed, and how to go on; while it is connecting, what its command last said.
    QString message() const;
    /// As of the last time that it was ready.
    const Facts& facts() const { return m_facts; }

    /// One that has failed stays so, and fails all that is asked, until the user wants it again.
    void forgetFailure();
    /// `then` is called from the event loop, unless `owner` goes first.
    void whenReady(QObject* owner, const Mirror::Then& then);
    /// The same, once the files are there too, and the stamps of the host's own are current.
    void send(const Cargo& cargo, QObject* owner, const Mirror::Then& then);
    /// The next files are compared with their copies, and not with what we remember to have sent.
    void doubtCopies();
    /// Unless something of the user's still runs there.
    void closeIfUnused();

    QString variable(const QString& name, const QString& usual) const override;
    QString findProgram(const QString& name) const override;
    QString there(const QString& text) const override;
    QByteArray here(QByteArray text) const override;
    QString placeOf(const QString& path) const override { return m_root + path; }
    bool holds(const QString& path) const { return m_mirror && m_mirror->holds(path); }
    QDateTime copiedAt() const { return m_mirror ? m_mirror->listedAt() : QDateTime(); }
    /// A probe's `manifest` event in our terms, for work that began when the files were as at `copied`.
    QJsonObject adoptManifest(QJsonObject manifest, const QDateTime& copied);

signals:
    void changed();

private:
    friend class RemoteChannel;

    explicit RemoteHost(HostSpec spec);
    std::unique_ptr<Channel> open(Process& process, const ProcessSpec& spec) override;
    void sendSignal(qint64 receiver, int number) const override;
    void receive(const QJsonObject& message, const QByteArray& data);
    void meet(const QJsonObject& hello);
    void settle(State state, const QString& error);
    void hangUp(State state, const QString& reason);

    HostSpec m_spec;
    HostStamps m_stamps;
    State m_state = State::Closed;
    QString m_failure;
    Facts m_facts;
    QJsonObject m_programs;
    QJsonObject m_variables;
    QString m_root;
    std::unique_ptr<Link> m_link;
    std::unique_ptr<Mirror> m_mirror;
    std::unique_ptr<LocalGpu> m_gpu;
    std::vector<Mirror::Then> m_waiting;
    std::map<int, class RemoteChannel*> m_channels;
    int m_lastChannel = 0;
};

/// This machine, if there is no spec.
Host& hostOf(const std::optional<HostSpec>& spec);

} // namespace tilescope
