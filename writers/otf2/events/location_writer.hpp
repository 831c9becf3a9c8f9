#pragma once

#include "writers/otf2/events/caller_regions.hpp"
#include "writers/otf2/events/metrics.hpp"
#include "writers/walk/pending_work.hpp"
#include "writers/walk/position.hpp"

namespace rankscope::otf2 {

// Writes one location's events, each Enter and Leave with its counters. Time never goes back.
class LocationWriter {
public:
    using Boundary = walk::Boundary;

    LocationWriter(EventFile& file, Part& part, uint32_t location, const CallerRegions& callers,
                   const std::vector<uint32_t>& counters);
    LocationWriter(const LocationWriter&) = delete;

    [[gnu::always_inline]] void emit(auto event, uint64_t time, auto... fields) {
        file_.write(event, advance(time), {}, fields...);
    }

    [[gnu::always_inline]] void emit_with_attributes(auto event, uint64_t time, auto... fields) {
        if (attributes_.empty()) [[likely]]
            return emit(event, time, fields...);
        write_with_attributes(event, time, fields...);
    }

    // For the next Enter, Leave or `emit_with_attributes`. It adds to the attribute's earlier value.
    void add_attribute(Attribute attribute, uint64_t value, OTF2_Type type = OTF2_TYPE_UINT64);

    walk::Position& position() { return position_; }

    // With `callers_as_regions`, before a call or a fork that is in no other.
    void enter_callers(uint64_t time, uint32_t site, Boundary boundary) {
        if (site < callers_.size() && position_.is_between_calls()) [[unlikely]]
            change_callers(time, callers_[site], boundary);
    }
    void leave_callers(uint64_t time) { change_callers(time, {}, Boundary::not_read); }

    [[gnu::always_inline]] void enter(uint64_t time, uint32_t site, Boundary boundary = Boundary::read) {
        if (!contents_.has_site(site)) [[unlikely]]
            refuse_site();
        reach_boundary(time, boundary);
        const EventAttribute path{call_path_attribute, {OTF2_TYPE_CALLING_CONTEXT, site}};
        if (attributes_.empty()) [[likely]]
            return file_.write(event::Enter, now_, {&path, 1}, site);
        attributes_.push_back(path);
        write_with_attributes(event::Enter, time, site);
    }

    [[gnu::always_inline]] void leave(uint64_t time, uint32_t site, Boundary boundary = Boundary::read) {
        reach_boundary(time, boundary);
        attributes_.empty() ? file_.write(event::Leave, now_, {}, site)
                            : write_with_attributes(event::Leave, time, site);
    }

    void begin_program(uint64_t time);
    // A region without length or call path, for a reading of the counters.
    void mark(uint64_t time, uint32_t site);

    // The time of the latest event.
    uint64_t now() const { return now_; }

    MetricWriter& metrics() { return metrics_; }
    void add_work(const journal::TracerWork& work) { work_.add(work); }

private:
    [[gnu::noinline]] void write_with_attributes(auto event, uint64_t time, auto... fields) {
        file_.write(event, advance(time), attributes_, fields...);
        attributes_.clear();
    }

    uint64_t advance(uint64_t time) {
        if (work_.has_any_before(time)) [[unlikely]]
            write_work(time);
        return now_ = std::max(now_, time);
    }
    // Moves on to the time of an Enter or Leave, and writes the counters. No two get the same time, since
    // Pipit sorts them by time alone.
    [[gnu::always_inline]] void reach_boundary(uint64_t time, Boundary boundary) {
        after_boundary_ = std::min(advance(std::max(time, after_boundary_)) + 1, end_);
        if (!metrics_.is_counting()) return;
        boundary == Boundary::read ? metrics_.write(file_, now_) : metrics_.repeat(file_, now_);
    }

    void write_work(uint64_t time);
    [[noreturn]] void refuse_site();
    void change_callers(uint64_t time, const std::vector<uint32_t>& callers, Boundary boundary);

    EventFile& file_;
    std::vector<EventAttribute> attributes_;
    const journal::Contents& contents_;
    const CallerRegions& callers_;
    std::vector<uint32_t> open_callers_;  // they enclose all open frames but phases
    MetricWriter metrics_;
    walk::Position position_;
    uint64_t now_;
    walk::PendingWork work_;
    uint64_t end_;
    uint64_t after_boundary_ = 0;
};

}  // namespace rankscope::otf2
