#include "writers/sampling/state_clock.hpp"

#include <algorithm>
#include <utility>

namespace rankscope::sampling {

void StateClock::restart(uint64_t period_ns, bool sees_kernel) {
    carried_ = take_cpu_time();
    period_ = period_ns;
    sees_kernel_ = sees_kernel;
}

uint64_t StateClock::take_cpu_time() {
    due_ = 0;
    return std::exchange(ran_, 0) + std::exchange(carried_, 0);
}

// A sample that fails to come fell in the kernel.
void StateClock::run(uint64_t elapsed) {
    const uint64_t longest_delay = std::min<uint64_t>(period_ / 2, 1'000'000);
    for (ran_ += elapsed; !sees_kernel_ && ran_ >= period_; ran_ -= period_) {
        if (due_ == 0) due_ = now_ - (ran_ - period_);
        if (ran_ < period_ + longest_delay) return;
        take_(std::exchange(due_, 0), CpuState::kernel, period_);
    }
}

void StateClock::take_time_off_cpu(uint64_t length) {
    for (uint64_t& owed = off_cpu_[static_cast<size_t>(state_)]; owed >= length; owed -= length)
        take_(std::max(now_ - (owed - length), since_), state_, length);
}

void StateClock::advance(uint64_t time) {
    if (time <= now_) return;
    const uint64_t elapsed = time - std::exchange(now_, time);
    if (state_ == CpuState::user) return run(elapsed);
    off_cpu_[static_cast<size_t>(state_)] += elapsed;
    // A thread that sleeps for hours needs few samples.
    take_time_off_cpu(std::max(period_, std::min<uint64_t>((now_ - since_) / 32, 1'000'000'000)));
}

void StateClock::switch_to(uint64_t time, CpuState state) {
    advance(time);
    if (const uint64_t owed = off_cpu_[static_cast<size_t>(state_)]; owed > period_) take_time_off_cpu(owed);
    state_ = state;
    since_ = now_;
}

uint64_t StateClock::skip(uint64_t time) {
    const uint64_t elapsed = time - std::min(now_, time);
    since_ = now_ += elapsed;
    return (elapsed + take_cpu_time()) / period_;
}

}  // namespace rankscope::sampling
