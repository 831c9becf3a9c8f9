#include "tools/report/timeline/index.hpp"

#include <deque>

#include "tools/report/model/ranking.hpp"
#include "tools/report/terminal/progress.hpp"

namespace rankscope::report {
namespace {

constexpr size_t memory_bytes = 48 << 20;
constexpr uint64_t parts_per_summary = 16;
constexpr size_t records_per_chunk = 128;
constexpr uint64_t spans_per_block = 1024;

// Writes one location's summaries, on as many levels as it takes.
class TreeBuilder {
public:
    TreeBuilder(Series<Summary>& series, uint32_t location) : series_(series), location_(location) {}

    void add(const Span& span) {
        leaf_.add(span);
        if (leaf_.spans == parts_per_summary) write(0, std::exchange(leaf_, {}));
    }

    // Returns the sum of all.
    Summary finish() {
        Summary rest = leaf_;
        for (Level& level : levels_) {
            if (rest.spans > 0) {
                level.writer.add(rest);
                level.sum.add(rest);
            }
            level.writer.finish();
            rest = level.sum;
        }
        return rest;
    }
    size_t levels() const { return levels_.size(); }

private:
    struct Level {
        SeriesWriter<Summary> writer;
        Summary sum{};  // of the last `parts`, which the level above lacks
        uint64_t parts = 0;
    };

    void write(size_t depth, const Summary& summary) {
        if (depth == levels_.size())
            levels_.push_back({{series_, pair_key(location_, depth), records_per_chunk}});
        Level& level = levels_[depth];
        level.writer.add(summary);
        level.sum.add(summary);
        if (++level.parts % parts_per_summary == 0) write(depth + 1, std::exchange(level.sum, {}));
    }

    Series<Summary>& series_;
    uint32_t location_;
    Summary leaf_;
    std::deque<Level> levels_;
};

// Sums up time by row.
class RowTimes {
public:
    void add(uint64_t row, uint64_t spans, Ticks time, Ticks waited) {
        if (row >= places_.size()) places_.resize(row + 1, none);
        if (places_[row] == none) {
            places_[row] = sums_.size();
            sums_.push_back({.row = row});
        }
        RowTime& sum = sums_[places_[row]];
        sum.spans += spans;
        sum.time += time;
        sum.waited += waited;
    }
    void add(const RowTime& part) { add(part.row, part.spans, part.time, part.waited); }

    std::vector<RowTime> take() {
        for (const RowTime& sum : sums_) places_[sum.row] = none;
        return std::exchange(sums_, {});
    }

private:
    std::vector<uint32_t> places_;  // by row
    std::vector<RowTime> sums_;
};

}  // namespace

TimelineIndex::TimelineIndex(const Analysis& analysis)
    : analysis_(analysis),
      executor_(analysis.threads, nullptr),
      store_(analysis.scratch, memory_bytes, nullptr),
      lanes_(analysis.maps.size()) {
    Progress progress("Indexing         ", lanes_.size());
    executor_.run(lanes_.size(), [&](size_t location) {
        build(location);
        progress.advance(1);
    });
    finish_writing(summaries_, row_times_);
    for (const Table<Occurrence>* table : {&analysis.tables.longest_rows, &analysis.tables.longest_waits}) {
        table->for_each([&](Occurrence occurrence) {
            occurrence.row = analysis.maps[occurrence.location][occurrence.row];
            longest_.add(occurrence);
        });
    }
}

void TimelineIndex::build(uint32_t location) {
    Lane& lane = lanes_[location];
    analysis_.tables.lane_states.for_each(location, [&](const LaneState& state) {
        const uint32_t row = analysis_.maps[location][state.row];
        lane.states.push_back({row, analysis_.report.rows[row].activity});
    });
    TreeBuilder tree(summaries_, location);
    SeriesWriter<RowTime> blocks(row_times_, location, records_per_chunk);
    RowTimes times;
    TimeSpan block{0, 0};
    uint64_t spans = 0;
    const auto end_block = [&] {
        for (RowTime& time : times.take()) {
            time.begin = block.begin;
            time.end = block.end;
            blocks.add(time);
        }
    };
    SpanReader reader(analysis_.tables);
    reader.open(location, lane.states);
    reader.read({}, [&](const Span& span) {
        tree.add(span);
        times.add(span.row, 1, span.length(), span.waited);
        if (spans % spans_per_block == 0) block.begin = span.begin;
        block.end = span.end;
        if (++spans % spans_per_block == 0) end_block();
    });
    end_block();
    blocks.finish();
    lane.whole = tree.finish();
    lane.levels = tree.levels();
}

std::vector<RowTime> TimelineIndex::row_times(TimeSpan time_range, uint32_t first, uint32_t end) const {
    std::mutex mutex;
    RowTimes all;
    executor_.run(end - first, [&](size_t job) {
        const auto location = static_cast<uint32_t>(first + job);
        RowTimes times;
        // Blocks give the middle of the time range, and spans its two ends.
        TimeSpan middle{time_range.end, time_range.end};
        const std::span<const Chunk> chunks = row_times_.records().chunks(location);
        const std::span<const TimeSpan> extents = row_times_.extents(chunks);
        for (size_t chunk = 0; chunk < chunks.size(); ++chunk) {
            if (time_range.overlap(extents[chunk].begin, extents[chunk].end) == 0) continue;
            row_times_.records().for_each(chunks.subspan(chunk, 1), [&](const RowTime& time) {
                if (time.begin < time_range.begin || time.end > time_range.end) return;
                middle = {std::min(middle.begin, time.begin), time.end};
                times.add(time);
            });
        }
        SpanReader reader(analysis_.tables);
        reader.open(location, lanes_[location].states);
        for (const TimeSpan part :
             {TimeSpan{time_range.begin, middle.begin}, TimeSpan{middle.end, time_range.end}}) {
            reader.read(part, [&](const Span& span) {
                times.add(span.row, 1, part.overlap(span.begin, span.end),
                          part.overlap(span.begin, span.begin + span.waited));
            });
        }
        const std::lock_guard lock(mutex);
        for (const RowTime& time : times.take()) all.add(time);
    });
    std::vector<RowTime> sums = all.take();
    std::ranges::sort(sums, {}, &RowTime::row);
    keep_largest(sums, &RowTime::time);
    return sums;
}

}  // namespace rankscope::report
