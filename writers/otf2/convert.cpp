#include "writers/otf2/convert.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "writers/otf2/folded_polls.hpp"
#include "writers/otf2/mpi_events.hpp"
#include "writers/otf2/openmp_events.hpp"
#include "writers/otf2/totals_writer.hpp"
#include "writers/totals/tally.hpp"

namespace rankscope::otf2 {
namespace {

// Hands each record of one location to the part that writes its kind.
class LocationConverter {
public:
    LocationConverter(Timeline& timeline, Part& part, Requests& requests, Teams& teams,
                      ClockSampler& clock_sampler, uint32_t location)
        : timeline_(timeline),
          part_(part),
          requests_(requests),
          end_(part.end),
          mpi_(timeline, part, requests, clock_sampler),
          polls_(timeline, part),
          openmp_(timeline, teams, part.contents.locations[location]),
          is_worker_(part.contents.locations[location].place.number != 0) {}

    void run(journal::StreamReader stream) {
        while (!past_the_end_ && stream.next(*this)) {
        }
        polls_.end_stretch();
        openmp_.close_joined_team(end_);
    }

    template <typename Record>
    void operator()(const Record& record) {
        // Threads that are still running when the process exits go on recording.
        if constexpr (requires { record.time; }) past_the_end_ = record.time.ticks > end_;
        if (past_the_end_) return;
        if constexpr (requires { record.time; } && !std::is_same_v<Record, journal::LockAcquire>) {
            openmp_.end_failed_request();
        }
        if constexpr (requires { record.site; }) visit_site(record.site);
        samples_(record);
        if constexpr (!FoldedPollEvents::continues_run<Record>) polls_.end_run();
        if constexpr (std::is_invocable_v<FoldedPollEvents, Record>) {
            polls_(record);
        } else if constexpr (std::is_invocable_v<MpiEvents, Record>) {
            mpi_(record);
        } else if constexpr (std::is_invocable_v<OpenMpEvents, Record>) {
            openmp_(record);
        } else {
            write(record);
        }
    }

    size_t gaps() const { return gaps_; }

    totals::TallyState samples() {
        samples_.finish(end_);
        return samples_.state();
    }

    Activity activity(const journal::Awaited& awaited) const {
        if (!last_site_) return {};
        if (const auto spin = polls_.spinning_at_the_end()) {
            Activity activity{Activity::inside, spin->site, spin->since, {}};
            if (awaited.since >= spin->since) activity.awaited.push_back(awaited);
            return activity;
        }
        Activity activity{Activity::after, *last_site_, timeline_.now(), {}};
        const bool is_inside = timeline_.is_in(Timeline::Open::region);
        if (is_inside) {
            activity.kind = Activity::inside;
            activity.site = timeline_.open().back().id;
        } else if (timeline_.open().empty() && is_worker_) {
            activity.kind = Activity::idle;
        }
        if (is_inside && activity.site == *last_site_ && awaited.since >= last_entered_ &&
            awaited.since != 0) {
            activity.awaited.push_back(awaited);
        }
        return activity;
    }

private:
    // A site whose definition was lost gets a stand-in, so that its records are not lost with it.
    void visit_site(uint32_t site) {
        last_site_ = site;
        std::vector<journal::SiteDefinition>& sites = part_.contents.sites;
        if (site < sites.size() && !sites[site].callers.empty()) [[likely]]
            return;
        ++gaps_;
        for (uint32_t id = site; id < site + most_companions; ++id) {
            if (id < sites.size() && !sites[id].callers.empty()) break;
            store_by_id(
                sites,
                journal::SiteDefinition{
                    id, "unknown region", OTF2_PARADIGM_UNKNOWN, OTF2_REGION_ROLE_UNKNOWN, false, {}, {{}}});
        }
    }
    static constexpr uint32_t most_companions = 4;

    void write(const journal::Enter& record) {
        last_entered_ = record.time.ticks;
        timeline_.enter(record.time.ticks, record.site);
    }
    void write(const journal::Leave& record) {
        if (timeline_.is_in(Timeline::Open::region)) timeline_.close(record.time.ticks);
    }
    void write(const journal::CountersStart& record) { timeline_.metrics().start(record); }
    void write(const journal::CountersRead& record) { timeline_.write_counters(record.time.ticks); }
    void write(const journal::Sample&) {}
    void write(const journal::SamplesLost&) {}
    void write(const journal::Spill& record) { timeline_.add_spill(record); }
    void write(journal::Gap) {
        ++gaps_;
        mpi_(journal::MessageOmitted{});
        requests_.lose_track();
        timeline_.close_down_to(0, timeline_.now(), Timeline::not_read);
        timeline_.metrics().lose_track();
    }

