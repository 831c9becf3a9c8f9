#include "writers/otf2/convert/location_events.hpp"

#include "writers/sources/totals_sink.hpp"

namespace rankscope::otf2 {
namespace {

// Walks one location's records into events, and finds where its samples fell.
class LocationConverter {
public:
    LocationConverter(LocationWriter& writer, ProcessState& process, ProcessSamples& samples,
                      uint32_t location)
        : writer_(writer),
          part_(process.part),
          end_(part_.end),
          events_(writer, process, location),
          is_worker_(part_.contents.locations[location].place.number != 0),
          samples_(samples),
          location_(location) {
        places_.placer() = samples.placer(location, end_);
    }

    LocationOutcome run(journal::StreamReader stream, const journal::Awaited& awaited) {
        stream.read_until(*this, [this] { return past_the_end_; });
        events_.end_batch();
        events_.end_io_batch();
        events_.leave_joined_team(end_);
        // Where totals go on, so does the last segment.
        if (!part_.has_totals) places_.finish(end_);
        samples_.add_places(places_.placer().take_places(location_));
        LocationOutcome outcome{gaps_, last_state(awaited), !events_.position().is_outside()};

        const uint64_t closing = end_ - std::min<uint64_t>(end_, 64);  // leaves a tick for each Leave
        if (part_.cut_short) events_.release_locks(closing);
        if (part_.whole) events_.note_open_phases();
        events_.leave_all(closing);
        writer_.leave_callers(closing);
        return outcome;
    }

    template <typename Record>
    [[gnu::always_inline]] void operator()(const Record& record) {
        if constexpr (journal::Timed<Record>) {
            // Threads that are still running when the process exits go on recording.
            if (record.time.ticks > end_) [[unlikely]]
                return void(past_the_end_ = true);
        }
        if constexpr (requires { record.site; }) visit_site(record.site);
        if constexpr (std::is_same_v<Record, journal::PhaseBegin>) {
            if (!part_.contents.has_site(record.phase)) define_stand_in(record.phase);
        }
        if constexpr (journal::OneOf<Record, journal::Enter, journal::IoBegin>)
            last_entered_ = record.time.ticks;
        if constexpr (std::is_same_v<Record, journal::Gap>) ++gaps_;
        if constexpr (!FoldedPollEvents::continues_run<Record>) events_.end_run();
        if constexpr (!std::is_same_v<Record, journal::FoldedIo>) events_.end_io_batch();
        places_(record);
        events_(record);
    }

private:
    LastState last_state(const journal::Awaited& awaited) const {
        if (!last_site_) return {};
        if (const auto spin = events_.spinning_at_the_end(samples_.of(location_))) {
            LastState state{LastState::inside, spin->site, spin->since, {}};
            if (awaited.since >= spin->since) state.awaited.push_back(awaited);
            return state;
        }
        const walk::Position& position = events_.position();
        if (position.open.empty() || position.open.back().is_phase() || position.forked_at != 0)
            return {position.is_outside() && is_worker_ ? LastState::idle : LastState::after,
                    *last_site_,
                    writer_.now(),
                    {}};
        LastState state{LastState::inside, position.open.back().site, writer_.now(), {}};
        if (state.site == *last_site_ && awaited.since >= last_entered_ && awaited.since != 0)
            state.awaited.push_back(awaited);
        return state;
    }

    void visit_site(uint32_t site) {
        if (!part_.contents.has_site(site)) [[unlikely]]
            define_stand_in(site);
        last_site_ = site;
    }

    // For a site whose definition was lost, so that its records are not lost with it.
    [[gnu::noinline]] void define_stand_in(uint32_t site) {
        ++gaps_;
        for (uint32_t id = site; id - site < most_sites_in_a_row && !part_.contents.has_site(id); ++id) {
            store_by_id(
                part_.contents.sites,
                journal::SiteDefinition{
                    id, "unknown region", OTF2_PARADIGM_UNKNOWN, OTF2_REGION_ROLE_UNKNOWN, false, {}, {{}}});
        }
    }
    static constexpr uint32_t most_sites_in_a_row = 4;  // a construct's, and its followers'

    LocationWriter& writer_;
    Part& part_;
    uint64_t end_;
    walk::Walker<EventSink> events_;
    totals::TotalsWalker places_{totals::Accumulator::samples_only, nullptr};
    bool is_worker_;
    ProcessSamples& samples_;
    uint32_t location_;
    bool past_the_end_ = false;
    size_t gaps_ = 0;
    std::optional<uint32_t> last_site_;
    uint64_t last_entered_ = 0;
};

}  // namespace

LocationOutcome write_location(const journal::JournalReader& journal, uint32_t location,
                               LocationWriter& writer, ProcessState& process, ProcessSamples& samples) {
    process.requests.turn_to(location);
    process.clock_sampler.turn_to_next_location();
    return LocationConverter(writer, process, samples, location)
        .run(journal::StreamReader(journal, location), journal.buffer_header(location).awaited);
}

}  // namespace rankscope::otf2
