#pragma once

#include "tools/report/findings/evidence.hpp"

namespace rankscope::report {

// The calls of one finding about their own time.
struct CallGroup {
    std::vector<uint32_t> rows;    // the costliest first
    std::vector<uint32_t> states;  // the waits that go with them
    double work_before = 0;        // of teams, in the section that leads up to the first row
};

inline double own_time(const Report& report, const Row& row) {
    return row.in_focus - (report.from_totals ? 0 : row.waiting);
}

inline double cost_of_calls(const Report& report, uint32_t index) {
    const Row& row = report.rows[index];
    // While a master is in MPI, its workers have nothing to do either.
    const bool holds_up_rank = row.activity == Activity::mpi && row.time.threads <= report.definitions.ranks;
    return own_time(report, row) /
           std::max(holds_up_rank ? report.efficiency.ranks : report.efficiency.threads, row.time.threads);
}

// The report has no bytes for a neighbourhood collective, although it moves some.
inline bool moves_data(const Row& row) {
    return row.bytes > 0 || row.at.name.starts_with("MPI_Neighbor_");
}

inline bool may_wait(const Report& report, const Row& row) {
    return !report.from_totals && row.maybe_waiting >= own_time(report, row) / 10;
}

// call_words.cpp. Each gives the finding its title, text and advice.
void word_long_calls(const Report& report, const CallGroup& group, Finding& finding);
void word_tiny_calls(const Report& report, const CallGroup& group, Finding& finding);
// False unless the run ended in the first row.
bool explain_hang(const Report& report, const CallGroup& group, Finding& finding);

// call_remedies.cpp. Nothing where the calls' time may be waiting.
std::optional<Remedy> remedy_for(const Evidence& evidence, const CallGroup& group, const Finding& finding);

}  // namespace rankscope::report
