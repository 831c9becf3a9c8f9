#include "tools/runs/recover.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "config/environment/job.hpp"
#include "tools/runs/fragments.hpp"
#include "tools/runs/join.hpp"
#include "tools/runs/temporary_copy.hpp"
#include "writers/otf2/finish.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
namespace {

void recover_and_tell(const journal::RunDirectory& run,
                      otf2::RecoveryWorker worker = {this_job().rank, this_job().least_ranks()}) {
    std::signal(SIGXFSZ, SIG_IGN);  // a write then fails instead
    for (const std::string& warning : otf2::recover(run, worker))
        fmt::print(stderr, "rankscope: {}\n", warning);
}

bool is_writable(const journal::RunDirectory& run) {
    return std::ranges::all_of(std::array{run.path(), run.journals()}, [](const fs::path& path) {
        return access(path.c_str(), W_OK) == 0 || errno == ENOENT;
    });
}

// Under a launcher, one process joins fragments.
bool is_left_to_rank_0(const journal::RunDirectory& run) {
    return this_job().rank != 0 && as_fragment(run);
}

}  // namespace

journal::RunDirectory existing_run(const std::string& directory) {
    journal::RunDirectory run(directory);
    if (!fs::is_directory(directory)) throw std::runtime_error(directory + " is not a directory");
    if (!exists(run.run()) && run.journal_stems().empty() && run.parts().empty()) {
        throw std::runtime_error(directory + " holds no run of rankscope");
    }
    return run;
}

void recover(const std::string& directory, const std::vector<std::string>& others) {
    const journal::RunDirectory run = existing_run(directory);
    if (is_left_to_rank_0(run) || (this_job().rank != 0 && !others.empty())) return;
    std::vector<journal::RunDirectory> named;
    for (const std::string& other : others) {
        if (!was_joined(run, journal::RunDirectory(other))) named.push_back(existing_run(other));
    }
    others.empty() ? join_fragments(run) : join(run, named);
    if (exists(run.journals()) || !exists(run.anchor())) recover_and_tell(run);
    if (this_job().rank == 0) fmt::print("{}\n", run.anchor().string());
}

Prepared recover_if_needed(const std::string& directory, const std::string& scratch) {
    const journal::RunDirectory run(
        directory.ends_with(".otf2") ? fs::absolute(directory).parent_path().string() : directory);
    if (!exists(run.run()) || is_left_to_rank_0(run)) return {directory, {}};
    if (is_writable(run)) join_fragments(run);
    if (!otf2::needs_recovery(run)) return {directory, {}};
    try {
        if (is_writable(run)) {
            recover_and_tell(run);
        } else {
            otf2::refuse_if_running(run);
            const auto copy = std::make_shared<TemporaryCopy>(run, scratch);
            recover_and_tell(copy->run(), {});
            return {copy->run().path(), copy};
        }
    } catch (const std::system_error& failure) {
        // There may be an archive of most ranks.
        if (!exists(run.anchor())) throw;
        fmt::print(stderr, "rankscope: cannot recover the rest of the run: {}\n", failure.what());
    }
    return {directory, {}};
}

void recover_alone_if_needed(const journal::RunDirectory& run) {
    join_fragments(run);
    if (otf2::needs_recovery(run)) recover_and_tell(run, {});
}

}  // namespace rankscope::tools
