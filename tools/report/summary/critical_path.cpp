#include "tools/report/summary/critical_path.hpp"

namespace rankscope::report {
namespace {

// One location's hops, from the last to the first.
class Hops {
public:
    Hops(const Table<Hop>& table, uint32_t location) : table_(&table), chunks_(table.chunks(location)) {}

    // Each hop is given once at most, so the path ends even if the clocks contradict each other.
    const Hop* take_latest(Ticks not_after) {
        for (;;) {
            while (left_ > 0) {
                if (hops_[--left_].time <= not_after) return &hops_[left_];
            }
            if (chunks_.empty()) return nullptr;
            table_->load(chunks_.back(), hops_);
            chunks_ = chunks_.first(chunks_.size() - 1);
            left_ = hops_.size();
        }
    }

private:
    const Table<Hop>* table_;
    std::span<const Chunk> chunks_;
    std::vector<Hop> hops_;
    size_t left_ = 0;
};

}  // namespace

CriticalPath::CriticalPath(const Plan& plan, const Tables& tables, Stretch phase)
    : time(plan.definitions.locations.size(), 0), location(plan.instants.size(), none) {
    std::vector<Hops> hops;
    uint32_t here = 0;
    Ticks latest = 0;
    tables.locations.for_each(tables.locations.chunks(), [&](const LocationTotals& totals) {
        const auto index = static_cast<uint32_t>(hops.size());
        hops.emplace_back(tables.hops, index);
        const Ticks end = totals.end_of_work();
        if (plan.definitions.locations[index].thread == 0 && end > latest) {
            latest = end;
            here = index;
        }
    });
    uint32_t instant = plan.instants.before(phase.end);
    for (Ticks now = phase.end; now > phase.begin;) {
        const Hop* hop = hops[here].take_latest(now);
        const Ticks since = hop != nullptr ? hop->time : phase.begin;
        time[here] += now - since;
        for (; instant > 0 && plan.instants[instant - 1] >= since; --instant) location[instant - 1] = here;
        now = since;
        if (hop != nullptr) here = static_cast<uint32_t>(hop->culprit);
    }
}

void summarise_critical_path(const Plan& plan, const CriticalPath& path, const States& states,
                             Report& report) {
    for (size_t location = 0; location < path.time.size(); ++location) {
        report.threads[location].critical = plan.definitions.seconds(path.time[location]);
        report.critical_length += report.threads[location].critical;
    }
    const auto outside = static_cast<size_t>(std::count(path.location.begin(), path.location.end(), none));
    for (uint32_t instant = 0; instant < path.location.size(); ++instant) {
        const uint32_t location = path.location[instant];
        if (location == none) continue;
        if (const uint32_t row = states.row(location, instant); row != none) {
            report.rows[row].critical +=
                report.critical_length / static_cast<double>(path.location.size() - outside);
        }
        if (plan.detail != Detail::timeline) continue;
        std::vector<Interval>& shown = report.timeline.critical_path;
        if (shown.empty() || shown.back().what != location)
            shown.push_back({plan.instants[instant], 0, location});
        shown.back().end = std::min(plan.instants[instant + 1], plan.span.end);
    }
}

}  // namespace rankscope::report
