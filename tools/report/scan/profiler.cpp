#include "tools/report/scan/profiler.hpp"

#include <cmath>

#include "tools/report/read/reader.hpp"
#include "tools/report/scan/scale_counts.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_rows = 1 << 20;

}  // namespace

Profiler::Profiler(const Plan& plan, Tables& tables, uint32_t location)
    : plan_(plan),
      tables_(tables),
      location_(location),
      columns_(plan.definitions.counter_columns),
      snapshot_rows_(tables.snapshot_rows, location, plan.chunk_records),
      flushes_(tables.flushes, location, plan.chunk_records) {
    // These may hold a million rows, and the hints spare most look-ups.
    row_numbers_.max_load_factor(0.8F);
    successors_.max_load_factor(0.8F);
    idle_row_ = intern({.region = plan.definitions.idle_region}, Activity::idle);
    fork_join_row_ = intern({.region = plan.definitions.fork_join_region}, Activity::openmp);
    flush_row_ = intern({.region = plan.definitions.flush_region}, Activity::tracer);
    if (plan.masters_first && !is_master_) {
        focus_ = tables.focuses.only(plan.definitions.locations[location].rank);
        focus_has_begun_ = false;
    }
    // Stretches take the idle row's end for the start of the thread, and its beginning for the thread's end.
    point_ = leave_point(idle_row_);
    if (plan.detail == Detail::timeline) lane_.emplace(plan, tables, location);
}

void Profiler::begin_at(Ticks time) {
    if (std::exchange(begun_, true)) return;
    totals_.first = now_ = read_at_ = time;
    add_to_snapshots_and_lane({0, 0, idle_row_});
}

uint32_t Profiler::intern(const RowTotals& row, Activity activity) {
    const auto [entry, added] = row_numbers_.try_emplace(
        {row.region, row.site, row.inside, row.in_team, row.from, row.to, static_cast<uint32_t>(row.phase)},
        static_cast<uint32_t>(rows_.size()));
    if (added) {
        if (rows_.size() == most_rows) {
            throw std::runtime_error(
                "a thread has over a million call sites and stretches, which is the limit");
        }
        rows_.push_back(row);
        hints_.emplace_back();
        activities_.push_back(activity);
        counts_.resize(counts_.size() + columns_.size());
    }
    return entry->second;
}

uint32_t Profiler::row_until(Point to) {
    if (is_off_ && std::ranges::count(stack_, Role::phase, &Frame::role) == std::ssize(stack_))
        return intern({.region = plan_.definitions.unmeasured_region, .phase = named_phase()},
                      Activity::tracer);
    if (stack_.empty() && totals_.is_worker != 0) return idle_row_;
    if (!stack_.empty() && stack_.back().activity != Activity::computation) return stack_.back().row;
    return intern({.inside = stack_.empty() ? none : stack_.back().row,
                   .in_team = teams_ > 0 && !stack_.empty(),
                   .from = point_,
                   .to = to,
                   .phase = named_phase()},
                  Activity::computation);
}

Profiler::Successor Profiler::look_up(Successor wanted) {
    const auto [entry, added] = successors_.try_emplace({point_, wanted.region, wanted.site, wanted.context});
    if (added) {
        wanted.to = leave_point(wanted.site);
        if (wanted.region != none) {
            // Without call paths, the enclosing function of an instrumented program is the best site known.
            const Region& region = plan_.definitions.regions[wanted.region];
            const bool by_caller = wanted.site == none && region.activity == Activity::mpi && !stack_.empty();
            RowTotals call{wanted.region, wanted.site, by_caller ? stack_.back().row : none, teams_ > 0};
            call.phase = region.role == Role::phase ? wanted.site : phase_for_new_row(named_phase());
            wanted.to = enter_point(intern(call, region.activity));
        }
        wanted.row = row_until(wanted.to);
        entry.value() = wanted;
    }
    return hints_[call_at(point_)].after[is_leave(point_)] = entry->second;
}

void Profiler::add_to_snapshots_and_lane(const Interval& interval) {
    if (lane_) lane_->add(interval.begin, interval.end, interval.what, stack_);
    if (now_ <= next_snapshot_) return;
    const uint32_t end = plan_.snapshots.before(now_);
    next_snapshot_ = plan_.snapshots[end];
    snapshot_rows_.add(location_, {end, interval.what});
}

