#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace rankscope::journal {

// One addend of a counter, as a process tells its companion.
struct CounterRecipe {
    uint32_t counter;  // an index into the CounterList
    std::string attr;  // the bytes of a perf_event_attr; empty for context switches
    double weight;
    bool is_hardware;
    bool is_scalable;  // false if it rightly stands still on some cores
    auto fields() { return std::tie(counter, attr, weight, is_hardware, is_scalable); }
};

}  // namespace rankscope::journal
