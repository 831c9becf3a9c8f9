#pragma once

#include <otf2/OTF2_Events.h>

#include <deque>
#include <utility>

#include "tools/report/scan/lane_recorder.hpp"
#include "tools/report/storage/table_writer.hpp"

namespace rankscope::report {

// Gives each moment of one location to one row: to the innermost call if that is MPI's or OpenMP's own
// work, and otherwise to the stretch of computation between the two boundaries around it. The tracer's
// own work has a row of its own, whatever it interrupts. A boundary is an Enter or a Leave.
class Profiler {
public:
    struct Frame {
        Ticks begin;
        uint32_t region;
        uint32_t row;
        Activity activity;
        Role role;
    };

    Profiler(const Plan& plan, Tables& tables, uint32_t location);

    void begin_at(Ticks time);
    [[gnu::always_inline]] void enter(Ticks time, uint32_t region, uint32_t site, uint64_t calls) {
        begin_at_first(time);
        const uint32_t row = cross(time, region, site, none);
        const Region& definition = plan_.definitions.regions[region];
        stack_.emplace_back() = {now_, region, row, definition.activity, definition.role};
        if (is_chosen(now_)) rows_[row].calls += calls;
        ++hints_[row].depth;
        if (definition.role != Role::phase) totals_.last_row = row;
        if (definition.role == Role::init || definition.role == Role::finalize) [[unlikely]]
            enter_start_or_end(stack_.back());
    }
    [[gnu::always_inline]] void leave(Ticks time, uint32_t region) {
        if (stack_.empty() || stack_.back().region != region) [[unlikely]]
            return leave_out_of_order(time, region);
        cross(time, none, none, stack_.back().row);
        close(stack_.back());
        stack_.pop_back();
    }
    void metric(uint32_t metric, uint8_t count, const OTF2_Type* types, const OTF2_MetricValue* values);
    void fork(Ticks time);
    void join(Ticks time);
    void team_begin(Ticks time);
    void team_end();
    // On a worker, before the Enter of its parallel region.
    void begin_masters_phase(uint32_t site);
    void flush(Ticks start, Ticks stop);
    void switch_measurement(Ticks time, bool on);
    // `stored` is the location's entry in the file beside the archive.
    void finish(Ticks last_event, const std::optional<totals::Location>& stored);

    // The innermost frame, unless that is a named phase.
    const Frame* top() const {
        return stack_.empty() || stack_.back().role == Role::phase ? nullptr : &stack_.back();
    }
    uint32_t named_phase() const {
        return stack_.empty() ? masters_phase_ : static_cast<uint32_t>(rows_[stack_.back().row].phase);
    }
    // Whether the report covers what the location does now.
    bool covers(Ticks time) const { return plan_.chosen.holds(time) && plan_.covers_phase(named_phase()); }
    Ticks now() const { return now_; }
    uint32_t idle_row() const { return idle_row_; }
    uint32_t row_of(const totals::Location& stored, uint32_t call, bool in_team, uint32_t phase = none);
    LocationTotals& totals() { return totals_; }
    void add_bytes(uint64_t bytes) {
        if (!stack_.empty()) rows_[stack_.back().row].bytes += bytes;
        if (lane_) lane_->add_bytes(bytes);
    }

private:
    // A cache of the boundary that came next last time. In a loop, the same one comes again.
    struct Successor {
        uint32_t region = none;
        uint32_t site = none;
        uint32_t context = none;
        Point to = none;
        uint32_t row = none;  // of the time in between
    };
    struct Hints {
        Successor after[2];
        uint32_t depth = 0;  // of recursion
    };
    struct Column {
        OTF2_MetricValue previous{};
        bool read = false;
        double pending = 0;
        double total = 0;
    };

    bool is_chosen(Ticks time) const { return covers_all_ || plan_.chosen.holds(time); }
    Ticks chosen_part(Ticks begin, Ticks end) const {
        if (covers_all_) [[likely]]
            return end - begin;
        return plan_.chosen.overlap(begin, end);
    }

    // For a row that stands for no call: its like in the current phase.
    uint32_t in_named_phase(uint32_t row) { return like_in_phase(row, named_phase()); }
    uint32_t like_in_phase(uint32_t row, uint32_t phase) {
        return phase == none ? row : intern({.region = rows_[row].region, .phase = phase}, activities_[row]);
    }

    void begin_at_first(Ticks time) {
        if (!begun_) [[unlikely]]
            begin_at(time);
    }

    // Moves to the Enter of `region` at `site`, or to the Leave of the row `left`. Returns the call's row.
    [[gnu::always_inline]] uint32_t cross(Ticks time, uint32_t region, uint32_t site, uint32_t left) {
        // Outside all frames it is a number that no row has, and that differs from phase to phase.
        const uint32_t inside = stack_.empty() ? (1U << 30) + masters_phase_ : stack_.back().row;
        const uint32_t context = inside << 1 | (teams_ > 0 ? 1 : 0);
        const uint32_t detail = region == none ? left : site;
        Successor next = hints_[call_at(point_)].after[is_leave(point_)];
        if (next.region != region || next.site != detail || next.context != context) [[unlikely]] {
            next = look_up({region, detail, context, none, none});
        }
        if (forked_at_ != 0) [[unlikely]] {
            spend(std::exchange(forked_at_, 0), next.row);
            next.row = in_named_phase(fork_join_row_);
        }
        spend(time, next.row);
        if (has_reading_) take_reading();
        point_ = next.to;
        return call_at(next.to);
    }

