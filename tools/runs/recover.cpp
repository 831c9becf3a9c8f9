#include "tools/runs/recover.hpp"

#include <fmt/format.h>

#include <csignal>

#include "config/basics/launcher_rank.hpp"
#include "writers/otf2/finish.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
namespace {

void recover_and_tell(const journal::RunDirectory& run) {
    std::signal(SIGXFSZ, SIG_IGN);  // a write then fails instead
    for (const std::string& warning : otf2::recover(run, {launcher_rank(), launcher_ranks()}))
        fmt::print(stderr, "rankscope: {}\n", warning);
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

void recover(const std::string& directory) {
    const journal::RunDirectory run = existing_run(directory);
    if (exists(run.journals()) || !exists(run.anchor())) recover_and_tell(run);
    if (launcher_rank() == 0) fmt::print("{}\n", run.anchor().string());
}

void recover_if_needed(const std::string& directory) {
    const journal::RunDirectory run(
        directory.ends_with(".otf2") ? fs::absolute(directory).parent_path().string() : directory);
    if (!exists(run.run()) || !otf2::needs_recovery(run)) return;
    try {
        recover_and_tell(run);
    } catch (const std::system_error& failure) {
        // Someone else's run may be read-only, and have an archive of most ranks.
        if (!exists(run.anchor())) throw;
        fmt::print(stderr, "rankscope: cannot recover the rest of the run: {}\n", failure.what());
    }
}

}  // namespace rankscope::tools
