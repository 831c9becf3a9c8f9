#pragma once

#include "writers/journal/records.hpp"
#include "writers/journal/records_mpi.hpp"
#include "writers/journal/records_openmp.hpp"

namespace rankscope::journal {

using Records = decltype(GeneralRecords() + MpiRecords() + OpenMpRecords());

// Handed to a visitor in place of records that were damaged or are missing.
struct Gap {};

}  // namespace rankscope::journal
