#pragma once

#include <optional>
#include <string>

namespace rankscope {

// This process's place in its job, as far as the launcher tells it before MPI has started.
struct Job {
    // The processes of the job that have the same identity. No process of another job has it.
    enum class Reach { process, host, job };

    Reach reach = Reach::process;
    std::string identity;  // empty if it reaches no other process
    unsigned rank = 0;
    std::optional<unsigned> ranks;  // more than the rank
    bool all_on_this_host = false;  // false if it is not known

    unsigned least_ranks() const { return ranks.value_or(rank + 1); }
};

// Found at the first call, since MPI changes the environment and closes the launcher's socket.
const Job& this_job();

}  // namespace rankscope
