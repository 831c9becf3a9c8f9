#include "tools/report/terminal/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace rankscope::report {

Progress::Progress(const char* task, uint64_t total)
    : task_(task), total_(std::max<uint64_t>(total, 1)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (drawn_) std::fputs("\r\033[K", stderr);
}

void Progress::advance(uint64_t amount) {
    if (!on_terminal_) return;
    const std::lock_guard lock(mutex_);
    done_ = std::min(done_ + amount, total_);
    const auto now = std::chrono::steady_clock::now();
    if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
    last_drawn_ = now;
    drawn_ = true;
    const auto percent = static_cast<int>(done_ * 100 / total_);
    std::fprintf(stderr, "\r%s [%-25s] %3d%%", task_, std::string(percent / 4, '#').c_str(), percent);
}

}  // namespace rankscope::report
