#pragma once

#include <QSocketNotifier>

#include <csignal>
#include <functional>
#include <optional>
#include <termios.h>

namespace tilescope {

/// Lends our input and output to a process on another machine. If they are a terminal, that process gets one too, which
/// does the echoing and the editing for as long as this object lives.
class OwnStreams {
public:
    /// `typed` gets one piece of the input, and another after each `readOn`. The last is empty.
    explicit OwnStreams(std::function<void(const QByteArray&)> typed);
    Q_DISABLE_COPY_MOVE(OwnStreams)
    ~OwnStreams();

    /// The rows and columns of the terminal, if it is one.
    std::optional<std::pair<int, int>> window() const;
    void readOn() { m_input.setEnabled(true); }
    /// Returns false if nobody is reading.
    static bool print(QByteArrayView bytes, bool isError);

private:
    QSocketNotifier m_input;
    std::optional<termios> m_earlierMode;
};

/// Of SIGINT and SIGTERM.
void handleInterrupts(const struct sigaction& action, const std::function<void()>& during);
/// While `during` runs an event loop, SIGINT and SIGTERM do not end us, but have that loop call `interrupted`.
void catchInterrupts(const std::function<void(int signal)>& interrupted, const std::function<void()>& during);

} // namespace tilescope
