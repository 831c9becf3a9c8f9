#pragma once

#include <string>
#include <tuple>

namespace rankscope::journal {

// What a process knows of one counter. Each counter that a thread reads becomes an OTF2 metric member.
struct CounterDefinition {
    std::string name;
    std::string description;
    std::string unit;
    std::string unavailable_because;  // empty if it is counted
    std::string details;              // a JSON object: the encoding, the privilege levels, how it is read

    // Above 0 for a counter of CPU time. Its recorded value is then the nanoseconds that it did *not*
    // count, which change only at a context switch; its true value is ticks * ns_per_tick minus that.
    double ns_per_tick = 0;

    auto fields() { return std::tie(name, description, unit, unavailable_because, details, ns_per_tick); }
};

}  // namespace rankscope::journal
