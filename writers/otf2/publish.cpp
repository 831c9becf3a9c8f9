#include "writers/otf2/publish.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include "writers/otf2/common/staging_directory.hpp"
#include "writers/otf2/convert/convert.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
using journal::RunDirectory;
namespace {

void remove_journal(const fs::path& stem) {
    for (const fs::path& file : {journal::blocks_file(stem), journal::live_file(stem)}) {
        // A link leads to node-local storage, where the name is the tracer's own.
        if (is_symlink(file) && read_symlink(file).filename().string().starts_with("rankscope-")) {
            remove(read_symlink(file));
        }
        remove(file);
    }
}

// Some file systems keep locks to the host that took them, so only there does a free lock prove anything.
bool has_surely_ended(const journal::JournalReader& journal) {
    utsname system{};
    uname(&system);
    return journal.header().exited != 0 || (journal.contents().process.host == system.nodename &&
                                            journal.lock() == journal::File::Lock::free);
}

// The time by which the busiest location had written that share of its records.
uint64_t time_at_share(const journal::JournalReader& journal, double share) {
    std::pair<size_t, uint32_t> busiest;
    for (uint32_t location = 0; location < journal.contents().locations.size(); ++location) {
        size_t records = 0;
        journal::StreamReader(journal, location).read_all([&](const auto&) { ++records; });
        busiest = std::max(busiest, {records, location});
    }
    uint64_t time = journal.contents().process.start.ticks;
    auto left = static_cast<size_t>(share * static_cast<double>(busiest.first));
    auto pass = [&]<typename Record>(const Record& record) {
        if constexpr (journal::Timed<Record>) time = std::max(time, record.time.ticks);
        --left;
    };
    if (left > 0) journal::StreamReader(journal, busiest.second).read_until(pass, [&] { return left == 0; });
    return time;
}

// For a process whose last records are not in its trace.
void add_last_states(Part& part, const fs::path& stem) {
    const Part tail = convert_tail(stem);
    part.open_requests = tail.open_requests;
    for (size_t location = 0; location < std::min(part.locations.size(), tail.locations.size()); ++location) {
        const LastState& last_state = tail.locations[location].last_state;
        if (last_state.site < part.contents.sites.size()) part.locations[location].last_state = last_state;
    }
}

void write_part(const RunDirectory& run, const fs::path& stem, const journal::JournalReader& journal,
                uint64_t until, const fs::path& path) {
    const StagingDirectory staging(run);
    Part part = convert(journal, staging.path(), until);
    if (part.cut_short && part.has_totals) add_last_states(part, stem);
    std::move(part).save(staging.path() / "part");
    remove(path);
    remove(run.anchor());
    staging.move_location_files();
    rename(staging.path() / "part", path);
}

// One launch may run two programs in turn under the same rank.
std::string move_to_own_run(const RunDirectory& run, const fs::path& stem) {
    const fs::path wanted = fmt::format("{}-{}", run.path().string(), stem.filename().string());
    const journal::RunClaim claim =
        journal::claim_run_directory({journal::random_name(), wanted, {}, "", true, ""});
    for (const auto file : journal::journal_files)
        rename(file(stem), file(claim.directory.journals() / stem.filename()));
    return fmt::format("a rank ran more than one program; to see the other, run: rankscope report {}",
                       claim.directory.path().string());
}

}  // namespace

std::string publish(const RunDirectory& run, const fs::path& stem, bool known_to_have_ended) {
    const journal::File claim = journal::File::open(journal::live_file(stem), O_RDWR);
    if (!claim.try_lock_alone(journal::converting_byte) || !exists(journal::blocks_file(stem))) return "";
    const journal::JournalReader journal(stem);
    const journal::Contents& contents = journal.contents();
    const bool has_ended = known_to_have_ended || has_surely_ended(journal);

    // An OpenMP program that a rank runs is not part of the job.
    if (!contents.uses_mpi() && run.has_flag(RunDirectory::mpi_flag)) {
        remove_journal(stem);
        return fmt::format("{} did not start MPI, so it is no rank of this job and is left out",
                           contents.process.command.empty() ? "a program" : contents.process.command.front());
    }

    const journal::File own_rank = journal::File::open(run.run(), O_RDWR | O_CREAT);
    own_rank.lock_alone(RunDirectory::first_part_byte + contents.rank());
    const fs::path path = run.part(contents.rank(), contents.uses_mpi());
    const std::optional<Part> earlier = Part::try_load(path);
    if (earlier && earlier->contents.process.start.ticks != contents.process.start.ticks)
        return move_to_own_run(run, stem);

    // If the archive does not fit, its beginning is better than nothing.
    std::string warning;
    for (double share = 1; !earlier || earlier->end < end_of_recording(journal); share /= 3) {
        try {
            write_part(run, stem, journal, share == 1 ? UINT64_MAX : time_at_share(journal, share), path);
            break;
        } catch (const std::runtime_error& failure) {
            if (share < 1e-3) throw;
            warning = fmt::format("{}, so it ends early; once there is room, run: rankscope recover {}",
                                  failure.what(), run.path().string());
        }
    }
    if (has_ended && warning.empty()) remove_journal(stem);
    return warning;
}

}  // namespace rankscope::otf2
