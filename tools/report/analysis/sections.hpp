#pragma once

#include "tools/report/model/report.hpp"

namespace rankscope::report {

// A section is all the code between two synchronising calls, whatever calls divide it and whichever way each
// thread takes through it. Only over a whole section can two threads' work be compared.
struct Sections {
    Sections(const Report& report, const RowMaps& maps);

    // Each row's section, or none.
    std::vector<uint32_t> of_ranks;    // between collectives that wait for all
    std::vector<uint32_t> of_threads;  // between a team's barriers
};

// Ranks may do the same work between different calls. `extra` is the time that a late thread has more in each
// row, and `elsewhere` is the early threads' in rows that the late one never runs. This takes the latter from
// those of the former that begin or end at the same call.
void cancel_counterparts(const Report& report, std::map<uint32_t, double>& extra,
                         std::map<uint32_t, double> elsewhere);

}  // namespace rankscope::report
