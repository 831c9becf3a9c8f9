#pragma once

#include <sys/epoll.h>

#include "writers/run/companion_messages.hpp"
#include "writers/sampling/handover.hpp"
#include "writers/sampling/sampled_thread.hpp"

namespace rankscope::sampling {

// Samples all threads of another process, on a thread of its own. The kernel copies their registers and
// stacks to rings, so the process gets no signal and runs none of this.
class Sampler {
public:
    // It must live until the companion exits.
    Sampler(pid_t process, journal::Control& control, const messages::SamplingRequest& request);

    Handover& handover() { return handover_; }

private:
    struct NewCode {
        uint64_t time_ns;
        MappedFile file;
        uintptr_t end;
    };

    void run();
    int milliseconds_to_next_look() const;
    void update(std::span<const epoll_event> events);
    void read_news();
    void read_bindings();
    void list_threads();
    void follow(pid_t id, bool is_new);
    void forget(pid_t id);

    Handover handover_;
    SampledProcess process_;
    std::vector<CounterRecipe> counters_;
    std::vector<CounterRecipe> sampled_terms_;
    std::map<pid_t, SampledThread> threads_;
    std::map<uint32_t, pid_t> bound_threads_;  // by location
    uint64_t bindings_read_ = 0;
    uint64_t next_listing_ns_ = 0;
    uint64_t next_thinning_;
    uint64_t young_period_ns_;
    uint64_t budget_spent_until_ns_ = 0;  // each new thread that is followed moves it on
    bool may_lack_code_ = true;           // a thread may have mapped some while it was not followed
};

}  // namespace rankscope::sampling
