#pragma once

#include <QFutureWatcher>

#include <functional>
#include <stop_token>

namespace tilescope {

/// Work on another thread, whose result comes back to this one. It is cancelled when this object goes.
class Task {
public:
    /// The default depends on ulimit, and the analysis recurses.
    static constexpr uint stackBytes = 16 << 20;

    Task() = default;
    Q_DISABLE_COPY_MOVE(Task)
    ~Task() { cancel(); }

    /// Cancels what was under way. `work(stop)` must own all that it reads, and may return early once stopped.
    /// `done(result)` is called from the event loop, and may destroy this object.
    template<typename Work, typename Done>
    void start(Work work, Done done)
    {
        const auto result = std::make_shared<std::optional<std::invoke_result_t<Work, std::stop_token>>>();
        launch([result, work = std::move(work)](const std::stop_token& stop) { result->emplace(work(stop)); },
               [result, done = std::move(done)] { done(std::move(**result)); });
    }
    void cancel();
    bool isRunning() const { return m_watcher != nullptr; }
    /// Blocks, and calls `done` itself. For callers that must not run an event loop.
    void wait();

private:
    void launch(std::function<void(const std::stop_token&)> work, std::function<void()> done);
    void finish();

    QFutureWatcher<void>* m_watcher = nullptr;
    std::stop_source m_stop;
    std::function<void()> m_done;
};

} // namespace tilescope
