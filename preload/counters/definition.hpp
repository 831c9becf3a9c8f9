#pragma once

#include "preload/counters/event.hpp"
#include "writers/journal/counter_definition.hpp"

namespace rankscope::counters {

// What the trace says about an event.
journal::CounterDefinition define(const Event& event);

}  // namespace rankscope::counters
