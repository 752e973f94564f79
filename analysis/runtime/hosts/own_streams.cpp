#include "analysis/runtime/hosts/own_streams.h"

#include <atomic>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tilescope {

OwnStreams::OwnStreams(std::function<void(const QByteArray&)> typed) : m_input(STDIN_FILENO, QSocketNotifier::Read)
{
    const bool isTerminal = isatty(STDIN_FILENO) != 0;
    const bool isInFront = !isTerminal || tcgetpgrp(STDIN_FILENO) == getpgrp(); // or a read would stop us
    m_input.setEnabled(isInFront);
    if (termios mode{}; isTerminal && isInFront && isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0
                        && tcgetattr(STDIN_FILENO, &mode) == 0) {
        m_earlierMode = mode;
        mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    }
    QObject::connect(&m_input, &QSocketNotifier::activated, &m_input, [this, typed = std::move(typed)] {
        QByteArray piece(1 << 16, Qt::Uninitialized);
        const ssize_t count = read(STDIN_FILENO, piece.data(), static_cast<size_t>(piece.size()));
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            return;
        m_input.setEnabled(false);
        typed(piece.left(std::max<ssize_t>(count, 0)));
    });
}

OwnStreams::~OwnStreams()
{
    if (m_earlierMode)
        tcsetattr(STDIN_FILENO, TCSANOW, &*m_earlierMode);
}

std::optional<std::pair<int, int>> OwnStreams::window() const
{
    winsize size{};
    if (!m_earlierMode || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return std::nullopt;
    return std::pair<int, int>(size.ws_row, size.ws_col);
}

bool OwnStreams::print(QByteArrayView bytes, bool isError)
{
    pollfd stream{isError ? STDERR_FILENO : STDOUT_FILENO, POLLOUT, 0};
    while (!bytes.isEmpty()) {
        if (const ssize_t count = write(stream.fd, bytes.data(), static_cast<size_t>(bytes.size())); count >= 0)
            bytes = bytes.sliced(count);
        else if (errno == EAGAIN)
            poll(&stream, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void handleInterrupts(const struct sigaction& action, const std::function<void()>& during)
{
    struct sigaction ofInterrupt {};
    struct sigaction ofEnd {};
    sigaction(SIGINT, &action, &ofInterrupt);
    sigaction(SIGTERM, &action, &ofEnd);
    during();
    sigaction(SIGINT, &ofInterrupt, nullptr);
    sigaction(SIGTERM, &ofEnd, nullptr);
}

void catchInterrupts(const std::function<void(int signal)>& interrupted, const std::function<void()>& during)
{
    static const std::atomic<int> bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    static std::atomic<int> latest;
    const QSocketNotifier listener(bell.load(), QSocketNotifier::Read);
    QObject::connect(&listener, &QSocketNotifier::activated, &listener, [&interrupted] {
        if (eventfd_t count = 0; eventfd_read(bell, &count) == 0)
            interrupted(latest);
    });
    struct sigaction ring {};
    ring.sa_flags = SA_RESTART;
    ring.sa_handler = [](int number) {
        latest = number;
        eventfd_write(bell, 1);
    };
    handleInterrupts(ring, during);
}

} // namespace tilescope
