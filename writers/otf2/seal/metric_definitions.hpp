#pragma once

#include <map>
#include <set>

#include "writers/otf2/seal/system_tree.hpp"

namespace rankscope::otf2 {

// The archive's metric members and classes, and how far each counter can be trusted, from all processes.
class MetricDefinitions {
public:
    MetricDefinitions(GlobalDefinitions& definitions, SystemTree& system_tree)
        : definitions_(definitions), system_tree_(system_tree) {}

    // Maps the process's metrics to the archive's.
    Mapping add(const Part& part);

    // Sets the properties RANKSCOPE::COUNTERS and RANKSCOPE::DERIVED.
    void describe(OTF2_Archive* archive);

private:
    struct Counter {
        journal::CounterDefinition definition;
        OTF2_MetricMemberRef member = OTF2_UNDEFINED_METRIC_MEMBER;
        std::set<std::string> hosts{};  // where it was counted
        uint64_t starts = 0;
        double total = 0;
        double enabled_ns = 0;
        double running_ns = 0;
    };
    struct Verdict {
        const char* status;
        std::string reason;
    };

    Counter& counter(const journal::CounterDefinition& definition);
    OTF2_MetricMemberRef member(const journal::CounterDefinition& definition);
    OTF2_MetricRef metric(const Part& part, const MetricSummary::Metric& metric);
    Verdict judge(const Counter& counter) const;
    std::string entry(const Counter& counter) const;

    GlobalDefinitions& definitions_;
    SystemTree& system_tree_;
    std::vector<Counter> counters_;
    std::map<std::pair<journal::CounterDefinition::Role, std::string>, size_t> by_name_;
    std::map<std::vector<OTF2_MetricMemberRef>, OTF2_MetricRef> classes_;
    std::set<std::string> hosts_;
    uint64_t starts_ = 0;
};

}  // namespace rankscope::otf2
