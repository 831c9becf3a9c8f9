#pragma once

#include "writers/otf2/events/location_writer.hpp"
#include "writers/sources/openmp/lock_order.hpp"

namespace rankscope::otf2 {

// Writes the lock records of one location.
class LockEvents {
public:
    LockEvents(LocationWriter& writer, LockOrder& order, uint32_t location)
        : writer_(writer), order_(order), location_(location) {}

    void take(const journal::LockAcquire& record);
    void take(const journal::LockRelease& record);

    // For a run that was cut short.
    void release_locks(uint64_t time);

private:
    LocationWriter& writer_;
    LockOrder& order_;
    uint32_t location_;
    std::optional<Spool<LockOrder::Acquisition>::Reader> acquisitions_;
    HeldLocks held_;
};

}  // namespace rankscope::otf2
