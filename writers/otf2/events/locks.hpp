#pragma once

#include <tsl/robin_map.h>

#include "writers/otf2/events/timeline.hpp"

namespace rankscope::otf2 {

// Writes the lock records of one location. Of a nest lock, only the outermost pair counts.
class LockEvents {
public:
    explicit LockEvents(Timeline& timeline) : timeline_(timeline) {}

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

private:
    struct Held {
        uint32_t order;
        uint32_t depth;
    };

    // Bounds the memory. A thread that holds more locks at once gets no records for the further ones.
    static constexpr size_t most_held = 250'000;

    Timeline& timeline_;
    tsl::robin_map<uint32_t, Held> held_;
    bool requesting_ = false;
};

}  // namespace rankscope::otf2
