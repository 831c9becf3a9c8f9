#pragma once

#include "writers/otf2/events/lock_order.hpp"
#include "writers/otf2/events/timeline.hpp"

namespace rankscope::otf2 {

// Writes the lock records of one location.
class LockEvents {
public:
    LockEvents(Timeline& timeline, LockOrder& order, uint32_t location)
        : timeline_(timeline), order_(order), location_(location) {}

    void operator()(const journal::LockRequest& record);
    void operator()(const journal::LockAcquire& record);
    void operator()(const journal::LockRelease& record);

    // Before each record that is an EndsLockRequest.
    void end_failed_request() {
        if (!requesting_) [[likely]]
            return;
        requesting_ = false;
        if (timeline_.is_in(Timeline::Open::region)) timeline_.close(timeline_.now(), Timeline::not_read);
    }

    // For a run that was cut short.
    void release_all(uint64_t time);

private:
    Timeline& timeline_;
    LockOrder& order_;
    uint32_t location_;
    std::optional<Spool<LockOrder::Acquisition>::Reader> acquisitions_;
    HeldLocks held_;
    bool requesting_ = false;
};

}  // namespace rankscope::otf2