    Timeline& timeline_;
    Part& part_;
    Requests& requests_;
    uint64_t end_;
    MpiEvents mpi_;
    FoldedPollEvents polls_;
    OpenMpEvents openmp_;
    totals::Tally samples_{totals::Tally::samples_only, nullptr};
    bool is_worker_;
    bool past_the_end_ = false;
    size_t gaps_ = 0;
    std::optional<uint32_t> last_site_;
    uint64_t last_entered_ = 0;
};

void note_loss(Part& part, const std::string& note) {
    part.whole = false;
    part.contents.notes.push_back(note);
}

// Wait and Test name no peer, so the rank's open requests must speak for them.
void add_open_requests(Part& part, const std::vector<Request>& requests) {
    for (LocationSummary& location : part.locations) {
        Activity& activity = location.activity;
        if (activity.kind != Activity::inside && activity.kind != Activity::after) continue;
        const std::string& name = part.contents.sites[activity.site].name;
        if (!name.starts_with("MPI_Test") &&
            !(name.starts_with("MPI_Wait") && activity.kind == Activity::inside))
            continue;
        std::set<std::pair<uint32_t, int32_t>> peers;
        for (const Request& request : requests) peers.emplace(request.operation.communicator, request.peer);
        for (const auto& [communicator, peer] : peers) activity.awaited.push_back({0, communicator, peer});
    }
}

uint64_t last_record(const journal::JournalReader& journal) {
    const journal::ProcessHeader& header = journal.header();
    uint64_t end = std::max(journal.contents().process.start.ticks, header.stop_ticks);
    if (header.failure_ticks != 0) return std::max(end, header.failure_ticks);
    if (header.exited != 0) return std::max(end, header.exit.ticks);
    for (uint32_t location = 0; location < journal.contents().locations.size(); ++location) {
        end = std::max(end, journal::StreamReader::last_time(journal, location));
    }
    return end;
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
    part.end_of_totals = part.has_totals ? last_record(journal) : part.end;
    part.cut_short =
        part.contents.uses_mpi() && !has_failed ? !part.contents.mpi.finished : header.exited == 0;
    part.whole = !part.cut_short;
    part.messages_complete = part.has_trace;

    if (journal.has_stopped() && part.has_trace) {
        note_loss(part, fmt::format("The trace ends early, because {}.", journal::stop_cause(header)));
    }
    if (!part.cut_short && header.exited == 0) {
        part.contents.notes.emplace_back(
            "After MPI_Finalize, a rank was killed or left by _exit, so its exit status is not known.");
    }
    if (journal::keeps_totals(header.stop) && has_failed) {
        note_loss(part, "The totals end early, because the journal could not be written.");
    }
    if (part.end < recorded_until) note_loss(part, "The trace ends early, because the archive did not fit.");
    if (part.contents.process.command.empty()) part.contents.process.command.emplace_back("unknown");
    if (part.contents.locations.empty()) part.contents.locations.emplace_back();
    return part;
}

void begin_program(Timeline& timeline, const journal::ProcessDefinition& process) {
    std::vector<OTF2_StringRef> arguments(process.command.size() - 1);
    std::iota(arguments.begin(), arguments.end(), 1);
    timeline.emit(OTF2_EvtWriter_ProgramBegin, process.start.ticks, 0, arguments.size(), arguments.data());
}

}  // namespace

uint64_t end_of_recording(const journal::JournalReader& journal) {
    return journal.has_stopped()
               ? std::max(journal.contents().process.start.ticks, journal.header().stop_ticks)
               : last_record(journal);
}

Part convert(const journal::JournalReader& journal, const std::filesystem::path& directory, uint64_t until) {
    const journal::ProcessHeader& header = journal.header();
    Part part = describe(journal, until);
    const bool knows_activity = part.cut_short && !journal.has_stopped() && until == UINT64_MAX;
    const CallerRegions callers = part.contents.process.callers_as_regions && !directory.empty()
                                      ? define_caller_regions(part.contents)
                                      : CallerRegions();

    ArchiveWriter archive(directory);
    check(OTF2_Archive_OpenEvtFiles(archive.get()));
    const std::filesystem::path scratch =
        directory.empty() ? std::filesystem::temp_directory_path() : directory;
    Requests requests(journal, part.end, scratch);
    Teams teams(journal, part, scratch);
    ClockSampler clock_sampler(part.contents);
    size_t gaps = 0;
    for (uint32_t location = 0; location < part.contents.locations.size(); ++location) {
        OTF2_EvtWriter* writer = check(OTF2_Archive_GetEvtWriter(archive.get(), part.location(location)));
        Timeline timeline(writer, part, location, callers);
        LocationSummary& summary = part.locations.emplace_back();
        if (location == 0) begin_program(timeline, part.contents.process);
        if (location < journal.contents().locations.size()) {
            requests.turn_to(location);
            clock_sampler.turn_to_next_location();
            LocationConverter converter(timeline, part, requests, teams, clock_sampler, location);
            converter.run(journal::StreamReader(journal, location));
            gaps += converter.gaps();
            summary.usage = journal.window_header(location).usage;
            summary.tally =
                part.has_totals ? total_up(journal, location, part.end_of_totals) : converter.samples();
            if (knows_activity)
                summary.activity = converter.activity(journal.window_header(location).awaited);
        }

        // To die within a construct is no way to end, even after MPI_Finalize.
        if (location == 0 && header.exited == 0 && !journal.has_stopped() && !timeline.open().empty())
            part.whole = false;
        timeline.close_all(part.end);
        if (location == 0) {
            timeline.emit(OTF2_EvtWriter_ProgramEnd, part.end,
                          header.exited != 0 ? header.exit_status : OTF2_UNDEFINED_INT64);
        }
        timeline.metrics().finish();
        check(OTF2_EvtWriter_GetNumberOfEvents(writer, &summary.events));
        check(OTF2_Archive_CloseEvtWriter(archive.get(), writer));
    }
    check(OTF2_Archive_CloseEvtFiles(archive.get()));
    archive.close();
    part.clock_samples = clock_sampler.finish();
    if (part.has_totals) complete_from_totals(part);

    if (gaps > 0 || journal.lost_definitions()) {
        note_loss(part, fmt::format("The journal of rank {} is damaged. Its damaged parts are left out.",
                                    part.contents.rank()));
    }
    const std::vector<Request> open_requests = requests.open();
    add_open_requests(part, open_requests);
    if (!part.whole || !open_requests.empty()) part.messages_complete = false;
    return part;
}

Part convert_tail(const std::filesystem::path& journal_stem) {
    journal::JournalReader journal(journal_stem);
    journal.skip_to_the_end();
    return convert(journal, {});
}

}  // namespace rankscope::otf2
