#pragma once

#include "config/environment/job.hpp"

namespace rankscope {

inline unsigned launcher_rank() {
    return this_job().rank;
}

inline unsigned launcher_ranks() {
    return this_job().ranks.value_or(this_job().rank + 1);
}

inline std::string job_identity() {
    return this_job().identity;
}

}  // namespace rankscope
