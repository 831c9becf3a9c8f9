#pragma once

#include <functional>

#include "tools/report/model/report.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

// Adds the frames of all stacks, and their functions, to the report.
void collect_stacks(const Tables& tables, Report& report);

// One location's samples, with the report's frames and its own rows.
//
// The time of each row is exact, and the samples only say how it is divided. So those of the program's own
// code are scaled to their row's time. Rows that are too short for that are scaled together, as one group.
struct LocationSamples {
    LocationSamples(const Tables& tables, const Report& report, uint32_t location);

    // It is not in MPI, OpenMP or the tracer.
    bool is_of_program(const Sample& sample) const;
    // The same, and of the location's own thread, so that it has a part of its row's time.
    bool divides_row(const Sample& sample) const {
        return sample.other_thread == 0 && sample.row != none && groups[sample.row] != none &&
               is_of_program(sample);
    }
    double share_in_focus(const Sample& sample) const;

    std::vector<RowTotals> rows;
    std::vector<Activity> activities;  // by row
    std::vector<uint32_t> groups;  // by row: the first row of its group; none if it has no samples to go by
    std::vector<double> sampled_shares;  // by group: how much of its time the samples have
    std::vector<uint32_t> frames;        // the report's, for each of the location's own
    std::vector<Sample> samples;         // by time
};

// The same samples, with the report's rows.
void for_each_sample(const Tables& tables, const RowMaps& maps, const Report& report, uint32_t location,
                     const std::function<void(const Sample&)>& visit);

// Calls `finish_rank` with its master after the locations of each rank that is present.
void for_each_location_by_rank(const Report& report, auto visit, auto finish_rank) {
    const std::vector<Location>& locations = report.definitions.locations;
    for (uint32_t location = 0; location < locations.size(); ++location) {
        visit(location);
        const uint32_t master = location - locations[location].thread;
        const bool is_last = location + 1 == locations.size() || locations[location + 1].thread == 0;
        if (is_last && report.threads[master].present) finish_rank(master);
    }
}

// The innermost frame that the program's author has written. Those below it are of library routines.
uint32_t user_frame(const Report& report, uint32_t frame);

}  // namespace rankscope::report
