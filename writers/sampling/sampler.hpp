#pragma once

#include <mutex>

#include "writers/run/companion_messages.hpp"
#include "writers/sampling/sampled_thread.hpp"

namespace rankscope::sampling {

// Samples all threads of another process, on a thread of its own. The kernel copies their registers and
// stacks to rings, so the process gets no signal and runs none of this.
class Sampler {
public:
    // It must live until the companion exits.
    Sampler(pid_t process, journal::Control& control, const messages::SamplingRequest& request);

    // Appends all samples up to now. It gives up if the sampler is stuck on a file system.
    void collect(totals::SampleBlock& block);
    // Once the process has ended.
    void finish();
    void copy_replaced_files(const std::filesystem::path& directory);

private:
    struct NewCode {
        uint64_t time_ns;
        MappedFile file;
        uintptr_t end;
    };

    void run();
    int milliseconds_to_next_look() const;
    void update(const std::function<void()>& forget_ended_threads);
    void read_news();
    void read_bindings();
    void list_threads();
    void follow(pid_t id, bool is_new);
    void forget(pid_t id);
    void unless_stuck(auto work);

    std::timed_mutex mutex_;
    SampledProcess process_;
    std::vector<CounterRecipe> counters_;
    std::vector<CounterRecipe> sampled_terms_;
    std::map<pid_t, SampledThread> threads_;
    std::map<uint32_t, pid_t> bound_threads_;  // by location
    uint64_t bindings_read_ = 0;
    uint64_t next_listing_ns_ = 0;
    uint64_t next_thinning_;
    uint64_t young_period_ns_;
    uint64_t opened_until_ns_ = 0;  // runs ahead by a fixed time for each thread that is followed
    bool lacks_news_of_code_ = true;
    bool has_finished_ = false;
    bool is_stuck_ = false;  // only the thread that made the sampler uses this
};

}  // namespace rankscope::sampling
