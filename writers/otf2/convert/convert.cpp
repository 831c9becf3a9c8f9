#include "writers/otf2/convert/convert.hpp"

#include <fmt/format.h>

#include <set>

#include "writers/otf2/convert/location_events.hpp"
#include "writers/otf2/convert/part_totals.hpp"

namespace rankscope::otf2 {
namespace {

void note_loss(Part& part, const std::string& note) {
    part.whole = false;
    part.contents.notes.push_back(note);
}

uint64_t last_record(const journal::JournalReader& journal) {
    const journal::ProcessHeader& header = journal.header();
    uint64_t end = std::max(journal.contents().process.start.ticks, header.stop_ticks);
    if (header.failure_ticks != 0) return std::max(end, header.failure_ticks);
    // The time of an MPI_Finalize that has no records must not go to the call that it interrupted.
    if (const auto& omitted = journal.contents().mpi.omitted; omitted && omitted->finalize_ticks != 0)
        return std::max(end, omitted->finalize_ticks);
    if (header.exited != 0) return std::max(end, header.exit.ticks);
    for (uint32_t location = 0; location < journal.contents().locations.size(); ++location) {
        end = std::max(end, journal::StreamReader::last_time(journal, location));
    }
    return end;
}

// When the first thread was ready. The time before is the tracer's set-up, which waits for the file system.
uint64_t start_of_recording(const journal::JournalReader& journal) {
    uint64_t start = journal.contents().process.start.ticks;
    bool has_read = false;
    auto visit = [&]<typename Record>(const Record& record) {
        has_read = true;
        if constexpr (std::is_same_v<Record, journal::CountersStart>) start = record.time.ticks;
    };
    if (!journal.contents().locations.empty())
        journal::StreamReader(journal, 0).read_until(visit, [&] { return has_read; });
    return start;
}

// All of a part that is known without reading the records.
Part describe(const journal::JournalReader& journal, uint64_t until) {
    const journal::ProcessHeader& header = journal.header();
    const bool has_failed = header.failure_ticks != 0;
    const uint64_t recorded_until = end_of_recording(journal);
    Part part;
    part.contents = journal.contents();
    part.end = std::min(recorded_until, until);
    part.peak_memory = header.peak_memory;
    part.has_trace = header.stop != journal::Stop::profile_mode;
    part.has_totals = journal::keeps_totals(header.stop) || part.end < recorded_until;
    part.end_of_totals = part.has_totals
                             ? std::max(part.end, std::min(last_record(journal), journal.whole_until()))
                             : part.end;
    part.cut_short =
        part.contents.uses_mpi() && !has_failed ? !part.contents.mpi.finished : header.exited == 0;
    part.whole = !part.cut_short;
    part.messages_complete = part.has_trace;

    if (journal.has_stopped() && part.has_trace) {
        note_loss(part, fmt::format("The trace ends early, because {}.",
                                    journal::stop_cause(header.stop, header.stop_errno)));
    }
    if (!part.cut_short && header.exited == 0) {
        part.contents.notes.emplace_back(
            "After MPI_Finalize, a rank was killed or left by _exit, so its exit status is not known.");
    }
    if (part.contents.mpi.omitted) {
        part.messages_complete = false;
        part.contents.notes.emplace_back(
            "The MPI calls of a signal handler that interrupted the tracer or malloc are left out.");
    }
    if (journal::keeps_totals(header.stop) && has_failed) {
        note_loss(part, "The totals end early, because the journal could not be written.");
    }
    if (part.end < recorded_until) note_loss(part, "The trace ends early, because the archive did not fit.");
    if (part.contents.process.command.empty()) part.contents.process.command.emplace_back("unknown");
    if (part.contents.locations.empty()) part.contents.locations.emplace_back();
    return part;
}

}  // namespace

uint64_t end_of_recording(const journal::JournalReader& journal) {
    return journal.has_stopped()
               ? std::max(journal.contents().process.start.ticks, journal.header().stop_ticks)
               : std::min(last_record(journal), journal.whole_until());
}

Part convert(const journal::JournalReader& journal, StagedFiles* files, uint64_t until) {
    const journal::ProcessHeader& header = journal.header();
    Part part = describe(journal, until);
    const bool knows_last_state = part.cut_short && !journal.has_stopped() && until == UINT64_MAX;
    const CallerRegions callers = part.contents.process.callers_as_regions && files != nullptr
                                      ? define_caller_regions(part.contents)
                                      : CallerRegions();

    const std::filesystem::path scratch =
        files != nullptr ? files->run().journals() : std::filesystem::temp_directory_path();
    ProcessState process{part,
                         {journal, part.end, scratch},
                         {part, scratch},
                         VanishedTasks(journal),
                         {journal, part.end, scratch},
                         ClockSampler(part.contents)};
    ProcessSamples samples(journal, part);
    size_t gaps = 0;
    for (uint32_t location = 0; location < part.contents.locations.size(); ++location) {
        EventFile file(files != nullptr ? files->add(event_file(files->run().path(), part.location(location)))
                                        : "");
        const bool is_recorded = location < journal.contents().locations.size();
        LocationWriter writer(
            file, part, location, callers,
            is_recorded ? counters_with_values(journal, location) : std::vector<uint32_t>());
        LocationSummary& summary = part.locations.emplace_back();
        const bool is_master = thread_number(part.contents.locations, location) == 0;
        if (is_master) writer.begin_program(std::min(start_of_recording(journal), part.end));
        if (is_recorded) {
            LocationOutcome outcome = write_location(journal, location, writer, process, samples);
            gaps += outcome.gaps;
            summary.usage = journal.buffer_header(location).usage;
            // In format 1, samples are records, and are summed.
            if (part.has_totals || header.version == 1)
                summary.sums = total_up(journal, location, part.end_of_totals, samples);
            samples.finish(location, summary);
            if (knows_last_state) summary.last_state = std::move(outcome.last_state);
            // To die within a construct is no way to end, even after MPI_Finalize.
            if (is_master && header.exited == 0 && !journal.has_stopped() && outcome.ended_inside)
                part.whole = false;
        }

        if (is_master) {
            writer.emit(event::ProgramEnd, part.end,
                        header.exited != 0 ? header.exit_status : OTF2_UNDEFINED_INT64);
        }
        writer.metrics().finish();
        summary.events = file.finish();
    }
    if (header.version > 1) samples.note_unseen_threads();
    part.clock_samples = process.clock_sampler.finish();
    if (part.has_totals) complete_from_totals(part);

    if (gaps > 0 || journal.lost_definitions()) {
        note_loss(part, fmt::format("The journal of rank {} is damaged. Its damaged parts are left out.",
                                    part.contents.rank()));
    }
    std::set<OpenRequest> open;
    for (const Request& request : process.requests.open())
        open.insert({request.operation.communicator, request.peer, request.tag, request.kind == Request::send,
                     request.operation.sent});
    if (part.cut_short) part.open_requests.assign(open.begin(), open.end());
    if (!part.whole || !open.empty()) part.messages_complete = false;
    return part;
}

Part convert_tail(const std::filesystem::path& journal_stem) {
    journal::JournalReader journal(journal_stem);
    journal.skip_to_the_end();
    return convert(journal, nullptr);
}

}  // namespace rankscope::otf2
