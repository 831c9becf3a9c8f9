#include "tools/report/analysis/steps.hpp"

namespace rankscope::report {
namespace {

// The ends of one location's waits, from the last to the first.
class WaitEnds {
public:
    WaitEnds(const Table<WaitEnd>& table, uint32_t location)
        : table_(&table), chunks_(table.chunks(location)) {}

    // Each is given once at most, so the path ends even if the clocks contradict each other.
    const WaitEnd* take_latest(Ticks not_after) {
        for (;;) {
            while (left_ > 0) {
                if (wait_ends_[--left_].time <= not_after) return &wait_ends_[left_];
            }
            if (chunks_.empty()) return nullptr;
            table_->load(chunks_.back(), wait_ends_);
            chunks_ = chunks_.first(chunks_.size() - 1);
            left_ = wait_ends_.size();
        }
    }

private:
    const Table<WaitEnd>* table_;
    std::span<const Chunk> chunks_;
    std::vector<WaitEnd> wait_ends_;
    size_t left_ = 0;
};

// The path runs backwards from the rank that ends last, and at the end of each wait crosses to the location
// that was awaited. So it holds no waiting, and only what lies on it can shorten the run.
struct CriticalPath {
    CriticalPath(const Plan& plan, const Tables& tables, TimeSpan focus);
    void cut_to_named_phase(const States& states);

    std::vector<Ticks> time;         // by location
    std::vector<uint32_t> location;  // by snapshot; none outside the focus
};

CriticalPath::CriticalPath(const Plan& plan, const Tables& tables, TimeSpan focus)
    : time(plan.definitions.locations.size(), 0), location(plan.snapshots.size(), none) {
    std::vector<WaitEnds> wait_ends;
    uint32_t here = 0;
    Ticks latest = 0;
    tables.locations.for_each([&](const LocationTotals& totals) {
        const auto index = static_cast<uint32_t>(wait_ends.size());
        wait_ends.emplace_back(tables.wait_ends, index);
        const Ticks end = totals.end_of_work();
        if (plan.definitions.locations[index].thread == 0 && end > latest) {
            latest = end;
            here = index;
        }
    });
    if (focus.end == plan.focus_limit) here = plan.first_death->location;
    uint32_t snapshot = plan.snapshots.before(focus.end);
    for (Ticks now = focus.end; now > focus.begin;) {
        const WaitEnd* wait_end = wait_ends[here].take_latest(now);
        const Ticks since = wait_end != nullptr ? wait_end->time : focus.begin;
        time[here] += now - since;
        for (; snapshot > 0 && plan.snapshots[snapshot - 1] >= since; --snapshot)
            location[snapshot - 1] = here;
        now = since;
        if (wait_end != nullptr) here = static_cast<uint32_t>(wait_end->culprit);
    }
}

void CriticalPath::cut_to_named_phase(const States& states) {
    std::vector<uint64_t> all(time.size());
    std::vector<uint64_t> covered(time.size());
    for (uint32_t snapshot = 0; snapshot < location.size(); ++snapshot) {
        uint32_t& here = location[snapshot];
        if (here == none) continue;
        ++all[here];
        states.is_covered(here, snapshot) ? void(++covered[here]) : void(here = none);
    }
    for (size_t index = 0; index < time.size(); ++index)
        time[index] =
            static_cast<Ticks>(static_cast<double>(time[index]) * ratio(covered[index], all[index]));
}

}  // namespace

void summarise_critical_path(const Plan& plan, const Tables& tables, TimeSpan focus, const States& states,
                             Report& report) {
    CriticalPath path(plan, tables, focus);
    if (!plan.chosen_phases.empty()) path.cut_to_named_phase(states);
    for (size_t location = 0; location < path.time.size(); ++location) {
        report.threads[location].critical = plan.definitions.seconds(path.time[location]);
        report.critical_length += report.threads[location].critical;
    }
    const auto outside = static_cast<size_t>(std::count(path.location.begin(), path.location.end(), none));
    for (uint32_t snapshot = 0; snapshot < path.location.size(); ++snapshot) {
        const uint32_t location = path.location[snapshot];
        if (location == none) continue;
        if (const uint32_t row = states.row(location, snapshot); row != none) {
            report.rows[row].critical +=
                report.critical_length / static_cast<double>(path.location.size() - outside);
        }
        if (plan.detail != Detail::timeline) continue;
        std::vector<Interval>& shown = report.timeline.critical_path;
        if (shown.empty() || shown.back().what != location)
            shown.push_back({plan.snapshots[snapshot], 0, location});
        shown.back().end = std::min(plan.snapshots[snapshot + 1], plan.span.end);
    }
}

}  // namespace rankscope::report
