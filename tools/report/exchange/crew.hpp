#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "tools/report/exchange/meeting.hpp"

namespace rankscope::report {

// The threads, and under mpirun the processes, that share one analysis.
class Crew {
public:
    // `threads` is 0 for a polite default. `meeting` is null for a process that works alone.
    Crew(unsigned threads, std::unique_ptr<Meeting> meeting);

    bool leads() const { return !meeting_ || meeting_->process() == 0; }
    Meeting* meeting() const { return meeting_.get(); }
    uint32_t processes() const { return meeting_ ? meeting_->processes() : 1; }

    // Runs this process's share of the jobs 0 to count - 1 on its threads, and passes on the first exception.
    void share(size_t count, const std::function<void(size_t)>& job) const;

private:
    unsigned threads_;
    std::unique_ptr<Meeting> meeting_;
};

}  // namespace rankscope::report
