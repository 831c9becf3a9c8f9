#pragma once

#include "writers/otf2/events/event_file.hpp"
#include "writers/otf2/part.hpp"

namespace rankscope::otf2 {

// Turns one location's counter records into Metric records of running totals.
class MetricWriter {
public:
    MetricWriter(const journal::Contents& contents, MetricSummary& summary, uint32_t location);

    void start(const journal::CountersStart& record);
    void change(const journal::CounterChange& record);
    // Nothing is known until the next start.
    void lose_track() { members_.clear(); }

    bool is_counting() const { return !members_.empty(); }
    void write(EventFile& file, uint64_t time);

    // Adds the location's totals to the summary.
    void finish();

private:
    using Definition = journal::CounterDefinition;

    struct Member {
        uint32_t counter;
        const Definition* definition;
        int64_t value;  // for a counter of CPU time, the part that does not follow the clock
    };
    // The members of one Metric record.
    struct Record {
        uint32_t metric;
        bool node_wide;
        std::vector<uint32_t> members;
        std::vector<TypedValue> values;      // as last written
        std::vector<uint32_t> on_the_clock;  // the places of the values that change without a record
    };

    void form_records();
    void update(Record& record, uint32_t place, double ticks);

    const journal::Contents& contents_;
    MetricSummary& summary_;
    uint32_t location_;
    std::vector<uint64_t> totals_;  // by counter, as last written
    std::vector<Member> members_;
    std::vector<Record> records_;
    bool records_outdated_ = true;
    bool changed_ = false;
    bool node_changed_ = false;
    uint64_t started_ = 0;
};

// A counter with a scale is written in its unit, and any other as the count itself.
inline OTF2_Type value_type(const journal::CounterDefinition& counter) {
    return counter.scale != 1 ? OTF2_TYPE_DOUBLE : OTF2_TYPE_UINT64;
}

}  // namespace rankscope::otf2
