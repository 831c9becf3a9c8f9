#pragma once

#include <cstdint>
#include <string>

namespace rankscope {

// This process's rank and job, as the launcher's environment gives it before MPI has started.
struct Launch {
    std::string run_id;  // never that of a process of another job
    uint32_t rank = 0;
    uint32_t ranks = 1;             // a hint: some launchers do not tell
    bool all_on_this_host = false;  // false if it is not known
    bool alone = true;              // no other process has this run_id
    bool is_fragment = true;        // other ranks of the job may have another run_id

    static Launch from_environment();
};

}  // namespace rankscope
