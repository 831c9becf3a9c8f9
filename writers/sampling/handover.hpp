#pragma once

#include <condition_variable>
#include <mutex>

#include "writers/sampling/sample_log.hpp"

namespace rankscope::sampling {

// Passes samples from the sampler's thread to the companion's main one. The sampler reads the program's
// files, and the other must go on if their file system hangs.
class Handover {
public:
    Handover();

    // For the main thread. It appends all samples up to now, or gives up after a second.
    void collect(totals::SampleBlock& block);
    // The sampler then takes its last samples, for the next `collect`.
    void ask_to_finish() { is_to_finish_ = true; }
    // Of the modules that the collected samples have. They are valid for ever.
    std::vector<ModuleFile*> files();

    // For the sampler's thread. The bell is readable while a request waits.
    struct Request {
        uint64_t number;
        bool is_last;
    };
    const journal::File& bell() const { return bell_; }
    std::optional<Request> take_request();
    void answer(Request request, SampleLog& log, std::vector<ModuleFile*> files);

private:
    journal::File bell_;
    std::atomic<bool> is_to_finish_ = false;
    std::mutex mutex_;
    std::condition_variable has_answered_;
    uint64_t asked_ = 0;
    uint64_t answered_ = 0;
    totals::SampleBlock block_;
    std::vector<ModuleFile*> files_;
};

}  // namespace rankscope::sampling
