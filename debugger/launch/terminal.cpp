#include "debugger/launch/terminal.h"

#include <QRegularExpression>
#include <QSocketNotifier>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

namespace tilescope {

QString PlainText::decode(QByteArrayView bytes)
{
    static const QRegularExpression code(R"(\e(?:\[[0-?]*[ -/]*[@-~]|\][^\a\e\n]*(?:\a|\e\\)|[ -/]*[0-Z\\^-~]))");
    static const QRegularExpression start(R"(\e(?:\[[ -?]{0,64}|\][^\a\e\n]{0,2048}\e?|[ -/])?\z)");
    QString text = std::exchange(m_unfinished, {}) + m_decoder.decode(bytes);
    text.remove(code);
    m_unfinished = start.match(text).captured();
    return text.chopped(m_unfinished.size());
}

Terminal::Terminal(QObject* parent) : QObject(parent), m_ours(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC))
{
    std::array<char, 128> name{};
    if (m_ours < 0 || grantpt(m_ours) != 0 || unlockpt(m_ours) != 0 || ptsname_r(m_ours, name.data(), name.size()) != 0)
        return;
    m_theirs = open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (termios mode{}; tcgetattr(m_theirs, &mode) == 0) {
        mode.c_oflag &= ~static_cast<tcflag_t>(OPOST);
        tcsetattr(m_theirs, TCSANOW, &mode);
        m_path = QString::fromLocal8Bit(name.data());
    }
    connect(new QSocketNotifier(m_ours, QSocketNotifier::Read, this), &QSocketNotifier::activated, this,
            &Terminal::drain);
}

Terminal::Terminal(Host& host, const QString& path, QObject* parent)
    : QObject(parent), m_remote(new Process(host, {.program = {}, .remote = {.terminal = path}}, this)), m_path(path)
{
    connect(m_remote, &Process::printed, this, [this] { emit printed(m_text.decode(m_remote->output().readAll())); });
}

Terminal::~Terminal()
{
    delete findChild<QSocketNotifier*>();
    close(m_theirs);
    close(m_ours);
}

void Terminal::drain()
{
    // A program that prints without end must not keep us here.
    constexpr int mostReads = 64;
    std::array<char, 4096> buffer{};
    QString text;
    ssize_t count = 0;
    for (int reads = 0; reads < mostReads && (count = read(m_ours, buffer.data(), buffer.size())) > 0; ++reads)
        text += m_text.decode(QByteArrayView(buffer.data(), count));
    if (!text.isEmpty())
        emit printed(text);
}

void Terminal::type(const QString& text) const
{
    const QByteArray bytes = text.toUtf8();
    if (m_remote)
        return m_remote->write(bytes);
    [[maybe_unused]] const ssize_t written = write(m_ours, bytes.constData(), static_cast<size_t>(bytes.size()));
}

} // namespace tilescope
