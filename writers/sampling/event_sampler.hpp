#pragma once

#include <functional>

#include "writers/journal/counter_recipe.hpp"
#include "writers/sampling/ring.hpp"
#include "writers/sampling/sample_log.hpp"

namespace rankscope::sampling {

// Takes a thread's stack at every so many of an event, such as page faults or cache misses.
class EventSampler {
public:
    using PathOf = std::function<CallPath(const StackSample&)>;
    using Take = std::function<void(uint64_t time_ns, uint64_t events, CallPath path)>;

    // Throws std::system_error.
    EventSampler(const journal::CounterRecipe& recipe, pid_t thread);

    const Ring& ring() const { return ring_; }
    void drain(uint64_t until_ns, const PathOf& path_of, const Take& take);

private:
    void thin_out();

    double weight_;
    uint64_t period_;
    Ring ring_;
    uint64_t count_ = 0;  // as of the last sample
    uint64_t thinned_at_ = 0;
    uint64_t last_time_ns_ = 0;
    CallPath last_path_;
    bool has_lost_samples_ = false;
};

}  // namespace rankscope::sampling
