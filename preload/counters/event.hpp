#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace rankscope::counters {

// A name that no machine could count. The caller adds the config's file and line.
class BadName : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

// One event of one PMU, as the kernel wants it.
struct Encoding {
    perf_event_attr attr{};
    std::string pmu;
    int cpu = -1;  // where an uncore event is opened; -1 follows the thread
    bool on_core_pmu = false;
    bool needs_slots =
        false;  // one of Intel's top-down metrics, which count only in a group that `slots` leads

    // Where the plan has put it.
    size_t group = 0;
    size_t member = 0;
};

inline bool same_pmu(const Encoding& a, const Encoding& b) {
    return a.pmu == b.pmu && a.cpu == b.cpu;
}

// The leader for an encoding that needs it.
inline Encoding slots_for(Encoding metric) {
    metric.attr.config = 0x400;
    metric.needs_slots = false;
    return metric;
}

// One addend of an event. A hybrid CPU has an encoding for each core type, and they take turns.
struct Term {
    std::string name;  // in full, as its source has it
    std::vector<Encoding> encodings;
    int64_t weight = 1;
    bool scalable = true;  // false if it rightly stands still on some cores
};

// Terms of one event that have the same sign and groups. The trace has their raw sum and their time on the
// PMU for the stretches that were read at both ends, from which the report scales each of its rows.
struct MeasuredPart {
    std::vector<size_t> terms;
    uint32_t count_index;  // among the definitions
    uint32_t time_index;
};

enum class Reading {
    fault_ring,  // the length of a ring that gets one empty sample per fault
    switch_log,  // the kernel's records of this thread's context switches
    polled,      // as a member of a group
};

// What a name in the config means on this machine: a weighted sum of the kernel's events.
struct Event {
    std::string name;
    std::string description;
    std::string source;  // who defines the name
    std::string unit = "#";
    double scale = 1;  // units per count
    std::vector<Term> terms;
    int socket = -1;            // set if this is one socket's part of an uncore event
    bool levels_named = false;  // the name has a privilege qualifier
    std::string unavailable_because;
    std::vector<std::string> caveats;  // how the count differs from what the name promises
    Reading reading = Reading::polled;
    std::vector<MeasuredPart> parts;  // none if it is never scaled

    void add_caveat(const std::string& caveat) {
        if (std::find(caveats.begin(), caveats.end(), caveat) == caveats.end()) caveats.push_back(caveat);
    }

    bool available() const { return unavailable_because.empty(); }
    bool is_polled() const { return available() && reading == Reading::polled; }
    const Encoding& first() const { return terms[0].encodings[0]; }
    bool node_wide() const { return !terms.empty() && first().cpu >= 0; }
    bool has_type(perf_type_id type) const {
        return !terms.empty() && first().attr.type == type && !node_wide();
    }
    // Such events need no hardware counter, so they never wait for one.
    bool always_runs() const { return has_type(PERF_TYPE_SOFTWARE) || has_type(PERF_TYPE_TRACEPOINT); }
    bool is_software(uint64_t id) const { return has_type(PERF_TYPE_SOFTWARE) && first().attr.config == id; }
    bool counts_time() const {
        return is_software(PERF_COUNT_SW_TASK_CLOCK) || is_software(PERF_COUNT_SW_CPU_CLOCK);
    }
    bool counts_faults() const {
        return is_software(PERF_COUNT_SW_PAGE_FAULTS) || is_software(PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
               is_software(PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    }
    // Without the kernel level, such an event opens and reads 0 for ever.
    bool happens_in_kernel() const {
        constexpr uint64_t cgroup_switches = 11;  // older headers lack it
        return is_software(PERF_COUNT_SW_CONTEXT_SWITCHES) || is_software(PERF_COUNT_SW_CPU_MIGRATIONS) ||
               is_software(cgroup_switches) || has_type(PERF_TYPE_TRACEPOINT);
    }
};

// Visits the encodings of an Event or a const Event.
void for_each_encoding(auto& event, auto visit) {
    for (auto& term : event.terms) {
        for (auto& encoding : term.encodings) visit(encoding);
    }
}

inline Event single_event(const std::string& full_name, const perf_event_attr& attr,
                          const std::string& source, const std::string& description) {
    Event event;
    event.source = source;
    event.description = description;
    event.terms.push_back({full_name, {Encoding{attr, ""}}});
    return event;
}

inline Event unavailable_event(const std::string& reason) {
    Event event;
    event.unavailable_because = reason;
    return event;
}

// A line of `rankscope events list`.
struct CatalogEntry {
    std::string name;
    std::string description;
};

}  // namespace rankscope::counters
