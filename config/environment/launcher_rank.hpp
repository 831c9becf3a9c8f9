#pragma once

#include <algorithm>
#include <cstdlib>

namespace rankscope {

// The variables in which each kind of launcher gives a process its rank. A launcher may run inside
// another's job, so the innermost kind comes first.
struct LauncherVariables {
    const char* rank;
    const char* ranks;
    const char* ranks_on_host;
    const char* rank_on_host;
};
inline constexpr LauncherVariables launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID"},
};

// Null if no launcher started this process.
inline const LauncherVariables* launcher_variables() {
    for (const LauncherVariables& variables : launchers) {
        if (getenv(variables.rank) != nullptr && getenv(variables.ranks) != nullptr) return &variables;
    }
    return nullptr;
}

inline unsigned launcher_rank() {
    const LauncherVariables* variables = launcher_variables();
    return variables != nullptr ? static_cast<unsigned>(strtoul(getenv(variables->rank), nullptr, 10)) : 0;
}

inline bool is_first_on_host() {
    const LauncherVariables* variables = launcher_variables();
    const char* rank = variables != nullptr ? getenv(variables->rank_on_host) : nullptr;
    return rank != nullptr ? atoi(rank) == 0 : launcher_rank() == 0;
}

// Always more than the rank.
inline unsigned launcher_ranks() {
    const LauncherVariables* variables = launcher_variables();
    const int ranks = variables != nullptr ? atoi(getenv(variables->ranks)) : 1;
    return std::max<unsigned>(std::max(ranks, 1), launcher_rank() + 1);
}

}  // namespace rankscope
