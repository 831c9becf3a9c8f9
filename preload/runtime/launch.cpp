#include "preload/runtime/launch.hpp"

#include "config/environment/job.hpp"
#include "config/environment/launcher_rank.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope {

Launch Launch::from_environment() {
    Launch launch;
    if (const LauncherVariables* variables = launcher_variables()) {
        launch.rank = launcher_rank();
        launch.ranks = launcher_ranks();
        const char* on_this_host = getenv(variables->ranks_on_host);
        launch.all_on_this_host = on_this_host != nullptr && on_this_host == std::to_string(launch.ranks);
    }
    launch.alone = launch.is_fragment = launch.ranks == 1;
    launch.run_id = journal::run_id(launch.alone ? journal::random_name() : job_identity());
    return launch;
}

}  // namespace rankscope
