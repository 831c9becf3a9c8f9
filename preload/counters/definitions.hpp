#pragma once

#include "config/counters.hpp"
#include "preload/counters/plan.hpp"
#include "writers/journal/counter_definition.hpp"

namespace rankscope::counters {

// What the trace says about the counters: first one definition per event, then their times and measured
// parts, then the formulas. It gives the events their parts.
std::vector<journal::CounterDefinition> define(std::vector<Event>& events,
                                               const std::vector<PlannedGroup>& groups,
                                               const std::vector<config::Formula>& formulas,
                                               const config::Counters& config, double ns_per_tick);

// How an available event is read, as in "rdpmc" or "read()".
std::string way_of_reading(const Event& event, const std::vector<PlannedGroup>& groups);

// Some events are worked out from another one than their own.
perf_event_attr opened_attr(const Event& event, const Encoding& encoding);

// The fields of a perf_event_attr that select what is counted, as in "type=4 config=0x1b7 exclude_kernel".
std::string describe(const perf_event_attr& attr);

}  // namespace rankscope::counters
