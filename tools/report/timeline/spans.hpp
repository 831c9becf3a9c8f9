#pragma once

#include "tools/report/timeline/analysis.hpp"

namespace rankscope::report {

// The timeline has a colour for each activity, and one for waiting, which is taken from the activity's time.
inline constexpr size_t waiting_colour = activities;
inline constexpr size_t colours = activities + 1;

// An interval, together with the waiting in it. That is taken to come first.
struct Span {
    Ticks begin;
    Ticks end;
    uint32_t row;  // the report's
    Activity activity;
    uint64_t bytes;
    Ticks waited;
    // Of the longest wait.
    uint32_t wait_kind;
    uint32_t culprit;

    Ticks length() const { return end - begin; }
};

// Spans that follow each other.
struct Summary {
    Ticks begin = 0;
    Ticks end = 0;
    uint64_t spans = 0;
    Ticks longest = 0;
    uint64_t longest_row = 0;
    std::array<Ticks, colours> time{};

    Ticks length() const { return end - begin; }

    void add(const Span& span) {
        extend(span, 1, span.length(), span.row);
        time[index_of(span.activity)] += span.length() - span.waited;
        time[waiting_colour] += span.waited;
    }
    void add(const Summary& next) {
        extend(next, next.spans, next.longest, next.longest_row);
        for (size_t colour = 0; colour < colours; ++colour) time[colour] += next.time[colour];
    }

private:
    void extend(const auto& next, uint64_t count, Ticks its_longest, uint64_t row) {
        if (spans == 0) begin = next.begin;
        end = next.end;
        spans += count;
        if (its_longest > longest) longest = its_longest, longest_row = row;
    }
};

// What the timeline needs of a LaneState.
struct StateRow {
    uint32_t row;
    Activity activity;
};

// Joins one location's intervals with its waits.
class SpanReader {
public:
    explicit SpanReader(const Tables& tables) : intervals_(tables.intervals), waits_(tables.wait_intervals) {}

    void open(uint32_t location, std::span<const StateRow> states) {
        intervals_.open(location);
        waits_.open(location);
        states_ = states;
    }

    // Visits the whole of each span that overlaps the time range, which must be later than the previous one.
    void read(TimeSpan time_range, auto&& visit) {
        for (Ticks time = time_range.begin; time < time_range.end;) {
            const LaneInterval* interval = intervals_.after(time);
            if (interval == nullptr || interval->begin >= time_range.end) return;
            const auto [row, activity] = states_[interval->state];
            Span span{interval->begin, interval->end, row, activity, interval->bytes, 0, 0, 0};
            if (activity != Activity::computation && activity != Activity::tracer) add_waits(span);
            visit(span);
            time = span.end;
        }
    }

private:
    [[gnu::always_inline]] void add_waits(Span& span) {
        Ticks longest = 0;
        for (Ticks time = span.begin; time < span.end;) {
            const WaitInterval* wait = waits_.after(time);
            if (wait == nullptr || wait->begin >= span.end) return;
            const Ticks length = std::min(wait->end, span.end) - std::max(wait->begin, span.begin);
            span.waited += length;
            if (length > longest) {
                longest = length;
                span.wait_kind = wait->kind;
                span.culprit = wait->culprit;
            }
            time = wait->end;
        }
    }

    SeriesCursor<LaneInterval> intervals_;
    SeriesCursor<WaitInterval> waits_;
    std::span<const StateRow> states_;
};

}  // namespace rankscope::report
