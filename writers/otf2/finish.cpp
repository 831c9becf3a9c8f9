#include "writers/otf2/finish.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "writers/copy/rescue.hpp"
#include "writers/otf2/common/part.hpp"
#include "writers/otf2/publish.hpp"
#include "writers/otf2/seal/seal.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
using journal::File;
using journal::RunDirectory;
namespace {

[[noreturn]] void refuse(const RunDirectory& run) {
    throw std::runtime_error(
        fmt::format("the run in {0} is still going; see 'rankscope status {0}'", run.path().string()));
}

// Parts may be copied in from other hosts after a seal.
std::string seal_flag(const std::vector<fs::path>& parts) {
    return fmt::format("sealed-{}", parts.size());
}

bool is_sealed(const RunDirectory& run, const std::vector<fs::path>& parts) {
    return exists(run.anchor()) && run.has_flag(seal_flag(parts));
}

bool has_unpublished_journal(const RunDirectory& run, const std::vector<fs::path>& stems) {
    return std::any_of(stems.begin(), stems.end(), [&](const fs::path& stem) {
        const uint32_t rank = RunDirectory::launcher_rank(stem);
        return !exists(run.part(rank, true)) && !exists(run.part(rank, false));
    });
}

// MPI's ranks make the job, if there are any.
std::optional<Processes> processes_of(const std::vector<fs::path>& parts) {
    for (auto path = parts.rbegin(); path != parts.rend(); ++path) {
        if (const std::optional<Part> part = Part::try_load(*path))
            return Processes{part->contents.ranks(), part->contents.uses_mpi()};
    }
    return std::nullopt;
}

// Returns the archive's notes.
std::vector<std::string> seal_once(const RunDirectory& run, const RunDirectory::Listing& files,
                                   Processes processes, journal::RunLock& lock) {
    if (is_sealed(run, files.parts)) return {};
    const Sealed sealed = seal(run, processes);
    // Without MPI, a rank that is missing may simply not have started yet.
    if (processes.uses_mpi || sealed.all_ran_to_their_ends) run.remove_name_link();
    if (sealed.all_ran_to_their_ends && files.journal_stems.empty()) {
        lock.remove_journals();
    } else {
        run.raise_flag(seal_flag(files.parts));
    }
    return sealed.notes;
}

// Another process has sealed the run for good meanwhile.
bool was_finished_by_another(const RunDirectory& run, const std::system_error& failure) {
    const int error = failure.code().value();
    return (error == ENOENT || error == ESTALE) && exists(run.anchor());
}

class Recovery {
public:
    explicit Recovery(const RunDirectory& run) : run_(run) {}

    // False if another worker will do the rest.
    bool convert_share(RecoveryWorker worker) {
        journal::RunUse use([this] { return run_; }, run_, "recovery-" + journal::random_name());
        std::vector<fs::path> stems = rescued_journals();
        const auto first = static_cast<ptrdiff_t>(stems.size() * worker.index / worker.count);
        std::rotate(stems.begin(), stems.begin() + first, stems.end());
        for (const fs::path& stem : stems) {
            const fs::path taken = run_.staging_path(stem.filename().string() + "-taken");
            if (exists(journal::live_file(stem)) && File::try_open(taken, O_WRONLY | O_CREAT | O_EXCL))
                convert(stem);
        }
        warnings_.clear();
        // The first stays to the end, in case another is killed.
        return use.leave(run_) || worker.index == 0;
    }

    void finish() {
        journal::Observer observer;
        const std::unique_ptr<journal::RunLock> lock = take_over_or_refuse(run_, observer);
        run_.remove_leftovers();
        const std::vector<fs::path> stems = rescued_journals();
        for (const fs::path& stem : stems) convert(stem);
        run_.lower_flag(RunDirectory::rescued_flag);
        const RunDirectory::Listing files = run_.list();
        if (const std::optional<Processes> processes = processes_of(files.parts)) {
            for (const std::string& note : seal_once(run_, files, *processes, *lock)) warn(note);
        }
    }

    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    void warn(const std::string& text) {
        if (!text.empty() && std::count(warnings_.begin(), warnings_.end(), text) == 0)
            warnings_.push_back(text);
    }

    std::vector<fs::path> rescued_journals() {
        std::vector<fs::path> stems = run_.journal_stems();
        for (const fs::path& stem : stems) {
            try {
                journal::rescue(stem);
            } catch (const std::system_error& failure) {
                warn("the end of a journal stays in this host's memory: " + failure.code().message());
            }
        }
        return stems;
    }

    void convert(const fs::path& stem) try {
        if (exists(journal::live_file(stem))) {
            warn(publish(run_, stem, journal::JournalReader(stem)).text);
        } else if (is_symlink(journal::live_file(stem))) {
            warn(
                "some journals are on other hosts' disks; run 'rankscope recover' there, under mpirun or "
                "srun");
        }
    } catch (const journal::Damaged& damage) {
        warn(fmt::format("{} is left out: {}", stem.string(), damage.what()));
    } catch (const std::system_error& failure) {
        // Another process may have just finished with it.
        if (failure.code() != std::errc::no_such_file_or_directory) throw;
    }

    const RunDirectory& run_;
    std::vector<std::string> warnings_;
};

}  // namespace

std::string seal_as_last_user(const RunDirectory& run) try {
    journal::RunLock lock(run, journal::companions_deadline());
    if (!lock.has_run_alone()) return "";
    const RunDirectory::Listing files = run.list();
    const std::optional<Processes> processes = processes_of(files.parts);
    if (!processes || has_unpublished_journal(run, files.journal_stems)) return "";
    // A seal makes files for each rank that is missing, and each fragment of the job would do so.
    if (files.parts.size() < processes->ranks && run.name().value_or(journal::RunName()).is_fragment) {
        if (!exists(run.part(0, processes->uses_mpi))) return "";
        return fmt::format(
            "the launcher gives the job no name, so its ranks have directories of their own; to "
            "join them, run: rankscope recover {}",
            run.path().string());
    }
    seal_once(run, files, *processes, lock);
    return "";
} catch (const std::system_error& failure) {
    if (!was_finished_by_another(run, failure)) throw;
    return "";
}

void refuse_if_running(const RunDirectory& run) {
    if (is_running(run)) refuse(run);
}

std::unique_ptr<journal::RunLock> take_over_or_refuse(const RunDirectory& run, journal::Observer& observer) {
    std::unique_ptr<journal::RunLock> lock = journal::take_over(run, observer);
    if (!lock) refuse(run);
    return lock;
}

bool needs_recovery(const RunDirectory& run) {
    const RunDirectory::Listing files = run.list();
    return exists(run.journals()) &&
           (!is_sealed(run, files.parts) || has_unpublished_journal(run, files.journal_stems) ||
            has_more_to_recover(run));
}

std::vector<std::string> recover(const RunDirectory& run, RecoveryWorker worker) {
    Recovery recovery(run);
    try {
        if (worker.count > 1) {
            refuse_if_running(run);
            if (!recovery.convert_share(worker)) return {};
        }
        if (exists(run.journals())) recovery.finish();
    } catch (const std::system_error& failure) {
        if (!was_finished_by_another(run, failure)) throw;
    }
    std::vector<std::string> warnings = recovery.warnings();
    if (!exists(run.anchor())) {
        warnings.emplace_back("no rank has left anything to recover");
        throw std::runtime_error(fmt::format("{}", fmt::join(warnings, "; ")));
    }
    return warnings;
}

}  // namespace rankscope::otf2
