#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace rankscope::journal {

// Why an event whose time running stayed at 0 has no value.
inline constexpr const char* never_ran =
    "its group never had a turn on the PMU; count fewer events, run longer, or end what holds the counters "
    "(another perf user, or kernel.nmi_watchdog)";

// What a process knows of one counter. Each counter that a thread reads becomes an OTF2 metric member.
struct CounterDefinition {
    // A formula is never read. The two times say how much of the time some events were really counted.
    // A sampled event is not read either.
    enum class Role : uint8_t { event, formula, time_enabled, time_running, for_scaling, sampled };
    static constexpr int32_t thread_scope = -2;
    static constexpr int32_t node_scope = -1;

    std::string name;
    std::string description;  // of a formula, its text
    std::string unit;
    std::string unavailable_because;  // empty if it is counted
    std::string details;              // a JSON object: the encoding, the privilege levels, how it is read

    // Above 0 for a counter of CPU time. Its recorded value is then the nanoseconds that it did *not*
    // count, which change only at a context switch; its true value is ticks * ns_per_tick minus that.
    double ns_per_tick = 0;

    Role role = Role::event;
    int32_t scope = thread_scope;  // or the number of a socket
    double scale = 1;              // units per count
    // Of the counter of its time enabled; that of its time running is the next. 0 if it always runs.
    uint32_t time_enabled_index = 0;

    std::string member_name() const {
        return scope < 0 ? name : name + " (socket " + std::to_string(scope) + ")";
    }

    auto fields() {
        return std::tie(name, description, unit, unavailable_because, details, ns_per_tick, role, scope,
                        scale, time_enabled_index);
    }
};

}  // namespace rankscope::journal
