#pragma once

#include "preload/counters/event_names.hpp"

namespace rankscope::counters {

// The event of counters.sample_on. It is marked unavailable if it cannot be sampled. Throws config::Error.
Event sampled_event(const config::Text& name, EventNames& names);

}  // namespace rankscope::counters
