#include "config/environment/job.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "config/environment/ancestors.hpp"
#include "config/environment/launchers.hpp"
#include "config/environment/slurm.hpp"
#include "config/environment/variables.hpp"
#include "config/text/text.hpp"

namespace rankscope {
namespace {

using Kind = Launcher::Kind;

std::string values(std::initializer_list<const char*> names) {
    std::string all;
    for (const char* name : names) {
        if (const char* value = name != nullptr ? getenv(name) : nullptr)
            all += fmt::format("{}={};", name, value);
    }
    return all;
}

bool is_daemon_of(const Launcher& launcher, const ProcessStatus& process) {
    // Debian's are called mpirun.openmpi and so on.
    const std::vector<std::string> names = split(launcher.daemons, ' ');
    return std::ranges::find(names, process.name.substr(0, process.name.find('.'))) != names.end();
}

// The process that made the socket through which MPI will ask for the other ranks, or 0.
pid_t pmi_server() {
    ucred peer{};
    socklen_t size = sizeof peer;
    const std::optional<unsigned> socket = number_in({"PMI_FD"});
    return socket && getsockopt(static_cast<int>(*socket), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0
               ? peer.pid
               : 0;
}

struct Origin {
    const Launcher* launcher = nullptr;
    std::optional<ProcessStatus> daemon;  // that serves this job alone, on this host
};

// A process inherits the variables of all launchers above it. The nearest daemon tells which one is its own.
Origin find_origin() {
    const auto first = [](auto fits) {
        const auto* found = std::ranges::find_if(launchers, [&](const Launcher& launcher) {
            return is_in_environment(launcher) && fits(launcher);
        });
        return found != std::end(launchers) ? found : nullptr;
    };
    const Launcher* likeliest = first([](const Launcher&) { return true; });
    if (likeliest == nullptr) return {};
    const pid_t server = pmi_server();
    for (const ProcessStatus& ancestor : ancestors()) {
        const Launcher* own =
            first([&](const Launcher& launcher) { return is_daemon_of(launcher, ancestor); });
        if (ancestor.id == server && own == nullptr) {
            // An unknown daemon. What it inherited is not its own, and Slurm's variables travel to other
            // hosts.
            own = first([&](const Launcher& launcher) {
                return launcher.kind == Kind::pmi ||
                       (launcher.kind != Kind::slurm && !ancestor.has_variable(launcher.marker));
            });
        }
        if (own == nullptr) continue;
        const bool serves_one_job = ancestor.id == server || own->kind == Kind::hydra;
        return {own, serves_one_job ? std::optional(ancestor) : std::nullopt};
    }
    return {likeliest, std::nullopt};
}

// These are the same for all launches in one batch job, so they only add to a launch's own id.
std::string allocation() {
    return values({"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "LSB_JOBID", "LSB_JOBINDEX",
                   "PBS_JOBID"});
}

// Given a range of ports, as for a firewall, Hydra takes the same one for each job.
bool has_port_range() {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, strcspn(*entry, "="));
        if (name.starts_with("MPI") && (name.ends_with("PORT_RANGE") || name.ends_with("PORTRANGE")))
            return true;
    }
    return false;
}

// MPICH's Hydra exports no id, but tells each host's proxy the address that it reports to. It may start the
// proxies with srun, and the steps then differ from host to host.
std::string hydra_identity(const Origin& origin, const Job& job) {
    std::string launch = values({run_variable, origin.launcher->launch_id});
    if (!origin.daemon) return launch.empty() ? "" : launch + values({"PMI_SPAWNED", "HYDRA_BSTRAP_PGID"});
    // MPICH 5 has one proxy start both a job and the processes that it spawns.
    if (job.all_on_this_host) return origin.daemon->identity() + values({"PMI_SPAWNED"});
    if (!has_port_range()) launch += origin.daemon->argument("--control-port");
    // Processes that MPI_Comm_spawn starts are another group.
    const std::string group = origin.daemon->argument("--pgid") + values({"HYDRA_BSTRAP_PGID"});
    return launch.empty() ? "" : fmt::format("{} {} {}", launch, group, allocation());
}

// Empty if nothing tells this job from others.
std::string identity_on_all_hosts(const Origin& origin, const Job& job) {
    if (origin.launcher->kind == Kind::hydra) return hydra_identity(origin, job);
    const std::string launch = values({origin.launcher->launch_id});
    if (launch.empty()) return "";
    switch (origin.launcher->kind) {
        case Kind::open_mpi:
        case Kind::pmix:
            // The namespace alone repeats in containers. Over ssh, the allocation is known on one host only.
            return launch + values({"OMPI_MCA_orte_precondition_transports"});
        case Kind::flux:
            // Each instance of Flux counts its ids from its own start.
            return launch + values({"FLUX_JOB_ID_PATH", run_variable}) + allocation();
        default:
            return launch + values({run_variable}) + allocation();
    }
}

Job find_job() {
    const Origin origin = find_origin();
    if (origin.launcher == nullptr || (origin.launcher->kind == Kind::slurm && !is_rank_of_slurm_step()))
        return {};
    Job job;
    job.rank = number_in(origin.launcher->rank).value_or(0);
    job.ranks = number_in(origin.launcher->ranks);
    if (job.ranks && *job.ranks <= job.rank) job.ranks.reset();
    job.all_on_this_host = job.ranks && job.ranks == number_in({origin.launcher->ranks_on_host});
    // Each program that a job's only rank runs is a run of its own.
    if (job.ranks == 1) return job;

    job.identity = identity_on_all_hosts(origin, job);
    if (!job.identity.empty()) {
        job.reach = Job::Reach::job;
    } else if (origin.daemon) {
        job.identity = origin.daemon->identity() + values({"PMI_SIZE", "PMI_JOBID", "PMI_SPAWNED"});
        job.reach = Job::Reach::host;
    }
    return job;
}

}  // namespace

const Job& this_job() {
    // Never destroyed: the tracer asks during the application's static destructors.
    static const Job* const job = new Job(find_job());
    return *job;
}

}  // namespace rankscope
