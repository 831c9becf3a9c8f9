#pragma once

#include "preload/counters/perf_event.hpp"
#include "preload/counters/pmus.hpp"

namespace rankscope::counters {

inline constexpr const char* no_pmu =
    "this machine has no PMU; in a virtual machine, the host would have to pass one through";

enum class Use { counting, sampling };

// Asks the kernel for the event. Chooses how it is read, or marks it unavailable.
void admit(Event& event, const Pmus& pmus, Use use = Use::counting);

// The cause of a refusal and its remedy.
std::string explain(const Refusal& refusal, const Encoding& encoding);

}  // namespace rankscope::counters
