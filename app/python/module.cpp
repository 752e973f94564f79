// tilescope._core: runs a command in this process. The package beside this file turns its JSON into objects.

#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QEventLoop>

#undef slots // Python has a field of that name
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <clocale>
#include <future>
#include <thread>
#include <unistd.h>

namespace tilescope {
namespace {

using Printed = std::tuple<int, std::string, std::string>;

/// A thread with the event loop that compiles need. It keeps the compilers imported from one call to the next.
class Engine {
public:
    Engine() : m_thread([this] { live(); }) { m_isUp.get_future().wait(); }

    ~Engine()
    {
        QMetaObject::invokeMethod(m_loop, &QEventLoop::quit, Qt::QueuedConnection);
        m_thread.join();
    }

    bool isInherited() const { return m_process != getpid(); }
    bool isBusy() const { return m_unfinished > 0; }

    std::future<Printed> run(const QStringList& arguments)
    {
        auto task = std::make_shared<std::packaged_task<Printed()>>([this, arguments] { return execute(arguments); });
        std::future<Printed> result = task->get_future();
        ++m_unfinished;
        QMetaObject::invokeMethod(
            m_loop, [task] { (*task)(); }, Qt::QueuedConnection);
        return result;
    }

private:
    void live()
    {
        int count = 1;
        std::string name = "tilescope";
        std::array<char*, 2> words{name.data(), nullptr};
        std::optional<QCoreApplication> application;
        if (!QCoreApplication::instance()) {
            const std::string locale = std::setlocale(LC_ALL, nullptr); // Qt would leave its own to the whole process
            application.emplace(count, words.data());
            std::setlocale(LC_ALL, locale.c_str());
        }
        Compiler compiler;
        QEventLoop loop;
        m_compiler = &compiler;
        m_loop = &loop;
        m_isUp.set_value();
        loop.exec();
    }

    Printed execute(const QStringList& arguments)
    {
        QString printed;
        QString complaints;
        QTextStream out(&printed);
        QTextStream err(&complaints);
        const ExitStatus status = runCommand(parseCommandLine(arguments), *m_compiler, {out, err});
        --m_unfinished;
        return {status, printed.toStdString(), complaints.toStdString()};
    }

    const pid_t m_process = getpid();
    std::promise<void> m_isUp;
    std::atomic<int> m_unfinished = 0;
    Compiler* m_compiler = nullptr;
    QEventLoop* m_loop = nullptr;
    std::thread m_thread;
};

Engine* engine = nullptr;

Printed runReleased(const std::vector<std::string>& words)
{
    if (engine && engine->isInherited())
        throw std::runtime_error("tilescope cannot run in a fork of a process that has used it; use the spawn method");
    engine = engine ? engine : new Engine;
    QStringList arguments;
    std::ranges::transform(words, std::back_inserter(arguments), QString::fromStdString);
    std::future<Printed> result = engine->run(arguments);
    const auto isReady = [&result] {
        const pybind11::gil_scoped_release release;
        return result.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
    };
    while (!isReady()) {
        if (PyErr_CheckSignals() != 0)
            throw pybind11::error_already_set();
    }
    return result.get();
}

/// A compile that was interrupted is not waited for: its processes die with this one.
void stopEngine()
{
    if (engine && !engine->isInherited() && !engine->isBusy())
        delete std::exchange(engine, nullptr);
}

} // namespace
} // namespace tilescope

PYBIND11_MODULE(_core, module)
{
    module.attr("version") = TILESCOPE_VERSION;
    module.def("run", tilescope::runReleased, pybind11::arg("arguments"));
    pybind11::module_::import("atexit").attr("register")(pybind11::cpp_function(tilescope::stopEngine));
}
