#pragma once

#include <otf2/OTF2_Definitions.h>

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

// Decides what time in a region means. Names count too, as not every tracer sets roles and paradigms. But in
// our own archives, a function of the application's may well be named MPI_Send.
Region classify_region(const std::string& name, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                       const Definitions& definitions);

}  // namespace rankscope::report
