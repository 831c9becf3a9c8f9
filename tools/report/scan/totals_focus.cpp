// The part of Profiler that finds how much of a location's totals lies from MPI_Init to MPI_Finalize.

#include <cmath>

#include "tools/report/scan/profiler.hpp"

namespace rankscope::report {
namespace {

// Only a master's totals tell what lay outside the rank's focus. Another thread's time in a construct is cut
// in the same proportion as the master's, which is exact unless the construct runs both inside and outside.
class FocusShares {
public:
    FocusShares(const totals::Location& own, const std::optional<totals::Location>& master, TimeSpan focus)
        : own_(own) {
        if (!master) return;
        for (const totals::Segment& segment : master->segments) {
            if (segment.key.inside == none) continue;
            auto& [in_focus, all] = by_region_[master->calls[segment.key.inside].region];
            in_focus += segment.key.outside_focus ? 0 : segment.ticks;
            all += segment.ticks;
        }
        Ticks in_teams = 0;
        bool is_worker = false;
        for (const totals::Segment& segment : own.segments) {
            if (segment.key.kind == totals::SegmentKey::in_team) in_teams += segment.ticks;
            is_worker = is_worker || segment.key.kind == totals::SegmentKey::idle;
        }
        const Ticks last = is_worker ? own.first + in_teams : own.last;
        otherwise_ = ratio(focus.overlap(own.first, last), last - own.first);
    }

    double of(const totals::SegmentKey& key) const {
        if (key.outside_focus) return 0;
        const auto found = by_region_.find(key.inside == none ? none : own_.calls[key.inside].region);
        return found == by_region_.end() ? otherwise_ : ratio(found->second.first, found->second.second);
    }

private:
    const totals::Location& own_;
    std::map<uint32_t, std::pair<Ticks, Ticks>> by_region_;
    double otherwise_ = 1;  // for what the master never ran: as if the thread had worked without a break
};

}  // namespace

void Profiler::cut_totals_to_focus(const totals::Location& stored) {
    const Definitions& definitions = plan_.definitions;
    const Location& master = definitions.locations[location_ - definitions.locations[location_].thread];
    const FocusShares shares(
        stored, plan_.masters_first && !is_master_ ? definitions.totals->read(master.id) : std::nullopt,
        focus_);
    for (RowTotals& row : rows_) row.calls_in_focus = row.calls, row.in_focus = 0;
    for (const totals::Segment& segment : stored.segments) {
        const totals::SegmentKey& key = segment.key;
        const double share = shares.of(key);
        rows_[row_of(stored, key)].in_focus += std::llround(share * static_cast<double>(segment.ticks));
        if (key.kind == totals::SegmentKey::in_team && share > 0) totals_.works_in_focus = totals_.is_worker;
        if (key.to == none || is_leave(key.to)) continue;
        uint64_t& calls = rows_[row_of(stored, call_at(key.to), false, phase_of(stored, key))].calls_in_focus;
        calls -= std::min<uint64_t>(calls, std::llround((1 - share) * static_cast<double>(segment.count)));
    }
}

}  // namespace rankscope::report
