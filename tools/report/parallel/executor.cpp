#include "tools/report/parallel/executor.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "config/system/cpus.hpp"

namespace rankscope::report {
namespace {

// A login node has many cores and many users.
constexpr unsigned most_threads_by_default = 4;

}  // namespace

Executor::Executor(unsigned threads, std::unique_ptr<ProcessGroup> group)
    : threads_(threads != 0 ? threads
               : group      ? 1
                            : std::clamp<unsigned>(allowed_cpus().size(), 1, most_threads_by_default)),
      group_(std::move(group)) {}

void Executor::run(size_t count, const std::function<void(size_t)>& job) const {
    run_some(group_ ? group_->process() : 0, processes(), count, job);
}

void Executor::run_some(size_t first, size_t stride, size_t count,
                        const std::function<void(size_t)>& job) const {
    std::atomic<size_t> next = first;
    std::mutex mutex;
    std::exception_ptr failure;
    const auto work = [&] {
        try {
            for (size_t index = 0; (index = next.fetch_add(stride)) < count;) job(index);
        } catch (...) {
            next = count;
            const std::lock_guard lock(mutex);
            if (!failure) failure = std::current_exception();
        }
    };
    if (const size_t threads = std::min<size_t>(threads_, count); threads > 1) {
        // This thread stays out. What it allocates would lie between the definitions that all of them read,
        // and writing to it could halve their speed. A new thread gets a heap of its own.
        std::vector<std::jthread> workers(threads);
        for (std::jthread& worker : workers) worker = std::jthread(work);
    } else {
        work();
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace rankscope::report
