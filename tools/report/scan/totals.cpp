// The part of Profiler that takes in a location's entry from the file beside the archive.

#include <cmath>

#include "tools/report/scan/profiler.hpp"

namespace rankscope::report {

uint32_t Profiler::phase_of(const totals::Location& stored, const totals::SegmentKey& key) const {
    return key.phase == none ? none : plan_.definitions.context_ids.find(stored.calls[key.phase].context);
}

uint32_t Profiler::row_of(const totals::Location& stored, uint32_t call, bool in_team, uint32_t phase) {
    const Definitions& definitions = plan_.definitions;
    const uint32_t region = definitions.region_ids.at(stored.calls[call].region);
    RowTotals row{region, definitions.context_ids.find(stored.calls[call].context), none, in_team};
    row.phase = definitions.regions[region].role == Role::phase ? row.site : phase;
    return intern(row, definitions.regions[region].activity);
}

uint32_t Profiler::row_of(const totals::Location& stored, const totals::SegmentKey& key) {
    const uint32_t phase = phase_of(stored, key);
    if (key.kind == totals::SegmentKey::idle) return idle_row_;
    if (key.kind == totals::SegmentKey::forking) return like_in_phase(fork_join_row_, phase);
    if (key.kind == totals::SegmentKey::tracer) return like_in_phase(flush_row_, phase);
    if (key.kind == totals::SegmentKey::unmeasured) {
        return intern({.region = plan_.definitions.unmeasured_region, .phase = phase}, Activity::tracer);
    }
    const bool in_team = key.kind == totals::SegmentKey::in_team;
    const uint32_t inside = key.inside == none ? none : row_of(stored, key.inside, in_team, phase);
    if (inside != none && activities_[inside] != Activity::computation) return inside;
    const auto point = [&](Point own, Point otherwise) {
        if (own == none) return otherwise;
        // The trace enters and leaves a parallel region within its team, and samples must find the same rows.
        const Definitions& definitions = plan_.definitions;
        const Region& region =
            definitions.regions[definitions.region_ids.at(stored.calls[call_at(own)].region)];
        const uint32_t row =
            row_of(stored, call_at(own), in_team || region.name.starts_with("!$omp parallel"), phase);
        return is_leave(own) ? leave_point(row) : enter_point(row);
    };
    return intern({.inside = inside,
                   .in_team = in_team,
                   .from = point(key.from, leave_point(idle_row_)),
                   .to = point(key.to, enter_point(idle_row_)),
                   .phase = phase},
                  Activity::computation);
}

// The rows keep their numbers, which the waits and the timeline of the traced part refer to.
void Profiler::replace_by_totals(const totals::Location& stored) {
    for (RowTotals& row : rows_) row.calls = row.inclusive = row.exclusive = row.bytes = 0;
    std::fill(counts_.begin(), counts_.end(), 0);
    totals_ = {.events = totals_.events,
               .first = stored.first,
               .last = stored.last,
               .init_end = stored.init_end,
               .finalize_begin = stored.finalize_begin,
               .from_totals = 1,
               .boundaries = totals_.boundaries,
               .shortest_interval = totals_.shortest_interval};

    std::vector<uint32_t> columns;
    for (const std::string& name : stored.counters) {
        columns.push_back(column_of(plan_.definitions, name));
        if (columns.back() != none) columns_[columns.back()].read = true;
    }

    uint64_t boundaries = 0;
    for (const totals::Segment& segment : stored.segments) {
        const uint32_t row = row_of(stored, segment.key);
        rows_[row].exclusive += segment.ticks;
        if (rows_[row].region == none) rows_[row].calls += segment.count;
        boundaries += segment.count;
        if (segment.count > 0 && segment.ticks / segment.count >= least_interval_)
            totals_.shortest_interval = std::min(totals_.shortest_interval, segment.ticks / segment.count);
        for (size_t index = 0; index < columns.size(); ++index) {
            if (columns[index] != none)
                counts_[row * columns_.size() + columns[index]] += segment.counters[index];
        }
        if (segment.key.kind == totals::SegmentKey::idle) totals_.is_worker = 1;
    }
    totals_.boundaries = boundaries;

    for (uint32_t call = 0; call < stored.calls.size(); ++call) {
        const totals::CallSums& sums = stored.calls[call].sums;
        const uint32_t index = row_of(stored, call, false);
        rows_[index].calls += sums.calls;
        rows_[index].inclusive += sums.ticks;
        rows_[index].bytes += sums.messages.bytes + sums.moved.bytes;
        totals_.volume.at(index_of(sums.volume)) += sums.moved;
    }
    std::copy_n(stored.sizes.begin(), std::min(stored.sizes.size(), size_classes), totals_.sizes.begin());
}

}  // namespace rankscope::report
