#pragma once

#include "writers/journal/records/general.hpp"
#include "writers/journal/records/mpi.hpp"
#include "writers/journal/records/openmp.hpp"

namespace rankscope::journal {

using Records = decltype(GeneralRecords() + MpiRecords() + OpenMpRecords());

// Handed to a visitor in place of records that were damaged or are missing.
struct Gap {};

template <typename Record>
concept Timed = requires(Record record) {
    record.time;
};

// Some runtimes report a test of a lock as a request, and do not say when it fails. Any of these shows it.
template <typename Record>
concept EndsLockRequest = Timed<Record> && !std::is_same_v<Record, LockAcquire>;

}  // namespace rankscope::journal
