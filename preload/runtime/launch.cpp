#include "preload/runtime/launch.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "preload/shim/interface.hpp"
#include "preload/shim/launcher_rank.hpp"
#include "writers/journal/file.hpp"

namespace rankscope {
namespace {

std::string values(std::initializer_list<const char*> names) {
    std::string joined;
    for (const char* name : names) {
        if (const char* value = getenv(name)) joined += fmt::format("{}={};", name, value);
    }
    return joined;
}

std::string job_identity() {
    // The namespace alone repeats in containers. It also tells spawned children from their parents.
    if (getenv("OMPI_COMM_WORLD_RANK") != nullptr) {
        return values({"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"});
    }
    if (getenv(run_variable) != nullptr) return values({run_variable});
    return values({"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"});
}

}  // namespace

Launch Launch::from_environment() {
    Launch launch;
    if (const LauncherVariables* variables = launcher_variables()) {
        launch.rank = launcher_rank();
        launch.ranks = std::max<uint32_t>(strtoul(getenv(variables->ranks), nullptr, 10), launch.rank + 1);
    }
    const std::string identity = launch.ranks > 1 ? job_identity() : journal::random_name();
    launch.run_id = fmt::format("{:016x}", XXH3_64bits(identity.data(), identity.size()));
    return launch;
}

}  // namespace rankscope
