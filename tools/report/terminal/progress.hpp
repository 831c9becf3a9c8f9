#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>

namespace rankscope::report {

// A progress bar on stderr, if that is a terminal. Work that ends quickly shows none.
class Progress {
public:
    Progress(const char* task, uint64_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void advance(uint64_t amount);

private:
    const char* task_;
    uint64_t total_;
    bool on_terminal_;
    std::mutex mutex_;
    uint64_t done_ = 0;
    bool drawn_ = false;
    std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace rankscope::report
