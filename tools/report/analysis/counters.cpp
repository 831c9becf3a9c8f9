#include "tools/report/analysis/steps.hpp"

#include <set>

#include "tools/report/read/reader.hpp"

namespace rankscope::report {
namespace {

// Such a location is read at times of its own, so its counts belong to no thread or region.
class MetricLocation {
public:
    MetricLocation(const Plan& plan, std::set<uint32_t>& falling)
        : counts(plan.definitions.counter_columns, NAN), plan_(plan), falling_(falling) {}

    void metric(Ticks time, uint32_t metric, uint8_t count, const OTF2_Type* types,
                const OTF2_MetricValue* values) {
        const std::vector<MetricMember>& members = plan_.definitions.members_of(metric, count);
        for (size_t index = 0; index < count; ++index) {
            const MetricMember& member = members[index];
            if (member.column == none) continue;
            const auto [entry, is_first] = last_.try_emplace({metric, index}, Last{time, {}});
            Last& last = entry->second;
            const double counted =
                is_first && member.running_total ? 0 : increase(types[index], last.value, values[index]);
            if (counted < 0) falling_.insert(member.column);
            double& sum = counts[member.column];
            sum = (std::isnan(sum) ? 0 : sum) + counted * chosen_share(last.time, time);
            last = {time, member.running_total ? values[index] : OTF2_MetricValue{}};
        }
    }

    Counts counts;

private:
    struct Last {
        Ticks time;
        OTF2_MetricValue value;
    };

    double chosen_share(Ticks from, Ticks to) const {
        if (to <= from) return plan_.chosen.holds(to) ? 1 : 0;
        return ratio(plan_.chosen.overlap(from, to), to - from);
    }

    const Plan& plan_;
    std::set<uint32_t>& falling_;
    std::map<std::pair<uint32_t, size_t>, Last> last_;  // by metric and member
};

}  // namespace

void summarise_counters(const Plan& plan, Report& report) {
    const EventCallbacks on;
    ON_EVENT(on, Metric, &MetricLocation::metric);
    std::set<uint32_t> falling;
    for (const Location& location : plan.definitions.metric_locations) {
        MetricLocation visitor(plan, falling);
        read_events(plan.definitions, location, on, &visitor, [&](uint64_t read) { report.events += read; });
        add_counts(report.counts, visitor.counts);
    }
    for (Counter& counter : report.definitions.counters) {
        const bool falls = falling.contains(counter.column);
        if (!falls && !std::isnan(value_of(report.counts, counter.column))) continue;
        if (counter.status != "unavailable" || counter.reason.empty()) {
            counter.reason = falls ? "it is defined as a running total, but its values fall"
                                   : "the archive has no values of it";
        }
        counter.status = "unavailable";
        counter.column = none;
    }
}

}  // namespace rankscope::report
