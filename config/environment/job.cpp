#include "config/environment/job.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "config/environment/variables.hpp"
#include "config/system/kernel_files.hpp"

namespace rankscope {

namespace {

std::string values(std::initializer_list<const char*> names) {
    std::string joined;
    for (const char* name : names) {
        if (const char* value = getenv(name)) joined += fmt::format("{}={};", name, value);
    }
    return joined;
}

// MPICH's launcher exports no name for the job, but gives each host's proxy the address that it reports to.
std::string hydra_identity() {
    for (int process = getppid(), steps = 0; process > 1 && steps < 16; ++steps) {
        const auto words = command_line(std::to_string(process));
        if (!words.empty() && words[0].ends_with("pmi_proxy")) {
            std::string identity;
            for (size_t word = 1; word + 1 < words.size(); ++word) {
                if (words[word] == "--control-port" || words[word] == "--pgid")
                    identity += words[word + 1] + ";";
            }
            return identity;
        }
        process = atoi(kernel_setting(fmt::format("/proc/{}/status", process), "PPid").c_str());
    }
    return "";
}

}  // namespace

std::string job_identity() {
    // The namespace alone repeats in containers. It also tells spawned children from their parents.
    if (getenv("OMPI_COMM_WORLD_RANK") != nullptr) {
        return values({"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"});
    }
    // Hydra may start its proxies with srun, and the steps then differ from host to host.
    if (getenv("MPI_LOCALNRANKS") != nullptr) return values({run_variable}) + hydra_identity();
    return values(
        {run_variable, "SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"});
}

}  // namespace rankscope
