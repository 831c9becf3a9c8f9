#pragma once

#include <list>

#include "config/environment/locked_memory.hpp"
#include "writers/clock/clock.hpp"
#include "writers/sampling/event_sampler.hpp"
#include "writers/sampling/kernel_probe.hpp"
#include "writers/sampling/python_stacks.hpp"
#include "writers/sampling/sample_log.hpp"
#include "writers/sampling/state_clock.hpp"
#include "writers/sampling/thread_counts.hpp"

namespace rankscope::sampling {

// Between two drains of all rings.
inline constexpr uint64_t usual_pause_ns = 50'000'000;

// What the sampled threads of a process share.
struct SampledProcess {
    SampledProcess(pid_t id, journal::Control& control, uint64_t period_ns, bool counts_cycles,
                   const python::Interpreter& interpreter);

    uint64_t ticks_at(uint64_t monotonic_ns) const;
    // Makes `wakeups` readable when the descriptor is, or when the thread of its ring has ended.
    void watch(int descriptor, pid_t thread) const;

    pid_t id;
    journal::Control& control;
    uint64_t period_ns;
    bool sees_kernel = true;
    LockedMemory locked_memory{};
    Clock clock;
    Clock::Reading now = clock.reading();
    journal::File wakeups;
    AddressSpace code{id};
    Unwinder unwinder{code};
    SampleLog log{control};
    PythonStacks python;
    std::vector<bool> other_threads{true};  // which numbers are taken
};

// The samples of one system thread.
class SampledThread {
public:
    // Throws std::system_error.
    SampledThread(SampledProcess& process, pid_t id, uint64_t period_ns);
    SampledThread(const SampledThread&) = delete;
    ~SampledThread();

    // It has records of the threads that this one starts, and the code that it maps.
    Ring& news() { return news_; }

    // For a thread without a location. If it is new, its figures cover the CPU time that it has had so far,
    // too.
    void begin(const std::vector<CounterRecipe>& counters, bool is_new);
    // Throws std::system_error.
    void sample_on(const CounterRecipe& term);
    void set_location(std::optional<uint32_t> location);
    std::optional<uint32_t> location() const { return location_; }
    void set_period(uint64_t period_ns);

    // Takes the kernel's samples up to that time.
    void drain(uint64_t until_ns);
    // Then, up to the present, makes those that the kernel cannot take.
    void catch_up();
    void read_counts();
    void end_at(uint64_t time_ns) { ended_ns_ = time_ns; }
    // For a thread that has ended, or at the end of the process.
    void finish();

    uint64_t samples() const { return samples_; }
    uint64_t age_ns() const {
        return process_.now.monotonic_ns - std::min(began_ns_, process_.now.monotonic_ns);
    }
    // It often sleeps or is in the kernel, and only a look at such a moment tells where.
    bool needs_frequent_looks() const;

private:
    void open(size_t level);
    void watch_ring();
    void take(Record record);
    void take_sample(uint64_t time_ns, const StackSample& sample);
    void take_made_sample(uint64_t time_ns, CpuState state, uint64_t length_ns);
    void add(uint64_t time_ns, CpuState state, uint64_t length_ns, CallPath path);
    CallPath path_of(const Stack& stack) { return process_.log.path_of(process_.python.mix(stack, id_)); }
    void log_sample(uint64_t time_ns, CpuState state, uint64_t amount, CallPath path);
    void drain_events(uint64_t until_ns);
    void add_sighting(uint64_t time_ns, CpuState state, CallPath path);
    void look_while_blocked();
    void probe_kernel();
    void fit_ring_to_stacks();

    SampledProcess& process_;
    pid_t id_;
    uint64_t period_ns_;
    uint64_t began_ns_ = Clock::nanoseconds(CLOCK_MONOTONIC);
    uint64_t ended_ns_ = UINT64_MAX;
    Ring news_;
    std::unique_ptr<Ring> ring_;
    std::list<EventSampler> event_samplers_;
    bool is_watched_ = false;
    StateClock clock_;
    std::optional<KernelProbe> probe_;
    std::optional<ThreadCounts> counts_;
    bool counts_hardware_ = false;
    std::optional<uint32_t> location_;
    uint32_t other_thread_ = 0;

    uint64_t samples_ = 0;
    uint64_t cpu_ns_ = 0;  // that those stand for
    CallPath last_path_;
    uint64_t last_sampled_ns_ = 0;
    uintptr_t last_stack_pointer_ = 0;
    bool needs_record_ = true;  // to tell whether it is on a CPU
    std::optional<CallPath> blocked_in_;
    uint64_t last_sleep_ns_ = 0;
    std::array<uint64_t, 2> last_kernel_ns_{};
    uint64_t next_look_ns_ = 0;

    size_t level_ = 0;
    uint64_t recent_samples_ = 0;
    std::array<size_t, 2> deepest_stacks_{};  // among those, in bytes
};

}  // namespace rankscope::sampling
