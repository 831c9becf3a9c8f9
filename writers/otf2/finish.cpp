#include "writers/otf2/finish.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/publish.hpp"
#include "writers/otf2/seal/seal.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
using journal::File;
using journal::RunDirectory;
namespace {

// Parts may be copied in from other hosts after a seal.
std::string seal_flag(const std::vector<fs::path>& parts) {
    return fmt::format("sealed-{}", parts.size());
}

bool is_sealed(const RunDirectory& run) {
    return exists(run.anchor()) && run.has_flag(seal_flag(run.parts()));
}

bool has_unpublished_journal(const RunDirectory& run) {
    const std::vector<fs::path> stems = run.journal_stems();
    return std::any_of(stems.begin(), stems.end(), [&](const fs::path& stem) {
        const uint32_t rank = RunDirectory::launcher_rank(stem);
        return !exists(run.part(rank, true)) && !exists(run.part(rank, false));
    });
}

// MPI's ranks make the job, if there are any.
std::optional<Job> job_of(const std::vector<fs::path>& parts) {
    for (auto path = parts.rbegin(); path != parts.rend(); ++path) {
        if (const std::optional<Part> part = Part::try_load(*path))
            return Job{part->contents.ranks(), part->contents.uses_mpi()};
    }
    return std::nullopt;
}

// Returns the archive's notes.
std::vector<std::string> seal_once(const RunDirectory& run, const File& lock) {
    lock.lock_alone(RunDirectory::sealing_byte);
    const std::vector<fs::path> parts = run.parts();
    const std::optional<Job> job = job_of(parts);
    if (!job || is_sealed(run)) return {};
    const Sealed sealed = seal(run, *job);
    run.raise_flag(seal_flag(parts));
    // Without MPI, a rank that is missing may simply not have started yet.
    if (job->uses_mpi || sealed.all_ran_to_their_ends) run.remove_name_link();
    if (sealed.all_ran_to_their_ends && run.journal_stems().empty()) run.remove_journals();
    return sealed.notes;
}

// Starting from one's own neighbour, most ranks find a gap within a few steps.
bool all_published(const RunDirectory& run, Job job, uint32_t own_rank) {
    for (uint32_t step = 0; step < job.ranks; ++step) {
        if (!exists(run.part((own_rank + step) % job.ranks, job.uses_mpi))) return false;
    }
    return true;
}

// Ends this process's use of the run. True if no other is using it.
bool is_last_to_leave(const File& lock) {
    lock.unlock(RunDirectory::in_use_byte);
    return lock.lock_state(RunDirectory::in_use_byte) == File::Lock::free;
}

void publish_all(const RunDirectory& run, const std::vector<fs::path>& stems,
                 std::vector<std::string>* warnings) {
    for (const fs::path& stem : stems) {
        std::string warning;
        try {
            if (exists(journal::live_file(stem))) {
                warning = publish(run, stem, false);
            } else if (is_symlink(journal::live_file(stem))) {
                warning =
                    "some journals are on other hosts' disks; run 'rankscope recover' there, under mpirun or "
                    "srun";
            }
        } catch (const journal::Damaged& damage) {
            warning = fmt::format("{} is left out: {}", stem.string(), damage.what());
        } catch (const std::system_error& failure) {
            // Another process may have just finished with it.
            if (failure.code() != std::errc::no_such_file_or_directory) throw;
        }
        if (warnings != nullptr && !warning.empty() &&
            std::count(warnings->begin(), warnings->end(), warning) == 0) {
            warnings->push_back(warning);
        }
    }
}

}  // namespace

std::string finish_process(const fs::path& journal_stem, const File& lock) {
    const RunDirectory run = RunDirectory::of_journal(journal_stem);
    if (!exists(journal::blocks_file(journal_stem))) return "";
    const journal::Contents contents = journal::JournalReader(journal_stem).contents();
    std::string warning = publish(run, journal_stem, true);

    const bool is_last = is_last_to_leave(lock);
    if (all_published(run, {contents.ranks(), contents.uses_mpi()}, contents.rank()) ||
        (is_last && !has_unpublished_journal(run))) {
        lock.lock_shared(RunDirectory::in_use_byte);
        seal_once(run, lock);
    }
    return warning;
}

bool is_running(const RunDirectory& run) {
    const File file = File::try_open(run.run(), O_RDONLY);
    return file && file.lock_state(RunDirectory::running_byte) == File::Lock::held;
}

void refuse_if_running(const RunDirectory& run) {
    if (!is_running(run)) return;
    throw std::runtime_error(
        fmt::format("the run in {0} is still going; see 'rankscope status {0}'", run.path().string()));
}

bool needs_recovery(const RunDirectory& run) {
    return exists(run.journals()) && (!is_sealed(run) || has_unpublished_journal(run));
}

std::vector<std::string> recover(const RunDirectory& run, Share share) {
    refuse_if_running(run);
    const File lock = File::open(run.run(), O_RDWR | O_CREAT);
    if (share.count > 1) {
        lock.lock_shared(RunDirectory::in_use_byte);
        std::vector<fs::path> stems = run.journal_stems();
        std::rotate(stems.begin(),
                    stems.begin() + static_cast<ptrdiff_t>(stems.size() * share.index / share.count),
                    stems.end());
        publish_all(run, stems, nullptr);
        // The first stays to the end, in case another is killed.
        if (!is_last_to_leave(lock) && share.index != 0) return {};
    }

    // This waits for the converters that the ranks started, too.
    lock.lock_alone(RunDirectory::in_use_byte);
    run.remove_leftovers();
    std::vector<std::string> warnings;
    publish_all(run, run.journal_stems(), &warnings);
    for (std::string& note : seal_once(run, lock)) warnings.push_back(std::move(note));
    if (!exists(run.anchor())) {
        warnings.emplace_back("no rank has left anything to recover");
        throw std::runtime_error(fmt::format("{}", fmt::join(warnings, "; ")));
    }
    return warnings;
}

}  // namespace rankscope::otf2
