#include "preload/runtime/launch.hpp"

#include "config/environment/job.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope {

Launch Launch::from_environment() {
    const Job& job = this_job();
    const bool alone = job.reach == Job::Reach::process;
    return {.run_id = journal::run_id(alone ? journal::random_name() : job.identity),
            .rank = job.rank,
            .ranks = job.least_ranks(),
            .all_on_this_host = job.all_on_this_host,
            .alone = alone,
            .is_fragment = job.reach != Job::Reach::job};
}

}  // namespace rankscope
