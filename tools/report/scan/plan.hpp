#pragma once

#include <optional>

#include "tools/report/scan/snapshots.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

enum class Detail { summary, timeline, all_messages };

// In a run that was cut short, the rank that died while others lived on.
struct FirstDeath {
    uint32_t location;
    Ticks time;
    Ticks outlived_by;
};

// What one analysis covers, and how finely.
struct Plan {
    // `from` and `to` are seconds since the start of the trace.
    Plan(const Definitions& definitions, std::optional<double> from, std::optional<double> to, Detail detail);

    const Definitions& definitions;
    Detail detail;
    bool covers_all;
    TimeSpan chosen;                 // everything, unless the user chose
    TimeSpan span;                   // the part of it that the trace covers
    Ticks focus_limit = UINT64_MAX;  // no rank's focus goes on after it
    std::optional<FirstDeath> first_death;
    std::vector<bool> chosen_phases;  // by site; empty unless the user chose a named phase
    Snapshots snapshots;
    size_t chunk_records;
    // A replay holds the dependencies of 2^n steps for each rank.
    unsigned dependency_block_bits() const { return std::bit_width(chunk_records) - 1; }
    // Other threads are cut to their rank's focus, which only its master's events tell.
    bool masters_first;

    void choose_phase(const std::string& name);
    std::vector<bool> covered_rows(const Tables& tables, uint32_t location) const;
    bool covers_phase(uint64_t site) const {
        return chosen_phases.empty() || (site != none && chosen_phases[site]);
    }
};

}  // namespace rankscope::report
