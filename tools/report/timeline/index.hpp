#pragma once

#include "tools/report/parallel/executor.hpp"
#include "tools/report/scan/longest_occurrences.hpp"
#include "tools/report/timeline/spans.hpp"

namespace rankscope::report {

// A row's part in some time range.
struct RowTime {
    Ticks begin = 0;  // of the time range
    Ticks end = 0;
    uint64_t row = 0;
    uint64_t spans = 0;
    Ticks time = 0;
    Ticks waited = 0;
};

// For each location, a tree of summaries over its spans. A picture of any time range needs only the summaries
// that are about a pixel long, so its cost does not grow with the trace, and it still counts every span.
class TimelineIndex {
public:
    explicit TimelineIndex(const Analysis& analysis);

    const Analysis& analysis() const { return analysis_; }
    const Executor& executor() const { return executor_; }
    // All of a location's spans.
    const Summary& whole(uint32_t location) const { return lanes_[location].whole; }
    // Over all locations.
    std::vector<Occurrence> longest(uint32_t row) const { return longest_.of_row(row); }
    // The exact time of each row that the locations from `first` up to `end` were in, the longest first.
    std::vector<RowTime> row_times(TimeSpan time_range, uint32_t first, uint32_t end) const;

    // Reads locations one after the other. For one thread.
    class Walker {
    public:
        explicit Walker(const TimelineIndex& index) : index_(index), spans_(index.analysis_.tables) {}

        // Covers the time range in the order of time, with spans and with summaries no longer than
        // `resolution`.
        void walk(uint32_t location, TimeSpan time_range, Ticks resolution, auto&& visit) {
            const Lane& lane = index_.lanes_[location];
            spans_.open(location, lane.states);
            while (levels_.size() < lane.levels) levels_.emplace_back(index_.summaries_);
            for (size_t level = 0; level < lane.levels; ++level)
                levels_[level].open(pair_key(location, level));
            descend(lane.levels, time_range, resolution, visit);
        }

    private:
        void descend(size_t levels, TimeSpan time_range, Ticks resolution, auto& visit) {
            if (levels == 0) return spans_.read(time_range, visit);
            for (Ticks time = time_range.begin; time < time_range.end;) {
                const Summary* summary = levels_[levels - 1].after(time);
                if (summary == nullptr || summary->begin >= time_range.end) return;
                if (summary->length() <= resolution) {
                    visit(*summary);
                } else {
                    descend(levels - 1, {time, std::min(summary->end, time_range.end)}, resolution, visit);
                }
                time = summary->end;
            }
        }

        const TimelineIndex& index_;
        SpanReader spans_;
        std::vector<SeriesCursor<Summary>> levels_;
    };

private:
    struct Lane {
        std::vector<StateRow> states;
        Summary whole;
        size_t levels = 0;
    };

    void build(uint32_t location);

    const Analysis& analysis_;
    Executor executor_;
    Store store_;
    Series<Summary> summaries_{store_};  // by location and level, the finest first
    Series<RowTime> row_times_{store_};  // by location, for blocks of spans
    std::vector<Lane> lanes_;
    LongestOccurrences longest_;
};

}  // namespace rankscope::report
