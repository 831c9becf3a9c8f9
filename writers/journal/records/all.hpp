#pragma once

#include "writers/journal/records/files.hpp"
#include "writers/journal/records/general.hpp"
#include "writers/journal/records/mpi.hpp"
#include "writers/journal/records/openmp.hpp"
#include "writers/journal/records/phases.hpp"

namespace rankscope::journal {

// Each source of events adds its own. A record that is not among these cannot be written.
using Records = decltype(GeneralRecords() + MpiRecords() + OpenMpRecords() + PhaseRecords() + FileRecords());

// Handed to a visitor in place of records that were damaged or are missing.
struct Gap {};

template <typename Record>
concept Timed = requires(Record record) {
    record.time;
};

template <typename Record, typename... Listed>
concept OneOf = (std::is_same_v<Record, Listed> || ...);

}  // namespace rankscope::journal
