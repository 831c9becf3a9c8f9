#pragma once

#include "tools/report/read/reader.hpp"

// What read_definitions consists of.
namespace rankscope::report {

void read_global_definitions(const Reader& reader, Definitions& definitions);

// Decides what time in a region means. Names count too, as not every tracer sets roles and paradigms. But in
// our own archives, a function of the application's may well be named MPI_Send.
Region classify_region(const std::string& name, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                       const Definitions& definitions);

// Takes in what rankscope's own archive properties say: completeness, notes and the counters' status.
void interpret_properties(Definitions& definitions);

// Takes in what a rankscope archive says of its counters and formulas. Throws nlohmann::json::exception.
void interpret_counter_entries(Definitions& definitions);

}  // namespace rankscope::report