// It is booked once the next boundary tells which row it interrupts.
void Profiler::flush(Ticks start, Ticks stop) {
    coming_flushes_.push_back({start, stop});
    next_split_ = std::min(next_split_, start);
}

void Profiler::book_in_parts(Ticks time, uint32_t row) {
    while (!coming_flushes_.empty() && coming_flushes_.front().start < time) {
        const Flush flush = coming_flushes_.front();
        book_across_focus(std::max(flush.start, now_), row);
        book_flush(std::clamp(flush.stop, now_, time));
        if (flush.stop > time) break;
        coming_flushes_.pop_front();
    }
    book_across_focus(time, row);
    next_split_ = !focus_has_begun_ ? focus_.begin : !focus_has_ended_ ? focus_.end : UINT64_MAX;
    if (!coming_flushes_.empty()) next_split_ = std::min(next_split_, coming_flushes_.front().start);
}

void Profiler::book_flush(Ticks stop) {
    if (stop == now_) return;
    // The open calls will add their whole length when they end, once for each row.
    for (auto frame = stack_.begin(); frame != stack_.end(); ++frame) {
        if (std::ranges::find(stack_, frame->row, &Frame::row) == frame)
            rows_[frame->row].inclusive -= chosen_part(now_, stop);
    }
    const uint32_t row = in_named_phase(flush_row_);
    if (is_chosen(now_)) ++rows_[row].calls;
    flushes_.add(location_, {now_, stop});
    book_across_focus(stop, row);
}

void Profiler::book_across_focus(Ticks time, uint32_t row) {
    if (!focus_has_begun_ && time > focus_.begin) {
        book(std::max(now_, focus_.begin), row);
        begin_focus();
    }
    if (!focus_has_ended_ && time > focus_.end) {
        book(std::max(now_, focus_.end), row);
        end_focus();
    }
    book(time, row);
}

// A row's part in the focus is its total at the end, less that at the beginning.
void Profiler::begin_focus() {
    if (focus_has_ended_) return;
    focus_has_begun_ = true;
    for (RowTotals& row : rows_) row.in_focus = -row.exclusive, row.calls_in_focus = -row.calls;
}

void Profiler::end_focus() {
    if (std::exchange(focus_has_ended_, true) || !focus_has_begun_) return;
    at_focus_end_.clear();
    for (RowTotals& row : rows_) {
        row.in_focus += row.exclusive, row.calls_in_focus += row.calls;
        at_focus_end_.emplace_back(row.exclusive, row.calls);
    }
}

void Profiler::resume_focus() {
    totals_.finalize_begin = 0;
    if (!is_master_ || now_ > focus_.end) return;
    focus_has_ended_ = false;
    next_split_ = 0;
    for (size_t row = 0; row < at_focus_end_.size(); ++row) {
        rows_[row].in_focus -= at_focus_end_[row].first;
        rows_[row].calls_in_focus -= at_focus_end_[row].second;
    }
}

// Sessions may overlap or follow each other. The focus is from the first start to the last end.
void Profiler::enter_start_or_end(Frame& frame) {
    if (frame.role == Role::init) {
        ++open_starts_;
        if (totals_.finalize_begin != 0) resume_focus();
        return;
    }
    // What another thread than the master has started is a session within the master's focus.
    const bool is_last = open_starts_ <= (is_master_ ? 1U : 0U);
    if (open_starts_ != 0) --open_starts_;
    if (!is_last) {
        frame.role = Role::other;
        return;
    }
    totals_.finalize_begin = now_;
    if (is_master_) end_focus();
}

void Profiler::metric(uint32_t metric, uint8_t count, const OTF2_Type* types,
                      const OTF2_MetricValue* values) {
    const std::vector<MetricMember>& members = plan_.definitions.members_of(metric, count);
    for (size_t index = 0; index < count; ++index) {
        if (members[index].column == none) continue;
        Column& column = columns_[members[index].column];
        if (column.read || !members[index].running_total || members[index].starts_at_zero) {
            column.pending += increase(types[index], column.previous, values[index]);
        }
        if (members[index].running_total) column.previous = values[index];
        column.read = true;
    }
    has_reading_ = true;
}

