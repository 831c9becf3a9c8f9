#include "tools/runs/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "config/config.hpp"
#include "config/environment/job.hpp"
#include "config/path.hpp"
#include "config/system/installation.hpp"
#include "tools/report/commands.hpp"
#include "tools/runs/child.hpp"
#include "tools/runs/fragments.hpp"
#include "tools/runs/no_trace.hpp"
#include "tools/runs/overrides.hpp"
#include "tools/runs/recover.hpp"
#include "writers/run/liveness.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
namespace {

void preload_the_shim() {
    const fs::path shim = installation_prefix() / "lib/librankscope.so";
    if (!exists(shim)) throw std::runtime_error(shim.string() + " is missing");
    if (shim.string().find_first_of(" :") != std::string::npos) {
        throw std::runtime_error("LD_PRELOAD cannot take a path with a space or a colon: " + shim.string());
    }
    const char* others = getenv("LD_PRELOAD");
    setenv("LD_PRELOAD",
           others != nullptr ? fmt::format("{}:{}", shim.string(), others).c_str() : shim.c_str(), 1);
}

void wait_while(auto condition, int most_seconds) {
    for (int waited = 0, pause = 5000; waited < 1'000'000 * most_seconds && condition(); waited += pause) {
        pause = std::min(2 * pause, 250'000);
        usleep(pause);
    }
}

void finish(const journal::RunDirectory& run, bool report) {
    // Ranks may outlive a launcher that was killed.
    wait_while([&] { return is_running(run); }, 5);
    recover_alone_if_needed(run);
    if (report) print_report(run.path());
}

// For `mpirun rankscope run`, where each rank has one of us. The first that finds the run over finishes it.
void finish_among_ranks(const journal::RunDirectory& run, bool report, int status) {
    // Not for long: if this rank has died, the launcher ends the others only once we are gone. The journals
    // also tell of ranks that have yet to start.
    wait_while([&] { return status == 0 ? exists(run.journals()) : is_running(run); }, 2);
    if (is_running(run)) return;

    const fs::path path = run.path() / journal::RunDirectory::reported_file;
    const journal::File mark = journal::File::try_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (!mark && errno == EEXIST) {
        // A failure's exit status would make the launcher kill the one that reports.
        if (status != 0)
            wait_while([&] { return journal::File::open(path, O_RDONLY).read_all().empty(); }, 60);
        return;
    }
    if (!mark && this_job().rank != 0) return;
    const std::shared_ptr<void> when_done(
        nullptr, [&](void*) { std::ignore = write(mark.descriptor(), "done\n", 5); });
    finish(run, report);
}

bool has_all_ranks_at_rest(const Fragment& own) {
    size_t ranks = 0;
    for (const Fragment& fragment : contemporaries(own, fragments_beside(own.run))) {
        if (is_running(fragment.run)) return false;
        ranks += fragment.ranks.size();
    }
    return ranks >= own.job_size;
}

// The fragment with rank 0 takes the others, and then the place that the user asked for.
void finish_fragment(const Fragment& fragment, const fs::path& output, bool report, int status) {
    if (!fragment.ranks.contains(0) || this_job().rank != 0) return;
    // For other ranks of this host, which may look only once the fragment is whole.
    if (this_job().reach == Job::Reach::host)
        std::ofstream(fragment.run.path() / journal::RunDirectory::reported_file) << "done\n";
    // After a failure, the launcher may be waiting for us before it ends the other ranks.
    wait_while([&] { return !has_all_ranks_at_rest(Fragment::read(fragment.run)); }, status == 0 ? 10 : 2);
    recover_alone_if_needed(fragment.run);
    const bool has_moved =
        !output.empty() && !exists(output) && rename(fragment.run.path().c_str(), output.c_str()) == 0;
    if (report) print_report(has_moved ? output : fragment.run.path());
}

}  // namespace

int run(const RunOptions& options) {
    if (options.command.empty())
        throw std::runtime_error("give a command, as in: rankscope run -- mpirun -n 4 ./app");
    if (!options.config.empty()) setenv(config_variable, fs::absolute(options.config).c_str(), 1);
    if (!options.output.empty())
        setenv(output_variable, config::escape_path(fs::absolute(options.output)).c_str(), 1);
    if (options.events || !options.settings.empty()) {
        setenv(overrides_variable, overrides(options.events, options.settings).c_str(), 1);
    }
    // A mistake costs nothing here, and a place in the queue later.
    const config::Config config = config::load_for_run(fs::current_path());
    const std::string tag = journal::random_name();
    setenv(tag_variable, tag.c_str(), 1);
    setenv(start_directory_variable, fs::current_path().c_str(), 1);
    preload_the_shim();

    const int status = run_child(options.command);

    const Job& job = this_job();
    const bool is_a_rank = job.reach != Job::Reach::process;
    const std::vector<journal::RunDirectory> runs =
        journal::find_runs(config.output, tag, is_a_rank ? journal::run_id(job.identity) : "");
    if (runs.empty() && job.rank == 0)
        fmt::print(stderr, "rankscope: there is no trace: {}\n", why_no_trace(options.command, status));
    if (config.recording.convert == config::Recording::Convert::later) return status;
    for (const journal::RunDirectory& run : runs) {
        try {
            if (const std::optional<Fragment> fragment = as_fragment(run)) {
                finish_fragment(*fragment, config.output, !options.no_report, status);
            } else if (exists(run.run())) {
                is_a_rank ? finish_among_ranks(run, !options.no_report, status)
                          : finish(run, !options.no_report);
            }
        } catch (const std::runtime_error& failure) {
            fmt::print(stderr, "rankscope: {}\n", failure.what());
        }
    }
    return status;
}

}  // namespace rankscope::tools
