#pragma once

// What each launcher tells its processes through the environment. The shim uses this too, so it needs libc
// only.

#include <array>
#include <cstdlib>
#include <optional>

namespace rankscope {

struct Launcher {
    enum class Kind { open_mpi, hydra, flux, jsrun, slurm, pals, pmix, pmi };
    using Names = std::array<const char*, 3>;

    Kind kind;
    const char* marker;  // is set if this launcher started the process or one of its ancestors
    Names rank;          // the first that is set counts
    Names ranks;
    const char* rank_on_host;
    const char* ranks_on_host;
    const char* launch_id;  // names one launch, and not the allocation that it runs in
    const char* daemons;    // the programs whose children the ranks are
};

// One launcher may run inside another's job. Those that are more often the inner one come first.
// clang-format off
inline constexpr Launcher launchers[] = {
    {Launcher::Kind::open_mpi, "OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_RANK"}, {"OMPI_COMM_WORLD_SIZE"},
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "PMIX_NAMESPACE", "orted orterun mpirun mpiexec prted prterun prte"},
    {Launcher::Kind::hydra, "MPI_LOCALNRANKS", {"PMI_RANK", "PMI_ID", "PMIX_RANK"}, {"PMI_SIZE"},
     "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "I_MPI_HYDRA_UUID", "hydra_pmi_proxy pmi_proxy"},
    {Launcher::Kind::flux, "FLUX_JOB_ID", {"FLUX_TASK_RANK", "PMI_RANK"}, {"FLUX_JOB_SIZE", "PMI_SIZE"},
     "FLUX_TASK_LOCAL_ID", nullptr, "FLUX_JOB_ID", "flux-shell"},
    {Launcher::Kind::jsrun, "JSM_NAMESPACE_RANK", {"JSM_NAMESPACE_RANK"}, {"JSM_NAMESPACE_SIZE"},
     "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "PMIX_NAMESPACE", "jsmd"},
    {Launcher::Kind::slurm, "SLURM_PROCID", {"SLURM_PROCID"}, {"SLURM_STEP_NUM_TASKS"},
     "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_STEP_ID", "slurmstepd"},
    {Launcher::Kind::pals, "PALS_APID", {"PALS_RANKID", "PMI_RANK", "PMIX_RANK"}, {"PMI_SIZE"},
     "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_APID", "palsd"},
    {Launcher::Kind::pmix, "PMIX_RANK", {"PMIX_RANK"}, {}, nullptr, nullptr, "PMIX_NAMESPACE", "prted prterun prte"},
    {Launcher::Kind::pmi, "PMI_RANK", {"PMI_RANK"}, {"PMI_SIZE"}, nullptr, nullptr, nullptr, ""},
};
// clang-format on

// Of the first of these variables that holds one.
inline std::optional<unsigned> number_in(const Launcher::Names& names) {
    for (const char* name : names) {
        const char* text = name != nullptr ? getenv(name) : nullptr;
        if (text == nullptr) continue;
        char* end = nullptr;
        const long number = strtol(text, &end, 10);
        if (end != text && *end == '\0' && number >= 0 && number < 1L << 31) return number;
    }
    return std::nullopt;
}

inline bool is_in_environment(const Launcher& launcher) {
    return getenv(launcher.marker) != nullptr && number_in(launcher.rank);
}

// A guess, to choose one of the processes that would all say the same.
inline bool is_first_on_host() {
    for (const Launcher& launcher : launchers) {
        if (is_in_environment(launcher))
            return number_in({launcher.rank_on_host}).value_or(number_in(launcher.rank).value_or(0)) == 0;
    }
    return true;
}

}  // namespace rankscope
