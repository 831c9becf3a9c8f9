#pragma once

#include <atomic>
#include <mutex>
#include <stdexcept>

#include "config/system/signals_blocked.hpp"

namespace rankscope {

// Set once a signal handler has jumped out of the tracer's own work. Locks may be held for ever since then,
// the dynamic linker's among them, so no further own work is begun.
extern std::atomic<bool> own_work_was_abandoned;

// For requests to a file system under a Mutex. They may stall for minutes, but no handler jumps out of them.
class AskingFileSystem {
public:
    AskingFileSystem() { ++threads_; }
    AskingFileSystem(const AskingFileSystem&) = delete;
    ~AskingFileSystem() { --threads_; }

    static bool is_any_thread() { return threads_ != 0; }

private:
    static std::atomic<int> threads_;
    SignalsBlocked blocked_;
};

// The tracer's lock. Its holder may never come back, so a thread gives up after ten seconds in which none has
// asked a file system.
class Mutex {
public:
    void lock() {
        if (!wait_for_lock()) throw std::runtime_error("a signal handler has jumped out of the tracer");
    }
    bool wait_for_lock() noexcept {
        // In steps, so that the time for which a job is suspended counts as one.
        for (int step = 0; step < 100 && !own_work_was_abandoned; ++step) {
            if (mutex_.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(100)))
                return true;
            if (AskingFileSystem::is_any_thread()) step = 0;
        }
        own_work_was_abandoned = true;
        return mutex_.try_lock();
    }
    void unlock() { mutex_.unlock(); }

private:
    std::timed_mutex mutex_;
};

}  // namespace rankscope
