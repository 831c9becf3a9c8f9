#pragma once

#include "preload/counters/event.hpp"
#include "preload/counters/perf_event.hpp"

namespace rankscope::counters {

// The cause of a refusal and its remedy.
std::string explain(const Refusal& refusal, const perf_event_attr& attr);

}  // namespace rankscope::counters
