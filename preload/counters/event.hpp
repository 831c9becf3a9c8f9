#pragma once

#include <linux/perf_event.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace rankscope::counters {

// A name that no machine could count. The caller adds its place in the config.
class BadName : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

// One event of one PMU, as the kernel wants it.
struct Encoding {
    perf_event_attr attr{};
    std::string pmu;
};

enum class Reading {
    fault_ring,   // the length of a ring that gets one empty sample per fault
    switch_log,   // the kernel's records of this thread's context switches
    system_call,  // read() on its group
};

// What a name in the config means on this machine.
struct Event {
    std::string name;
    std::string description;
    std::string unit = "#";
    std::string source;     // who defines the name
    std::string canonical;  // its full name there
    std::vector<Encoding> encodings;
    bool levels_named = false;  // the name has a privilege qualifier
    std::string unavailable_because;
    std::string caveat;  // how the count differs from what the name promises
    Reading reading = Reading::system_call;

    bool available() const { return unavailable_because.empty(); }
    bool is_software() const { return !encodings.empty() && encodings[0].attr.type == PERF_TYPE_SOFTWARE; }
    bool is_software(perf_sw_ids id) const { return is_software() && encodings[0].attr.config == id; }
    bool counts_time() const {
        return is_software(PERF_COUNT_SW_TASK_CLOCK) || is_software(PERF_COUNT_SW_CPU_CLOCK);
    }
    bool counts_faults() const {
        return is_software(PERF_COUNT_SW_PAGE_FAULTS) || is_software(PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
               is_software(PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    }
    // Without the kernel level, such an event opens and reads 0 for ever.
    bool happens_in_kernel() const {
        return is_software(PERF_COUNT_SW_CONTEXT_SWITCHES) || is_software(PERF_COUNT_SW_CPU_MIGRATIONS) ||
               is_software(cgroup_switches) ||
               (!encodings.empty() && encodings[0].attr.type == PERF_TYPE_TRACEPOINT);
    }

    static constexpr auto cgroup_switches = static_cast<perf_sw_ids>(11);  // older headers lack it
};

}  // namespace rankscope::counters
