#pragma once

#include <map>

#include "writers/otf2/global_definitions.hpp"
#include "writers/otf2/part.hpp"

namespace rankscope::otf2 {

// Turns one location's counter records into Metric records of running totals.
class MetricWriter {
public:
    explicit MetricWriter(const journal::Contents& contents)
        : contents_(contents), totals_(contents.counters.size()) {}

    void start(const journal::CountersStart& record);
    void change(const journal::CounterChange& record);
    // Nothing is known until the next start.
    void lose_track() { members_.clear(); }

    bool is_counting() const { return !members_.empty(); }
    void write(OTF2_EvtWriter* writer, uint64_t time);

private:
    struct Member {
        uint32_t counter;
        double ns_per_tick;
        int64_t value;  // for a counter of CPU time, the part that does not follow the clock
    };

    const journal::Contents& contents_;
    std::vector<uint64_t> totals_;  // by counter, as last written
    std::vector<Member> members_;
    std::vector<OTF2_Type> types_;
    std::vector<OTF2_MetricValue> values_;
    uint32_t selection_ = 0;
    uint64_t started_ = 0;
};

// The archive's metric members and classes, from those of all processes.
class MetricDefinitions {
public:
    explicit MetricDefinitions(GlobalDefinitions& definitions) : definitions_(definitions) {}

    // Maps the process's counter selections to metric classes.
    Mapping add(const Part& part);

    // The value of the property RANKSCOPE::COUNTERS.
    std::string describe() const;

private:
    struct Counter {
        journal::CounterDefinition definition;
        OTF2_MetricMemberRef member = OTF2_UNDEFINED_METRIC_MEMBER;
    };

    Counter& counter(const journal::CounterDefinition& definition);
    OTF2_MetricMemberRef member(const journal::CounterDefinition& definition);

    GlobalDefinitions& definitions_;
    std::vector<Counter> counters_;
    std::map<std::vector<OTF2_MetricMemberRef>, OTF2_MetricRef> classes_;
};

}  // namespace rankscope::otf2
