#pragma once

#include <functional>

#include "writers/totals/cpu_state.hpp"

namespace rankscope::sampling {

using totals::CpuState;

// Follows a thread through its context switches. The kernel samples a thread only while it runs, and for an
// ordinary user only outside the kernel. This makes the samples for the rest of its time.
class StateClock {
public:
    using Take = std::function<void(uint64_t time_ns, CpuState state, uint64_t length_ns)>;

    StateClock(uint64_t now, CpuState state, Take take)
        : now_(now), since_(now), state_(state), take_(std::move(take)) {}

    // For an event that has been opened, or given another period.
    void restart(uint64_t period_ns, bool sees_kernel);
    void advance(uint64_t time);
    // `user` stands for any state on the CPU.
    void switch_to(uint64_t time, CpuState state);
    // A thread that seemed to run may only have been ready to.
    void was_off_cpu() { state_ = state_ == CpuState::user ? CpuState::waiting_for_cpu : state_; }
    // The CPU time since the last sample.
    uint64_t take_cpu_time();
    void add_cpu_time(uint64_t ns) { carried_ += ns; }
    // For a time whose records were lost. Returns the number of samples in it.
    uint64_t skip(uint64_t time);

    CpuState state() const { return state_; }
    uint64_t state_began() const { return since_; }

private:
    void run(uint64_t elapsed);
    void take_time_off_cpu(uint64_t length);

    uint64_t now_;
    uint64_t since_;  // in this state
    CpuState state_;
    Take take_;
    uint64_t period_ = 1;
    bool sees_kernel_ = true;
    uint64_t ran_ = 0;      // since the event's timer last went off
    uint64_t carried_ = 0;  // CPU time before that, which no sample has yet
    uint64_t due_ = 0;      // when it should have gone off again
    uint64_t off_cpu_[totals::cpu_states] = {};
};

}  // namespace rankscope::sampling
