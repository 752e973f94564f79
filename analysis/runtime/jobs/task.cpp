#include "analysis/runtime/jobs/task.h"

#include <QCoreApplication>
#include <QPointer>
#include <QPromise>
#include <QThreadPool>

namespace tilescope {
namespace {

/// Not Qt's global one, for which painting may wait.
QThreadPool& taskThreads()
{
    static QPointer<QThreadPool> pool;
    if (!pool) {
        pool = new QThreadPool(QCoreApplication::instance());
        pool->setStackSize(Task::stackBytes);
    }
    return *pool;
}

} // namespace

void Task::launch(std::function<void(const std::stop_token&)> work, std::function<void()> done)
{
    cancel();
    m_stop = {};
    m_done = std::move(done);
    const auto promise = std::make_shared<QPromise<void>>();
    promise->start();
    m_watcher = new QFutureWatcher<void>;
    QObject::connect(m_watcher, &QFutureWatcherBase::finished, [this] { finish(); });
    m_watcher->setFuture(promise->future());
    taskThreads().start([promise, work = std::move(work), stop = m_stop.get_token()] {
        if (!stop.stop_requested())
            work(stop);
        promise->finish();
    });
}

void Task::cancel()
{
    m_stop.request_stop();
    m_done = {};
    delete std::exchange(m_watcher, nullptr);
}

void Task::wait()
{
    if (m_watcher) {
        m_watcher->waitForFinished();
        finish();
    }
}

void Task::finish()
{
    m_watcher->disconnect();
    m_watcher->setParent(&taskThreads());
    std::exchange(m_watcher, nullptr)->deleteLater();
    std::exchange(m_done, {})();
}

} // namespace tilescope
