#include "preload/counters/event_names.hpp"

#include "config/spelling.hpp"
#include "preload/counters/libpfm.hpp"
#include "preload/counters/text.hpp"

namespace rankscope::counters {
namespace {

struct Generic {
    const char* name;
    uint32_t type;
    uint64_t config;
    const char* description;
};

// The defaults are known without libpfm4, which takes long to start.
constexpr Generic generics[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "Core clock cycles"},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "Instructions retired"},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "Time on a CPU"},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "Page faults"},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "Context switches"},
};

Event find(const std::string& name) {
    for (const Generic& generic : generics) {
        if (lower_case(name) != generic.name) continue;
        Event event;
        event.description = generic.description;
        event.source = "kernel";
        event.canonical = generic.name;
        event.encodings.emplace_back();
        event.encodings[0].attr.type = generic.type;
        event.encodings[0].attr.config = generic.config;
        return event;
    }
    if (auto event = libpfm::find(name)) return *event;
    const auto intended = config::likely_intended(name.substr(0, name.find(':')), libpfm::all_names());
    throw BadName(intended ? "no such event; did you mean '" + lower_case(*intended) + "'?"
                           : "no such event");
}

}  // namespace

Event resolve(const std::string& name) {
    Event event = find(name);
    event.name = name;
    for (const Encoding& encoding : event.encodings) {
        event.levels_named = encoding.attr.exclude_user != 0 || encoding.attr.exclude_kernel != 0;
    }
    if (event.counts_time()) event.unit = "ns";
    if (event.levels_named && (event.counts_time() || event.happens_in_kernel())) {
        event.unavailable_because = "the kernel cannot split it by privilege level; drop the qualifier";
    }
    return event;
}

}  // namespace rankscope::counters
