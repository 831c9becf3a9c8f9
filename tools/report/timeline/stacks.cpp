#include "tools/report/timeline/stacks.hpp"

#include <numeric>

#include "tools/report/analysis/samples.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/storage/key_map.hpp"
#include "tools/report/timeline/packed_numbers.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_depth = 64;

// The samples of a location's own thread, in the program's code, that have a time and a stack.
class TimedSamples {
public:
    TimedSamples(const Analysis& analysis, uint32_t location) {
        const Report& report = analysis.report;
        for_each_sample(analysis.tables, analysis.maps, report, location, [&](const Sample& sample) {
            if (!sample.is_summed && sample.other_thread == 0 && !sample.in_runtime && sample.frame != none)
                samples_.push_back(sample);
        });
    }

    // The one within `allowed` that is nearest to `time`, and the moment from which the next is nearer.
    std::pair<const Sample*, Ticks> nearest(Ticks time, TimeSpan allowed) const {
        const auto first = std::ranges::lower_bound(samples_, allowed.begin, {}, &Sample::time);
        const auto end = std::ranges::upper_bound(samples_, allowed.end, {}, &Sample::time);
        if (first == end) return {nullptr, UINT64_MAX};
        auto found = std::ranges::lower_bound(first, end, time, {}, &Sample::time);
        if (found == end || (found != first && time < std::midpoint(found[-1].time, found->time))) --found;
        return {&*found, found + 1 != end ? std::midpoint(found->time, found[1].time) : UINT64_MAX};
    }

private:
    std::vector<Sample> samples_;
};

}  // namespace

uint32_t StackDrawer::add_frame(DrawnFrame frame) {
    const auto [entry, added] = numbers_.try_emplace({frame.parent, frame.name}, frames_.size());
    if (added) frames_.push_back(std::move(frame));
    return entry->second;
}

uint32_t StackDrawer::add_path(uint32_t parent, std::span<const uint32_t> sites) {
    for (const uint32_t site : sites) {
        const Place& place = definitions_.sites[site].place;
        parent = add_frame(
            {parent, words::without_parameters(place.function), place, Activity::computation, false});
    }
    return parent;
}

std::vector<uint32_t> StackDrawer::sampled_path(const Sample& sample) const {
    const std::vector<StackFrame>& frames = analysis_.report.sampling.frames;
    std::vector<uint32_t> path;
    for (uint32_t frame = sample.frame; frame != none && path.size() < most_depth;
         frame = frames[frame].caller)
        path.push_back(frames[frame].site);
    std::ranges::reverse(path);
    return path;
}

std::vector<uint32_t> StackDrawer::shared_path(const RowTotals& stretch) const {
    // A phase's site holds the phases around it, and no functions.
    const auto site_at = [&](Point point) {
        const RowTotals& call = rows_[call_at(point)];
        return definitions_.regions[call.region].role == Role::phase ? none : call.site;
    };
    return definitions_.path_between(site_at(stretch.from), site_at(stretch.to));
}

// Phases come first. A call path begins at the thread's start, so it replaces the other calls around it.
uint32_t StackDrawer::frame_of(uint32_t state, const Sample* sample) {
    std::vector<uint32_t> path = sample != nullptr ? sampled_path(*sample) : std::vector<uint32_t>();
    std::vector<const Region*> phases;
    std::vector<const Region*> calls;
    const RowTotals& innermost = rows_[states_[state].row];
    for (size_t depth = 0; state != none && depth < most_depth; state = states_[state].parent, ++depth) {
        const RowTotals& row = rows_[states_[state].row];
        if (row.region == none) continue;
        const Region& region = definitions_.regions[row.region];
        if (region.role == Role::phase) {
            phases.insert(phases.begin(), &region);
        } else if (path.empty()) {
            calls.insert(calls.begin(), &region);
            path = definitions_.path_to(row.site);
        }
    }
    if (path.empty() && calls.empty() && innermost.region == none) path = shared_path(innermost);
    uint32_t frame = none;
    for (const Region* phase : phases)
        frame = add_frame({frame, phase->name, phase->place, phase->activity, true});
    frame = add_path(frame, path);
    for (const Region* call : calls)
        frame = add_frame({frame, words::without_parameters(call->name), call->place, call->activity, false});
    if (sample == nullptr || sample->state == CpuState::user) return frame;
    return add_frame({frame, cpu_state_names[index_of(sample->state)].node, {}, Activity::tracer, false});
}

std::string StackDrawer::draw(uint32_t location, TimeSpan time_range, Ticks resolution) {
    rows_ = analysis_.tables.rows.all(location);
    states_ = analysis_.tables.lane_states.all(location);
    SeriesCursor<LaneInterval> intervals(analysis_.tables.intervals);
    intervals.open(location);
    const LaneInterval* interval = intervals.after(time_range.begin);
    if (interval == nullptr) return "";
    const TimedSamples samples(analysis_, location);
    KeyMap<uint32_t, std::array<uint32_t, 3>> known;
    PackedNumbers out;
    Ticks time = std::max(interval->begin, time_range.begin);
    Ticks since = time;
    uint32_t current = none;
    const auto end_piece = [&] {
        if (time == since) return;
        out.add(time - std::exchange(since, time));
        out.add(current + 1);
    };
    out.add(time - definitions_.begin);
    while (time < time_range.end && (interval = intervals.after(time + resolution / 2)) != nullptr) {
        const auto state = static_cast<uint32_t>(interval->state);
        const RowTotals& row = rows_[states_[state].row];
        const TimeSpan allowed{std::min(interval->begin, time), std::max(interval->end, time + resolution)};
        const auto [sample, until] =
            samples.nearest(time + resolution / 2, row.region == none ? allowed : TimeSpan{0, 0});
        // The tracer's own work interrupts a stack, and does not end it.
        if (row.region != definitions_.flush_region) {
            const auto [entry, added] =
                known.try_emplace({state, sample != nullptr ? sample->frame : none,
                                   sample != nullptr ? static_cast<uint32_t>(sample->state) : 0});
            if (added) entry.value() = frame_of(state, sample);
            if (entry->second != current) end_piece();
            current = entry->second;
        }
        time = std::max(std::min(interval->end, until), time + resolution);
    }
    end_piece();
    return out.take();
}

}  // namespace rankscope::report
