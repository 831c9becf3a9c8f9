#pragma once

#include "tools/report/formats/json/fields.hpp"

namespace rankscope::report {

// code.cpp
Listing list_regions(const Report& report);
Listing list_call_sites(const Report& report);
Listing list_computation(const Report& report);
Listing list_functions(const Report& report);
Listing list_top_down(const Report& report);
Listing list_bottom_up(const Report& report);

// counters.cpp
Listing list_counters(const Report& report);
Listing list_derived(const Report& report);
Listing list_event_lines(const Report& report);

// files.cpp
Listing list_files(const Report& report);

// verdicts.cpp
Listing list_verdicts(const Report& report);
// Null if there is no point to plot.
Json describe_roofline(const Verdicts& verdicts);

// losses.cpp
Listing list_findings(const Report& report);
Listing list_step_times(const Report& report);
Listing list_wait_states(const Report& report);
Listing list_critical_path(const Report& report);

// samples.cpp
Json describe_samples(const Report& report);
Json describe_computation_parts(const Report& report);
Listing list_other_threads(const Report& report);

// phases.cpp
Listing list_phases(const Report& report);

// ranks.cpp
Listing list_ranks(const Report& report);
Listing list_threads(const Report& report);
Listing list_last_calls(const Report& report);
Listing list_matrix(const Report& report);
Listing list_message_sizes(const Report& report);

}  // namespace rankscope::report
