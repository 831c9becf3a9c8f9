#include "writers/otf2/convert/location_events.hpp"

#include "writers/otf2/common/names.hpp"
#include "writers/sources/mpi/folded_polls.hpp"
#include "writers/sources/mpi/mpi_events.hpp"
#include "writers/sources/openmp/openmp_events.hpp"
#include "writers/totals/accumulator.hpp"

namespace rankscope::otf2 {
namespace {

uint32_t thread_end_site(journal::Contents& contents) {
    if (contents.sites.empty() || contents.sites.back().name != names::thread_end) {
        contents.sites.push_back({static_cast<uint32_t>(contents.sites.size()),
                                  names::thread_end,
                                  OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                                  OTF2_REGION_ROLE_ARTIFICIAL,
                                  false,
                                  {},
                                  {{}}});
    }
    return contents.sites.back().id;
}

// Hands each record of one location to the part that writes its kind.
class LocationConverter {
public:
    LocationConverter(LocationWriter& writer, ProcessState& process, uint32_t location)
        : writer_(writer),
          part_(process.part),
          requests_(process.requests),
          end_(part_.end),
          mpi_(writer, part_, requests_, process.clock_sampler),
          polls_(writer, part_),
          openmp_(writer, process.teams, process.vanished_tasks, process.lock_order,
                  part_.contents.locations[location]),
          is_worker_(part_.contents.locations[location].place.number != 0) {}

    void run(journal::StreamReader stream) {
        stream.read_until(*this, [this] { return past_the_end_; });
        polls_.end_stretch();
        openmp_.close_joined_team(end_);
    }

    template <typename Record>
    [[gnu::always_inline]] void operator()(const Record& record) {
        if constexpr (journal::Timed<Record>) {
            // Threads that are still running when the process exits go on recording.
            if (record.time.ticks > end_) [[unlikely]]
                return void(past_the_end_ = true);
        }
        if constexpr (journal::EndsLockRequest<Record>) openmp_.end_failed_request();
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

    void release_locks() { openmp_.release_all(LocationWriter::closing_time(end_)); }

    size_t gaps() const { return gaps_; }

    totals::State samples() {
        samples_.finish(end_);
        return samples_.state();
    }

    LastState last_state(const journal::Awaited& awaited) const {
        if (!last_site_) return {};
        if (const auto spin = polls_.spinning_at_the_end()) {
            LastState last_state{LastState::inside, spin->site, spin->since, {}};
            if (awaited.since >= spin->since) last_state.awaited.push_back(awaited);
            return last_state;
        }
        LastState last_state{LastState::after, *last_site_, writer_.now(), {}};
        const bool is_inside = writer_.is_in(LocationWriter::Open::region);
        if (is_inside) {
            last_state.kind = LastState::inside;
            last_state.site = writer_.open().back().id;
        } else if (writer_.open().empty() && is_worker_) {
            last_state.kind = LastState::idle;
        }
        if (is_inside && last_state.site == *last_site_ && awaited.since >= last_entered_ &&
            awaited.since != 0) {
            last_state.awaited.push_back(awaited);
        }
        return last_state;
    }

private:
    void visit_site(uint32_t site) {
        last_site_ = site;
        if (!part_.contents.has_site(site)) [[unlikely]]
            define_stand_in(site);
    }

    // For a site whose definition was lost, so that its records are not lost with it.
    [[gnu::noinline]] void define_stand_in(uint32_t site) {
        ++gaps_;
        for (uint32_t id = site; id < site + most_companions && !part_.contents.has_site(id); ++id) {
            store_by_id(
                part_.contents.sites,
                journal::SiteDefinition{
                    id, "unknown region", OTF2_PARADIGM_UNKNOWN, OTF2_REGION_ROLE_UNKNOWN, false, {}, {{}}});
        }
    }
    static constexpr uint32_t most_companions = 4;

    [[gnu::always_inline]] void write(const journal::Enter& record) {
        last_entered_ = record.time.ticks;
        writer_.enter(record.time.ticks, record.site);
    }
    [[gnu::always_inline]] void write(const journal::Leave& record) {
        if (writer_.is_in(LocationWriter::Open::region)) writer_.leave(record.time.ticks);
    }
    void write(const journal::CountersStart& record) { writer_.metrics().start(record); }

    // Readers take a thread's Metric record only together with an Enter or Leave.
    void write(const journal::CountersRead& record) {
        if (writer_.metrics().is_counting()) writer_.mark(record.time.ticks, thread_end_site(part_.contents));
    }

    void write(const journal::Sample&) {}
    void write(const journal::SamplesLost&) {}
    void write(const journal::TracerWork& record) { writer_.add_work(record); }
    void write(journal::Gap) {
        ++gaps_;
        mpi_(journal::MessageOmitted{});
        requests_.lose_track();
        writer_.close_down_to(0, writer_.now(), LocationWriter::not_read);
        writer_.metrics().lose_track();
    }

    LocationWriter& writer_;
    Part& part_;
    Requests& requests_;
    uint64_t end_;
    MpiEvents mpi_;
    FoldedPollEvents polls_;
    OpenMpEvents openmp_;
    totals::Accumulator samples_{totals::Accumulator::samples_only, nullptr};
    bool is_worker_;
    bool past_the_end_ = false;
    size_t gaps_ = 0;
    std::optional<uint32_t> last_site_;
    uint64_t last_entered_ = 0;
};

}  // namespace

LocationOutcome write_location(const journal::JournalReader& journal, uint32_t location,
                               LocationWriter& writer, ProcessState& process) {
    process.requests.turn_to(location);
    process.clock_sampler.turn_to_next_location();
    LocationConverter converter(writer, process, location);
    converter.run(journal::StreamReader(journal, location));
    LocationOutcome outcome{converter.gaps(), converter.samples(),
                            converter.last_state(journal.window_header(location).awaited)};
    if (process.part.cut_short) converter.release_locks();
    return outcome;
}

}  // namespace rankscope::otf2
