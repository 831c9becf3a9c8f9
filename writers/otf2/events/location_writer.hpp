#pragma once

#include "writers/otf2/events/caller_regions.hpp"
#include "writers/otf2/events/metrics.hpp"
#include "writers/walk/pending_work.hpp"

namespace rankscope::otf2 {

// Writes one location's events, and keeps them well formed whatever the journal holds: time never goes
// back, and all that is opened gets closed.
class LocationWriter {
public:
    // Something that a later event must close.
    struct Open {
        enum Kind : uint8_t { region, team, fork, task } kind;
        uint32_t id;  // the site, or the team's communicator
    };

    // Generation 0 is the implicit task of thread `creator`.
    struct Task {
        OTF2_CommRef team;
        uint32_t creator;
        uint32_t generation;
    };

    enum Counters : bool { not_read, read };

    LocationWriter(EventFile& file, Part& part, uint32_t location, const CallerRegions& callers,
                   const std::vector<uint32_t>& counters);
    LocationWriter(const LocationWriter&) = delete;

    [[gnu::always_inline]] void emit(auto event, uint64_t time, auto... fields) {
        file_.write(event, advance(time), {}, fields...);
    }

    void emit_with_attributes(auto event, uint64_t time, auto... fields) {
        file_.write(event, advance(time), attributes_, fields...);
        attributes_.clear();
    }

    // For the next Enter, Leave or `emit_with_attributes`. It adds to the attribute's earlier value.
    void add_attribute(Attribute attribute, uint64_t value);

    [[gnu::always_inline]] void enter(uint64_t time, uint32_t site, Counters counters = read) {
        if (!contents_.has_site(site)) [[unlikely]]
            refuse_site();
        enter_callers(time, site, counters);
        reach_boundary(time, counters);
        const EventAttribute path{call_path_attribute, {OTF2_TYPE_CALLING_CONTEXT, site}};
        if (attributes_.empty()) [[likely]] {
            file_.write(event::Enter, now_, {&path, 1}, site);
        } else {
            attributes_.push_back(path);
            emit_with_attributes(event::Enter, time, site);
        }
        open_.emplace_back() = {Open::region, site};
    }

    // For when the innermost is a region.
    [[gnu::always_inline]] void leave(uint64_t time, Counters counters = read) {
        const uint32_t site = open_.back().id;
        open_.pop_back();
        reach_boundary(time, counters);
        attributes_.empty() ? file_.write(event::Leave, now_, {}, site)
                            : emit_with_attributes(event::Leave, time, site);
    }

    void begin_program();
    // A region without length or call path, for a reading of the counters.
    void mark(uint64_t time, uint32_t site);
    void begin_team(uint64_t time, OTF2_CommRef team, uint32_t thread_number);
    // Closing a task switches back to the one below it.
    void begin_task(uint64_t time, Task task);
    void complete_task(uint64_t time);
    void fork(uint64_t time, uint32_t site, uint32_t requested_threads);

    // Closes the innermost, or all but the outermost `depth`.
    void close(uint64_t time, Counters counters = read);
    void close_down_to(size_t depth, uint64_t time, Counters counters);
    void close_all(uint64_t time);
    // When `close_all` begins, so as to leave a tick for each.
    static uint64_t closing_time(uint64_t time) { return time - std::min<uint64_t>(time, 64); }

    const std::vector<Open>& open() const { return open_; }
    bool is_in(Open::Kind kind) const { return !open_.empty() && open_.back().kind == kind; }
    // The depth at which the innermost of that kind stands.
    std::optional<size_t> innermost(Open::Kind kind) const {
        for (size_t depth = open_.size(); depth-- > 0;) {
            if (open_[depth].kind == kind) return depth;
        }
        return std::nullopt;
    }
    size_t team_depth() const { return team_depth_; }
    OTF2_CommRef team() const { return tasks_.back().team; }
    // The time of the latest event.
    uint64_t now() const { return now_; }

    MetricWriter& metrics() { return metrics_; }
    void add_work(const journal::TracerWork& spill) { work_.add(spill); }

private:
    uint64_t advance(uint64_t time) {
        if (work_.has_any_before(time)) [[unlikely]]
            write_work(time);
        return now_ = std::max(now_, time);
    }
    // Moves on to the time of an Enter or Leave, and writes the counters. No two get the same time, since
    // Pipit sorts them by time alone.
    [[gnu::always_inline]] void reach_boundary(uint64_t time, Counters counters) {
        after_boundary_ = std::min(advance(std::max(time, after_boundary_)) + 1, end_);
        if (!metrics_.is_counting()) return;
        counters == read ? metrics_.write(file_, now_) : metrics_.repeat(file_, now_);
    }

    void write_work(uint64_t time);
    [[noreturn]] void refuse_site();
    void enter_callers(uint64_t time, uint32_t site, Counters counters) {
        if (site < callers_.size() && open_.empty()) [[unlikely]]
            change_callers(time, callers_[site], counters);
    }
    void change_callers(uint64_t time, const std::vector<uint32_t>& callers, Counters counters);
    void switch_to(uint64_t time, Task task);

    EventFile& file_;
    std::vector<EventAttribute> attributes_;
    const journal::Contents& contents_;
    const CallerRegions& callers_;
    std::vector<uint32_t> open_callers_;  // they enclose all that is in `open_`
    MetricWriter metrics_;
    std::vector<Open> open_;
    std::vector<Task> tasks_;  // one for each open team or task
    size_t team_depth_ = 0;
    uint64_t now_;
    journal::PendingWork work_;
    uint64_t end_;
    uint64_t after_boundary_ = 0;
};

}  // namespace rankscope::otf2
