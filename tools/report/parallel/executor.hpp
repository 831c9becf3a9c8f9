#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "tools/report/parallel/process_group.hpp"

namespace rankscope::report {

// The threads, and under mpirun the processes, that share one analysis.
class Executor {
public:
    // `threads` is 0 for the default. `group` is null for a process that works alone.
    Executor(unsigned threads, std::unique_ptr<ProcessGroup> group);

    bool is_leader() const { return !group_ || group_->process() == 0; }
    ProcessGroup* group() const { return group_.get(); }
    uint32_t processes() const { return group_ ? group_->processes() : 1; }

    // Runs this process's share of the jobs 0 to count - 1 on its threads, and passes on the first exception.
    void run(size_t count, const std::function<void(size_t)>& job) const;
    // The same for jobs that only this process has.
    void run_own(size_t count, const std::function<void(size_t)>& job) const { run_some(0, 1, count, job); }

private:
    void run_some(size_t first, size_t stride, size_t count, const std::function<void(size_t)>& job) const;

    unsigned threads_;
    std::unique_ptr<ProcessGroup> group_;
};

}  // namespace rankscope::report
