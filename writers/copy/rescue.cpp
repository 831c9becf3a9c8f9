#include "writers/copy/rescue.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "writers/copy/journal_copier.hpp"

namespace rankscope::journal {
namespace fs = std::filesystem;
namespace {

// For which a file system may refuse the rest of a journal before that is given up.
constexpr time_t most_seconds_kept = time_t{24} * 3600;

void complete(const fs::path& stem, const LocalJournal& local) {
    JournalCopier copier(local, JournalFiles::open(stem));
    copier.copy_all(true);
    copier.close();
    RunDirectory::of_journal(stem).raise_flag(RunDirectory::rescued_flag);
}

void complete_or_give_up(const LocalJournal& local) {
    try {
        if (const fs::path stem = local.control().find_stem(); !stem.empty()) complete(stem, local);
    } catch (const std::runtime_error&) {
        struct stat status {};
        if (fstat(local.live().descriptor(), &status) != 0 ||
            time(nullptr) - status.st_mtime < most_seconds_kept)
            throw;
    }
    local.remove();
}

}  // namespace

bool has_more_to_recover(const RunDirectory& run) {
    return run.has_flag(RunDirectory::rescued_flag) ||
           std::ranges::any_of(run.journal_stems(),
                               [](const fs::path& stem) { return LocalJournal::exists(stem.filename()); });
}

void rescue(const fs::path& stem) {
    // Someone else may be at it, or its process may be dying just now.
    for (int tries = 0; tries < 200 && LocalJournal::exists(stem.filename()); ++tries, usleep(10'000)) {
        if (const auto local = LocalJournal::abandoned(stem.filename())) {
            // A copy of the run must not take it from the original.
            const fs::path original = local->control().find_stem();
            if (!original.empty() && !equivalent(blocks_file(original), blocks_file(stem))) return;
            complete(stem, *local);
            return local->remove();
        }
    }
}

void rescue_all_on_this_host() {
    for (const std::string& name : LocalJournal::names()) {
        try {
            if (const auto local = LocalJournal::abandoned(name)) complete_or_give_up(*local);
        } catch (const std::exception&) {
            // It is left for the next run.
        }
    }
}

}  // namespace rankscope::journal
