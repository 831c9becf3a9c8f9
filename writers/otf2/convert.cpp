#include "writers/otf2/convert.hpp"

#include <fmt/format.h>

#include <numeric>

#include "writers/otf2/mpi_events.hpp"
#include "writers/otf2/openmp_events.hpp"

namespace rankscope::otf2 {
namespace {

// Hands each record of one location to the part that writes its kind.
class LocationConverter {
public:
    LocationConverter(Timeline& timeline, Part& part, Requests& requests, Teams& teams,
                      ClockSampler& clock_sampler, uint32_t location)
        : timeline_(timeline),
          end_(part.end),
          mpi_(timeline, part, requests, clock_sampler),
          openmp_(timeline, teams, part.contents.locations[location]) {}

    void run(journal::StreamReader stream) {
        while (!past_the_end_ && stream.next(*this)) {
        }
        openmp_.close_joined_team(end_);
    }

    template <typename Record>
    void operator()(const Record& record) {
        // Threads that are still running when the process exits go on recording.
        if constexpr (requires { record.time; }) past_the_end_ = record.time.ticks > end_;
        if (past_the_end_) return;
        if constexpr (std::is_invocable_v<MpiEvents, Record>) {
            mpi_(record);
        } else if constexpr (std::is_invocable_v<OpenMpEvents, Record>) {
            openmp_(record);
        } else {
            write(record);
        }
    }

    size_t gaps() const { return gaps_; }

private:
    void write(const journal::Enter& record) { timeline_.enter(record.time.ticks, record.site); }
    void write(const journal::Leave& record) {
        if (timeline_.is_in(Timeline::Open::region)) timeline_.close(record.time.ticks);
    }
    void write(const journal::CountersStart& record) { timeline_.metrics().start(record); }
    void write(const journal::CounterChange& record) { timeline_.metrics().change(record); }
    void write(const journal::Spill& record) { timeline_.add_spill(record); }
    void write(journal::Gap) {
        ++gaps_;
        mpi_(journal::MessageOmitted{});
        timeline_.close_down_to(0, timeline_.now(), Timeline::not_read);
        timeline_.metrics().lose_track();
    }

    Timeline& timeline_;
    uint64_t end_;
    MpiEvents mpi_;
    OpenMpEvents openmp_;
    bool past_the_end_ = false;
    size_t gaps_ = 0;
};

uint64_t end_of_recording(const journal::JournalReader& journal) {
    const journal::ProcessHeader& header = journal.header();
    uint64_t end = journal.contents().process.start.ticks;
    if (header.stop != journal::Stop::none) return std::max(end, header.stop_ticks);
    if (header.exited != 0) return std::max(end, header.exit.ticks);
    for (uint32_t location = 0; location < journal.contents().locations.size(); ++location) {
        end = std::max(end, journal::StreamReader::last_time(journal, location));
    }
    return end;
}

void note_loss(Part& part, const std::string& note) {
    part.whole = false;
    part.contents.notes.push_back(note);
}

std::string innermost_region(const Timeline& timeline, const Part& part) {
    return timeline.is_in(Timeline::Open::region) ? part.contents.sites[timeline.open().back().id].name : "";
}

void begin_program(Timeline& timeline, const journal::ProcessDefinition& process) {
    std::vector<OTF2_StringRef> arguments(process.command.size() - 1);
    std::iota(arguments.begin(), arguments.end(), 1);
    timeline.emit(OTF2_EvtWriter_ProgramBegin, process.start.ticks, 0, arguments.size(), arguments.data());
}

}  // namespace

Part convert(const journal::JournalReader& journal, const std::filesystem::path& directory) {
    const journal::ProcessHeader& header = journal.header();
    Part part;
    part.contents = journal.contents();
    part.end = end_of_recording(journal);
    const bool ran_to_its_end = part.contents.uses_mpi() ? part.contents.mpi.finished : header.exited != 0;
    part.whole = ran_to_its_end;
    if (header.stop != journal::Stop::none) {
        note_loss(part, fmt::format("Recording stopped early, because {}.", journal::stop_cause(header)));
    }
    if (part.contents.process.command.empty()) part.contents.process.command.emplace_back("unknown");
    if (part.contents.locations.empty()) part.contents.locations.emplace_back();

    ArchiveWriter archive(directory);
    check(OTF2_Archive_OpenEvtFiles(archive.get()));
    Requests requests(journal, part.end, directory);
    Teams teams(part, directory);
    ClockSampler clock_sampler(part.contents);
    size_t gaps = 0;
    for (uint32_t location = 0; location < part.contents.locations.size(); ++location) {
        OTF2_EvtWriter* writer = check(OTF2_Archive_GetEvtWriter(archive.get(), part.location(location)));
        Timeline timeline(writer, part.contents);
        if (location == 0) begin_program(timeline, part.contents.process);
        if (location < journal.contents().locations.size()) {
            requests.turn_to(location);
            clock_sampler.turn_to_next_location();
            LocationConverter converter(timeline, part, requests, teams, clock_sampler, location);
            converter.run(journal::StreamReader(journal, location));
            gaps += converter.gaps();
        }

        LocationSummary& summary = part.locations.emplace_back();
        if (!ran_to_its_end && header.stop == journal::Stop::none)
            summary.last_call = innermost_region(timeline, part);
        timeline.close_down_to(0, part.end, Timeline::not_read);
        if (location == 0) {
            timeline.emit(OTF2_EvtWriter_ProgramEnd, part.end,
                          header.exited != 0 ? header.exit_status : OTF2_UNDEFINED_INT64);
        }
        check(OTF2_EvtWriter_GetNumberOfEvents(writer, &summary.events));
        check(OTF2_Archive_CloseEvtWriter(archive.get(), writer));
    }
    check(OTF2_Archive_CloseEvtFiles(archive.get()));
    archive.close();
    part.clock_samples = clock_sampler.finish();

    if (gaps > 0 || journal.lost_definitions()) {
        note_loss(part, fmt::format("The journal of rank {} is damaged. Its damaged parts are left out.",
                                    part.contents.rank()));
    }
    if (!part.whole || !requests.open().empty()) part.messages_complete = false;
    return part;
}

}  // namespace rankscope::otf2
