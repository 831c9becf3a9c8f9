#include "writers/companion/journal_home.hpp"

#include <fcntl.h>
#include <fmt/format.h>

namespace rankscope::companion {
namespace fs = std::filesystem;
using journal::JournalFiles;
using journal::RunDirectory;
using messages::Start;

JournalHome::JournalHome(const journal::LocalJournal& local, const Start& start)
    : local_(local), control_(local.control()) {
    if (*control_.stem != '\0') {
        const fs::path found = find_stem();
        welcome_.directory = RunDirectory::of_journal(found).path();
        enter(RunDirectory::of_journal(found), start);
        copier_.emplace(local, JournalFiles::open(found));
        return;
    }
    // An earlier program of the same job may seal the run just as this one joins it.
    for (int tries = 1; !use_; ++tries) {
        try {
            join(start);
        } catch (const std::system_error& failure) {
            if (!use_ && tries < 3 && failure.code() == std::errc::no_such_file_or_directory) continue;
            if (use_) use_->leave(RunDirectory(welcome_.directory));
            throw;
        }
    }
}

void JournalHome::enter(const RunDirectory& run, const Start& start) {
    use_.emplace([this] { return RunDirectory::of_journal(find_stem()); }, run, start.journal_name,
                 static_cast<pid_t>(start.pid));
}

void JournalHome::join(const Start& start) {
    const journal::RunClaim claim = journal::claim_run_directory(start.run);
    welcome_.directory = claim.directory.path();
    welcome_.first = claim.first;
    welcome_.occupied_by = claim.occupied_by;
    enter(claim.directory, start);
    if (start.run.starts_mpi) claim.directory.raise_flag(RunDirectory::mpi_flag);

    const fs::path here = claim.directory.journals() / start.journal_name;
    const fs::path aside =
        RunDirectory(path_aside(claim.directory, claim.name)).journals() / start.journal_name;
    copier_.emplace(local_, create_files(here, start.journal_directory));
    aside.string().copy(control_.stem_aside, PATH_MAX - 1);
    here.string().copy(control_.stem, PATH_MAX - 1);
}

JournalFiles JournalHome::create_files(const fs::path& stem, const std::string& journal_directory) {
    if (!journal_directory.empty()) {
        try {
            fs::create_directories(journal_directory);
            // The directory may be shared with other users.
            const fs::path elsewhere = fs::path(journal_directory) / ("rankscope-" + journal::random_name());
            JournalFiles files = JournalFiles::open(elsewhere, O_CREAT | O_EXCL);
            for (const auto file : journal::journal_files) fs::create_symlink(file(elsewhere), file(stem));
            files.stem = stem;
            return files;
        } catch (const std::runtime_error& failure) {
            welcome_.journal_directory_problem = failure.what();
        }
    }
    return JournalFiles::open(stem, O_CREAT | O_EXCL);
}

fs::path JournalHome::find_stem() const {
    if (fs::path stem = control_.find_stem(); !stem.empty()) return stem;
    // If it was renamed on this host, the kernel knows the new name.
    std::error_code unknown;
    const int descriptor = copier_ ? copier_->files().blocks.descriptor() : -1;
    fs::path opened = fs::read_symlink(fmt::format("/proc/self/fd/{}", descriptor), unknown);
    if (opened.filename() == journal::blocks_file(local_.name())) return opened.replace_extension();
    throw std::runtime_error(fmt::format("{} was removed or moved during the run",
                                         RunDirectory::of_journal(control_.stem).path().string()));
}

}  // namespace rankscope::companion
