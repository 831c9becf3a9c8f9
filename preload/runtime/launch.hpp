#pragma once

#include <cstdint>
#include <string>

namespace rankscope {

// This process's rank and job, as the launcher's environment gives it before MPI has started.
struct Launch {
    std::string run_id;  // equal in all ranks of the job, and in no other job
    uint32_t rank = 0;
    uint32_t ranks = 1;
    bool all_on_this_host = false;  // false if it is not known

    static Launch from_environment();
};

}  // namespace rankscope
