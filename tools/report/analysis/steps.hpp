#pragma once

#include "tools/report/analysis/states.hpp"

// The steps that fill in a Report, in the order in which they run. Each has a source file of its own.
namespace rankscope::report {

std::optional<FirstDeath> find_first_death(const Plan& plan, const Tables& tables);

std::vector<DerivedMetric> derive_metrics(const Definitions& definitions);

// Names the locations' rows, and adds them up by row, call site, region and thread. MPI call sites beyond
// `most_sites` lose their places.
RowMaps summarise_rows(const Tables& tables, size_t most_sites, Report& report);

// Adds the counts of locations that hold only metrics to the run's, which must have those of its threads.
// Then says of each counter without a value why it has none.
void summarise_counters(const Plan& plan, Report& report);

// What holds for the run as a whole: its length, its traffic, how it ended, and what is in doubt.
void summarise_run(const Plan& plan, const Tables& tables, const RowMaps& maps, Report& report);

// From the first return of MPI_Init to the last call of MPI_Finalize, within the time span that the user
// chose.
TimeSpan find_focus(const Plan& plan, const Tables& tables);

// Each thread's time by activity during `focus`, and from that POP's multiplicative hybrid model.
void summarise_efficiency(const Plan& plan, const Tables& tables, TimeSpan focus, Report& report);

// Adds up the waits by call site, and finds the code that caused each.
void summarise_waits(const Tables& tables, const RowMaps& maps, const States& states, Report& report);

void summarise_critical_path(const Plan& plan, const Tables& tables, TimeSpan focus, const States& states,
                             Report& report);

// Adds up the samples by function, line, row and thread.
void summarise_samples(const Tables& tables, const RowMaps& maps, Report& report);

// Fills in the report's two trees of call paths.
void summarise_call_trees(const Tables& tables, Report& report);

// Adds up the samples that were taken on an event by line. The report must have its stacks.
void summarise_event_lines(const Tables& tables, Report& report);

// Tells the formulas how many threads shared the time of each row, thread and rank, and of the run.
void set_wall_times(Report& report);

// Takes out the figures and findings that would hold only if both MPI and OpenMP had been traced.
void withhold_untraced(Report& report);

}  // namespace rankscope::report
