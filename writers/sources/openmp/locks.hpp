#pragma once

#include "writers/otf2/events/location_writer.hpp"
#include "writers/sources/openmp/lock_order.hpp"

namespace rankscope::otf2 {

// Writes the lock records of one location.
class LockEvents {
public:
    LockEvents(LocationWriter& writer, LockOrder& order, uint32_t location)
        : writer_(writer), order_(order), location_(location) {}

    void operator()(const journal::LockRequest& record);
    void operator()(const journal::LockAcquire& record);
    void operator()(const journal::LockRelease& record);

    // Before each record that is an EndsLockRequest.
    void end_failed_request() {
        if (!requesting_) [[likely]]
            return;
        requesting_ = false;
        if (writer_.is_in(LocationWriter::Open::region))
            writer_.close(writer_.now(), LocationWriter::not_read);
    }

    // For a run that was cut short.
    void release_all(uint64_t time);

private:
    LocationWriter& writer_;
    LockOrder& order_;
    uint32_t location_;
    std::optional<Spool<LockOrder::Acquisition>::Reader> acquisitions_;
    HeldLocks held_;
    bool requesting_ = false;
};

}  // namespace rankscope::otf2
