#pragma once

#include "tools/report/analysis/sections.hpp"
#include "tools/report/analysis/states.hpp"
#include "tools/report/replay/scenario.hpp"

namespace rankscope::report {

// A change to the program, as a replay sees it.
struct Remedy {
    Scenario scenario{};
    double estimate = NAN;   // the gain, for runs that cannot be replayed
    double most = HUGE_VAL;  // where the scenario also removes what this finding did not cause
};

// One way to explain a loss and to mend it.
struct Explanation {
    Finding finding;
    std::optional<Remedy> remedy{};
};

// The explanations of one loss, from the narrowest remedy to the most general. Their gains decide.
using Explanations = std::vector<Explanation>;

// What findings are made from.
class Evidence {
public:
    Evidence(const Tables& tables, const RowMaps& maps, const States& states, const Report& report);

    // The section of ranks that a stretch is in, or that leads up to a call.
    uint32_t section_of(uint32_t row) const { return sections_before_[row]; }
    // A scenario that changes all calls within that section, and those that end it.
    Scenario change_section(uint32_t section, uint8_t change) const;
    // Each rank's master thread is done with the section of `row` so many seconds sooner. Without a row, the
    // gain is spread over all the run.
    Remedy shorten(uint32_t row, const std::vector<double>& seconds) const;
    // By rank: the time from MPI_Init to MPI_Finalize in the chosen rows, of its master or of all its
    // threads.
    std::vector<double> time_by_rank(const std::function<bool(uint32_t)>& is_chosen, bool masters_only) const;

    const Tables& tables;
    const RowMaps& maps;
    const States& states;
    const Report& report;
    const Sections sections;
    const double least;              // smaller losses are no findings
    std::vector<uint32_t> masters;   // by rank
    std::vector<double> team_sizes;  // likewise, with the master

private:
    std::vector<uint32_t> sections_before_;
};

}  // namespace rankscope::report
