#pragma once

#include <algorithm>
#include <optional>

#include "tools/report/exchange/outbox.hpp"
#include "tools/report/scan/records.hpp"

namespace rankscope::report {

struct Stretch {
    Ticks begin = 0;
    Ticks end = UINT64_MAX;

    Ticks clamp(Ticks time) const { return std::min(std::max(time, begin), end); }
    bool holds(Ticks time) const { return time >= begin && time <= end; }
    Ticks length() const { return end - begin; }
};

// Moments at which every location's state is noted: one in each of many equal slices of the run. They lie
// irregularly in their slices, so that no loop keeps step with them.
class Instants {
public:
    Instants(Stretch span, size_t count);

    uint32_t size() const { return static_cast<uint32_t>(times_.size() - 1); }
    // The one after the last is never reached.
    Ticks operator[](size_t index) const { return times_[index]; }
    // The number of instants before `time`.
    uint32_t before(Ticks time) const {
        if (time <= begin_) return 0;
        const double slice = static_cast<double>(time - begin_) * slices_per_tick_;
        auto index = static_cast<uint32_t>(std::clamp<double>(slice - 1, 0, size()));
        while (times_[index] < time) ++index;
        return index;
    }

private:
    Ticks begin_;
    double slices_per_tick_;
    std::vector<Ticks> times_;
};

enum class Detail { totals, timeline, all_messages };

// What one analysis covers, and how finely.
struct Plan {
    // `from` and `to` are seconds since the start of the trace.
    Plan(const Definitions& definitions, std::optional<double> from, std::optional<double> to, Detail detail);

    const Definitions& definitions;
    Detail detail;
    bool covers_all;
    Stretch chosen;  // everything, unless the user chose
    Stretch span;    // the part of it that the trace covers
    Instants instants;
    size_t chunk_records;

    std::vector<bool> in_timeline;  // by location
    size_t intervals_per_lane = 0;
    size_t readings_per_lane = 0;
    size_t messages_per_rank = 0;
};

// Files a wait with the location that waited.
class WaitWriter {
public:
    static constexpr uint64_t steps_per_block = 4096;

    WaitWriter(Tables& tables, size_t chunk_records) : outbox_(tables.waits, 0, chunk_records) {}

    void add(uint32_t waiter, const Call& call, WaitKind kind, Ticks until, uint32_t culprit) {
        until = std::min(until, call.end);
        if (until <= call.begin || culprit == waiter) return;
        outbox_.add(pair_key(waiter, call.step / steps_per_block),
                    {call.step << 3 | static_cast<uint64_t>(kind), call.begin, until, culprit,
                     static_cast<uint32_t>(call.row)});
    }
    void flush() { outbox_.flush(); }

private:
    Outbox<Wait> outbox_;
};

// Keeps a lane of the timeline: every interval while they fit, and then those that hold an instant.
class Lane {
public:
    Lane(const Plan& plan, size_t capacity) : span_(plan.span), capacity_(capacity) {}

    void add(const Interval& interval);
    void write(uint32_t location, Table<Interval>& intervals, Table<Slice>& slices) const {
        const Slice slice{instants_ ? span_.length() / capacity_ + 1 : 0};
        intervals.put(location, location, intervals_);
        slices.put(location, location, {&slice, 1});
    }

private:
    bool holds_instant(const Interval& interval) const;

    Stretch span_;
    size_t capacity_;
    std::optional<Instants> instants_;
    std::vector<Interval> intervals_;
};

}  // namespace rankscope::report
