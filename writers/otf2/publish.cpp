#include "writers/otf2/publish.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "writers/otf2/common/staged_files.hpp"
#include "writers/otf2/convert/convert.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
using journal::RunDirectory;
namespace {

// It is closed first, since a network file system would keep it under another name.
void remove_journal(const fs::path& stem, journal::JournalReader&& journal) {
    { const journal::JournalReader closed = std::move(journal); }
    // A link leads to node-local storage, where the name is the tracer's own.
    std::error_code no_link;
    const fs::path elsewhere = read_symlink(journal::blocks_file(stem), no_link).replace_extension();
    for (const auto file : {journal::blocks_file, journal::live_file}) {
        if (elsewhere.filename().string().starts_with("rankscope-")) unlink(file(elsewhere).c_str());
        unlink(file(stem).c_str());
    }
}

enum class Owner { nobody_before, this_journal, another };

// One launch may run two programs under the same rank, in turn or at once. The first to ask gets the rank.
Owner ask_for_part(const fs::path& part, const std::string& journal_name) {
    const fs::path path = fs::path(part).replace_extension(".owner");
    journal::File file = journal::File::try_open(path, O_WRONLY | O_CREAT | O_EXCL);
    // A file that stays empty is that of a process that was killed, or found the disk full.
    for (int tries = 0; !file && errno == EEXIST && tries < 20; ++tries) {
        const std::string owner = journal::File::open(path, O_RDONLY).read_all();
        if (!owner.empty()) return owner == journal_name ? Owner::this_journal : Owner::another;
        usleep(50'000);
        errno = EEXIST;
    }
    const Owner owner = file ? Owner::nobody_before : Owner::this_journal;
    if (!file) file = journal::File::open(path, O_WRONLY | O_CREAT);
    file.write_at(0, journal_name);
    return owner;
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
                uint64_t until, const fs::path& path, bool replaces_one) {
    StagedFiles files(run);
    Part part = convert(journal, &files, until);
    if (part.cut_short && part.has_totals) add_last_states(part, stem);
    std::move(part).save(files.add(path));
    // The old part and the anchor must not be read with the new events. The anchor stays if another process
    // has removed the journals meanwhile.
    if (replaces_one) {
        std::error_code none;
        rename(run.anchor(), run.staging_path("anchor"), none);
        remove(path);
    }
    files.move_into_place();
}

std::string move_to_own_run(const RunDirectory& run, const fs::path& stem) {
    journal::RunRequest request;
    request.id = journal::random_name();
    request.wanted = fmt::format("{}-{}", absolute(run.path()).string(), stem.filename().string());
    const journal::RunClaim claim = journal::claim_run_directory(request);
    for (const auto file : journal::journal_files)
        rename(file(stem), file(claim.directory.journals() / stem.filename()));
    return fmt::format("a rank ran more than one program; to see the other, run: rankscope report {}",
                       claim.directory.path().string());
}

}  // namespace

Warning publish(const RunDirectory& run, const fs::path& stem, journal::JournalReader journal) {
    const journal::Contents& contents = journal.contents();

    // An OpenMP program that a rank runs is not part of the job.
    if (!contents.uses_mpi() && run.has_flag(RunDirectory::mpi_flag)) {
        const std::string program =
            contents.process.command.empty() ? "a program" : contents.process.command.front();
        if (journal.is_final()) remove_journal(stem, std::move(journal));
        return {"no rank", program + " did not start MPI, so it is no rank of this job and is left out"};
    }

    const fs::path path = run.part(contents.rank(), contents.uses_mpi());
    const Owner owner = ask_for_part(path, stem.filename());
    // A journal without a heartbeat is of release 0.1, whose parts have no owner file.
    const bool replaces_one = (owner != Owner::nobody_before || !contents.has_heartbeat) && exists(path);
    const std::optional<Part> earlier = replaces_one ? Part::try_load(path) : std::nullopt;
    if (earlier ? earlier->contents.process.start.ticks != contents.process.start.ticks
                : owner == Owner::another)
        return {"second program", move_to_own_run(run, stem)};
    if (earlier && !journal.is_final() && earlier->end >= end_of_recording(journal)) return {};

    // If the archive does not fit, its beginning is better than nothing.
    std::string warning;
    for (double share = 1;; share /= 3) {
        try {
            write_part(run, stem, journal, share == 1 ? UINT64_MAX : time_at_share(journal, share), path,
                       replaces_one);
            break;
        } catch (const std::runtime_error& failure) {
            if (share < 1e-3) throw;
            warning = fmt::format("{}, so it ends early; once there is room, run: rankscope recover {}",
                                  failure.what(), run.path().string());
        }
    }
    if (journal.is_final() && warning.empty()) remove_journal(stem, std::move(journal));
    return {"ends early", warning};
}

}  // namespace rankscope::otf2