// Where boundaries went unread, the count goes to the longest interval between the two readings.
void Profiler::take_reading() {
    const bool is_cut = read_at_ < plan_.chosen.begin || now_ > plan_.chosen.end;
    const double share = is_cut ? ratio(chosen_part(read_at_, now_), now_ - read_at_) : 1;
    double* counts = &counts_[unread_row_ * columns_.size()];
    for (Column& column : columns_) {
        const double counted = std::exchange(column.pending, 0) * share;
        *counts++ += counted;
        column.total += counted;
    }
    for (size_t column = 0; lane_ && share > 0 && column < columns_.size(); ++column) {
        if (columns_[column].read) lane_->add_reading(column, plan_.span.clamp(now_), columns_[column].total);
    }
    has_reading_ = false;
    read_at_ = now_;
    longest_unread_ = 0;
}

// An untied task may end on another thread, or before a task that was begun after it.
void Profiler::leave_out_of_order(Ticks time, uint32_t region) {
    const auto frame = std::find_if(stack_.rbegin(), stack_.rend(),
                                    [&](const Frame& open) { return open.region == region; });
    if (frame == stack_.rend()) {
        ++totals_.stray_leaves;
        return;
    }
    cross(time, none, none, frame->row);
    close(*frame);
    stack_.erase(std::next(frame).base());
}

// The stretch before a fork is named after the parallel region, which the next Enter tells.
void Profiler::fork(Ticks time) {
    begin_at(time);
    forked_at_ = time;
}

void Profiler::join(Ticks time) {
    if (begun_) spend(time, in_named_phase(fork_join_row_));
}

void Profiler::team_begin(Ticks time) {
    if (teams_++ > 0 || forked_at_ != 0 || is_master_) return;
    begin_at(time);
    totals_.is_worker = 1;
    team_began_ = time;
}

void Profiler::team_end() {
    if (teams_ == 0) return;
    if (--teams_ > 0) return;
    masters_phase_ = none;
    if (team_began_ < focus_.end && now_ >= focus_.begin) totals_.works_in_focus = totals_.is_worker;
}

// While it is off, time outside any call may be MPI's as well as computation.
void Profiler::switch_measurement(Ticks time, bool on) {
    begin_at(time);
    if (on != is_off_) return;
    spend(time, row_until(enter_point(idle_row_)));
    successors_.clear();
    for (Hints& hints : hints_) hints.after[0] = hints.after[1] = {};
    is_off_ = !on;
}

void Profiler::finish(Ticks last_event, const std::optional<totals::Location>& stored) {
    if (is_off_) switch_measurement(last_event, true);
    if (top() != nullptr) totals_.last_row = top()->row;
    while (!stack_.empty()) leave(last_event, stack_.back().region);
    if (begun_ && last_event > now_) spend(last_event, row_until(enter_point(idle_row_)));
    if (has_reading_) take_reading();
    totals_.last = now_;
    while (teams_ > 0) team_end();
    end_focus();
    if (stored && stored->has_totals) {
        replace_by_totals(*stored);
        divide_calls_among_phases(*stored);
        cut_totals_to_focus(*stored);
    }
    if (stored) add_samples(*stored);
    finish_phases();
    for (size_t row = 0; row < rows_.size(); ++row) {
        totals_.time[index_of(activities_[row])] += rows_[row].in_focus;
        if (rows_[row].region == plan_.definitions.unmeasured_region)
            totals_.unmeasured += rows_[row].in_focus;
    }
    for (size_t index = 0; index < counts_.size(); ++index) {
        if (!columns_[index % columns_.size()].read) counts_[index] = NAN;
    }
    scale_counts(plan_.definitions, rows_, counts_);
    snapshot_rows_.flush();
    flushes_.flush();
    if (is_master_) {
        const TimeSpan focus{
            totals_.init_end,
            std::min(totals_.finalize_begin != 0 ? totals_.finalize_begin : UINT64_MAX, plan_.focus_limit)};
        tables_.focuses.put(plan_.definitions.locations[location_].rank, location_, {&focus, 1});
    }
    tables_.locations.put(location_, {&totals_, 1});
    tables_.rows.put(location_, rows_);
    tables_.counters.put(location_, counts_);
    if (lane_) lane_->finish(plan_.chosen.clamp(now_));
}

}  // namespace rankscope::report