    [[gnu::always_inline]] void spend(Ticks time, uint32_t row) {
        time = std::max(time, now_);
        const Ticks elapsed = time - now_;
        if (rows_[row].region == none && is_chosen(now_)) ++rows_[row].calls;
        if (chosen_part(now_, time) != 0) {
            ++totals_.boundaries;
            if (elapsed < totals_.shortest_interval && elapsed >= least_interval_) [[unlikely]]
                totals_.shortest_interval = elapsed;
        }
        if (elapsed >= longest_unread_) {
            longest_unread_ = elapsed;
            unread_row_ = row;
        }
        if (time > next_split_) [[unlikely]]
            return book_in_parts(time, row);
        book(time, row);
    }

    [[gnu::always_inline]] void book(Ticks time, uint32_t row) {
        const Ticks begin = std::exchange(now_, time);
        rows_[row].exclusive += chosen_part(begin, time);
        if (time > next_snapshot_ || lane_) [[unlikely]]
            add_to_snapshots_and_lane({plan_.chosen.clamp(begin), plan_.chosen.clamp(time), row});
    }

    [[gnu::always_inline]] void close(const Frame& frame) {
        if (--hints_[frame.row].depth == 0) {
            rows_[frame.row].inclusive += chosen_part(frame.begin, now_);
        }
        if (frame.role == Role::init && totals_.init_end == 0) [[unlikely]] {
            totals_.init_end = now_;
            if (is_master_) begin_focus();
        }
    }

    void book_in_parts(Ticks time, uint32_t row);
    void book_across_focus(Ticks time, uint32_t row);
    void book_flush(Ticks stop);
    void enter_start_or_end(Frame& frame);
    void begin_focus();
    void end_focus();
    void resume_focus();
    uint32_t phase_for_new_row(uint32_t phase);
    void divide_calls_among_phases(const totals::Location& stored);
    void finish_phases();
    Successor look_up(Successor wanted);
    uint32_t intern(const RowTotals& row, Activity activity);
    uint32_t row_until(Point to);
    void add_to_snapshots_and_lane(const Interval& interval);
    void take_reading();
    uint32_t row_of(const totals::Location& stored, const totals::SegmentKey& key);
    uint32_t phase_of(const totals::Location& stored, const totals::SegmentKey& key) const;
    void replace_by_totals(const totals::Location& stored);
    void cut_totals_to_focus(const totals::Location& stored);
    void add_samples(const totals::Location& stored);
    void leave_out_of_order(Ticks time, uint32_t region);

    const Plan& plan_;
    Tables& tables_;
    uint32_t location_;
    bool is_master_ = plan_.definitions.locations[location_].thread == 0;
    bool covers_all_ = plan_.covers_all;
    // A clock that moves in coarse steps gives two readings within one step as one tick apart.
    Ticks least_interval_ = static_cast<Ticks>(2e-9 * plan_.definitions.ticks_per_second);
    LocationTotals totals_;

    std::vector<RowTotals> rows_;
    std::vector<Hints> hints_;
    std::vector<Activity> activities_;
    KeyMap<uint32_t, std::array<uint32_t, 7>> row_numbers_;
    KeyMap<Successor, std::array<uint32_t, 4>> successors_;
    uint32_t idle_row_;
    uint32_t fork_join_row_;
    uint32_t flush_row_;

    std::vector<Frame> stack_;
    bool begun_ = false;
    Ticks now_ = 0;
    Point point_;
    uint32_t teams_ = 0;
    uint32_t masters_phase_ = none;
    Ticks forked_at_ = 0;
    Ticks team_began_ = 0;
    bool is_off_ = false;

    TimeSpan focus_{0, plan_.focus_limit};  // a master finds its own as it goes
    bool focus_has_begun_ = true;
    bool focus_has_ended_ = false;
    std::vector<std::pair<Ticks, uint64_t>> at_focus_end_;  // by row: its time and its calls
    uint32_t open_starts_ = 0;                              // MPI_Init and sessions
    std::deque<Flush> coming_flushes_;
    Ticks next_split_ = 0;  // neither a flush nor an end of the focus comes earlier

    std::vector<Column> columns_;
    std::vector<double> counts_;
    bool has_reading_ = false;
    Ticks read_at_ = 0;
    Ticks longest_unread_ = 0;
    uint32_t unread_row_ = 0;

    Ticks next_snapshot_ = 0;
    TableWriter<SnapshotRow> snapshot_rows_;
    TableWriter<Flush> flushes_;
    std::optional<LaneRecorder> lane_;
};

}  // namespace rankscope::report
