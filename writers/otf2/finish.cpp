#include "writers/otf2/finish.hpp"

#include <fmt/format.h>

#include "writers/otf2/convert.hpp"
#include "writers/otf2/draft.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
using journal::RunDirectory;
namespace {

void remove_journal(const fs::path& stem) {
    for (const char* suffix : {journal::blocks_suffix, journal::live_suffix})
        remove(fs::path(stem) += suffix);
}

void publish(const RunDirectory& run, const journal::JournalReader& journal) {
    const Draft draft(run);
    Part part = convert(journal, draft.path());
    draft.move_location_files();
    std::move(part).save(run.part(journal.contents().rank(), journal.contents().uses_mpi()));
}

// Starting from one's own neighbour, most ranks find a gap within a few steps.
bool all_published(const RunDirectory& run, Job job, uint32_t own_rank) {
    for (uint32_t step = 0; step < job.ranks; ++step) {
        if (!exists(run.part((own_rank + step) % job.ranks, job.uses_mpi))) return false;
    }
    return true;
}

}  // namespace

void finish_process(const fs::path& journal_stem, const journal::File& lock) {
    const RunDirectory run(journal_stem.parent_path().parent_path());
    if (!exists(run.journals())) return;
    const journal::JournalReader journal(journal_stem);
    const Job job{journal.contents().ranks(), journal.contents().uses_mpi()};
    const uint32_t rank = journal.contents().rank();

    // An OpenMP program that a rank runs is not part of the job.
    if (!job.uses_mpi && run.has_flag(RunDirectory::mpi_flag)) return remove_journal(journal_stem);
    publish(run, journal);
    remove_journal(journal_stem);

    lock.unlock(RunDirectory::in_use_byte);
    if (!all_published(run, job, rank) &&
        (lock.is_locked_elsewhere(RunDirectory::in_use_byte) || !run.journal_stems().empty())) {
        return;
    }
    lock.lock_shared(RunDirectory::in_use_byte);
    lock.lock_alone(RunDirectory::sealing_byte);
    if (!exists(run.journals())) return;
    const bool whole = seal(run, job).empty();
    if (whole || job.uses_mpi) run.remove_name_link();
    if (whole) remove_all(run.journals());
}

}  // namespace rankscope::otf2
