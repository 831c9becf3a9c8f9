#pragma once

#include "writers/otf2/common/event_file.hpp"
#include "writers/otf2/common/part.hpp"

namespace rankscope::otf2 {

// The counters for which a location has a value at some time. One that never had a turn on the PMU has none.
std::vector<uint32_t> counters_with_values(const journal::JournalReader& journal, uint32_t location);

// Turns one location's counter records into Metric records of running totals. A thread's counters are the
// same in all its records, since readers such as Pipit take only one metric class.
class MetricWriter {
public:
    MetricWriter(const journal::Contents& contents, MetricSummary& summary, uint32_t location,
                 const std::vector<uint32_t>& counters);

    void start(const journal::CountersStart& record);
    void change(const journal::CounterChange& record);
    // Nothing is known until the next start.
    void lose_track();

    bool is_counting() const { return !records_.empty(); }
    void write(EventFile& file, uint64_t time);
    // For an Enter or Leave at which the counters were not read.
    void repeat(EventFile& file, uint64_t time);

    // Adds the location's totals to the summary.
    void finish();

private:
    using Definition = journal::CounterDefinition;

    struct Counter {
        int64_t value = 0;       // for a counter of CPU time, the part that does not follow the clock
        double ns_per_tick = 0;  // while it follows the clock
        uint64_t total = 0;      // as last written
    };

    // The members of one Metric record.
    struct Record {
        uint32_t metric;
        bool node_wide;
        std::vector<uint32_t> counters;
        std::vector<TypedValue> values;      // as last written
        std::vector<uint32_t> on_the_clock;  // the places of the values that change without a record
    };

    void add_record(std::span<const uint32_t> counters, uint32_t location);
    void update(Record& record, uint32_t place, double ticks);

    const journal::Contents& contents_;
    MetricSummary& summary_;
    std::vector<Counter> counters_;
    std::span<const uint32_t> selection_;
    std::vector<Record> records_;
    bool changed_ = false;
    bool node_changed_ = false;
    uint64_t started_ = 0;
};

// A counter with a scale is written in its unit, and any other as the count itself.
inline OTF2_Type value_type(const journal::CounterDefinition& counter) {
    return counter.scale != 1 ? OTF2_TYPE_DOUBLE : OTF2_TYPE_UINT64;
}

}  // namespace rankscope::otf2
