#include "tools/report/analysis/time_steps.hpp"

#include <numeric>

#include "tools/report/analysis/step_marks.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_spans_kept = 1024;

// Without the longest gap, as a site may be passed only before the loop and after it.
Ticks extent(const Marks& marks) {
    Ticks gap = 0;
    for (size_t index = 1; index < marks.times.size(); ++index)
        gap = std::max(gap, marks.times[index] - marks.times[index - 1]);
    return marks.times.back() - marks.times.front() - gap;
}

double passes_between(const Marks& marks, Ticks from, Ticks to) {
    const auto passes =
        std::ranges::lower_bound(marks.times, to) - std::ranges::lower_bound(marks.times, from);
    return static_cast<double>(passes) * static_cast<double>(marks.stride);
}

// A step may pass one site a few times in a row, as for each neighbour. Then one long gap and some short ones
// repeat, and only the long ones are kept.
void fold_repeats(Marks& marks) {
    constexpr size_t longest_period = 6;
    for (size_t period = 2; period <= longest_period && marks.stride == 1 && marks.times.size() > 8 * period;
         ++period) {
        std::vector<std::vector<Ticks>> gaps(period);
        for (size_t index = 1; index < marks.times.size(); ++index)
            gaps[index % period].push_back(marks.times[index] - marks.times[index - 1]);
        // Lower quartiles, as the long gap must come nearly every time.
        std::vector<Ticks> lengths;
        for (std::vector<Ticks>& some : gaps) {
            std::ranges::sort(some);
            lengths.push_back(some[some.size() / 4]);
        }
        const auto longest = std::ranges::max_element(lengths);
        if (std::accumulate(lengths.begin(), lengths.end(), Ticks{0}) - *longest >= *longest / 3) continue;
        size_t kept = 0;
        for (size_t index = longest - lengths.begin(); index < marks.times.size(); index += period)
            marks.times[kept++] = marks.times[index];
        marks.times.resize(kept);
        marks.count = kept;
        return;
    }
}

// As a solver's iterations do, when each step needs more of them.
bool multiplies_within(const Marks& inner, const Marks& outer) {
    const size_t last = outer.times.size() - 1;
    const size_t quarter = last / 4;
    return passes_between(inner, outer.times[last - quarter], outer.times[last]) >
           1.3 * passes_between(inner, outer.times[0], outer.times[quarter]) +
               static_cast<double>(2 * inner.stride);
}

// Of the sites that span the loop, the most frequent marks its steps: rarer ones are output or checkpoints.
// But a step's own loops are more frequent still. They are told by a collective that closes each step, or by
// growing from step to step.
const Marks* choose_marks(const Report& report, const std::vector<Marks>& all) {
    constexpr uint64_t most_passes_in_a_step = 16;
    Ticks widest = 0;
    for (const Marks& marks : all) widest = std::max(widest, extent(marks));
    if (all.empty() || report.definitions.seconds(widest) < report.efficiency.runtime() / 10) return nullptr;
    std::vector<const Marks*> wide;
    for (const Marks& marks : all) {
        if (extent(marks) >= widest / 4 * 3) wide.push_back(&marks);
    }
    const auto order = [&](const Marks* marks) {
        return std::pair(marks->count, report.rows[marks->row].awaits_all_ranks);
    };
    std::ranges::stable_sort(wide, std::greater(), order);
    const auto is_too_fast = [&](const Marks* marks) {
        return report.definitions.seconds(extent(*marks)) <
               shortest_time_step * static_cast<double>(marks->count);
    };
    if (!is_too_fast(wide.back())) std::erase_if(wide, is_too_fast);
    const auto outer = std::ranges::find_if(wide, [&](const Marks* marks) {
        return (report.rows[marks->row].awaits_all_ranks &&
                marks->count * most_passes_in_a_step >= wide[0]->count) ||
               multiplies_within(*wide[0], *marks);
    });
    return outer != wide.end() ? *outer : wide[0];
}

// Its steps are held up least by others.
uint32_t busiest_master(const Report& report) {
    uint32_t busiest = none;
    const auto work = [&](uint32_t location) {
        return report.threads[location].time_in(Activity::computation);
    };
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        if (report.definitions.locations[location].thread != 0 || !report.threads[location].in_model)
            continue;
        if (busiest == none || work(location) > work(busiest)) busiest = location;
    }
    return busiest;
}

std::vector<TimeSteps::Span> join_neighbours(const std::vector<TimeSteps::Span>& spans) {
    const size_t together = (spans.size() + most_spans_kept - 1) / most_spans_kept;
    std::vector<TimeSteps::Span> joined;
    for (size_t index = 0; index < spans.size(); ++index) {
        if (index % together == 0) joined.push_back({spans[index].from, 0, 0});
        joined.back().to = spans[index].to;
        joined.back().count += spans[index].count;
    }
    return joined;
}

}  // namespace

double typical_step(std::span<const TimeSteps::Span> spans) {
    std::vector<double> times(spans.size());
    std::ranges::transform(spans, times.begin(), time_per_step);
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    return *middle;
}

StepTimes find_time_steps(const Plan& plan, const Tables& tables, const RowMaps& maps, TimeSpan focus,
                          Report& report) {
    StepTimes times{busiest_master(report), {}};
    // A step across a pause would seem slow.
    if (times.location == none ||
        report.threads[times.location].unmeasured > report.efficiency.runtime() / 100)
        return {};
    std::vector<Marks> all = report.from_totals ? marks_in_totals(tables, maps, report, times.location)
                                                : marks_in_trace(tables, maps, report, focus, times.location);
    // Without call sites, one function's calls from all over a step cannot be told apart.
    std::erase_if(all, [&](const Marks& marks) {
        const Row& row = report.rows[marks.row];
        return row.activity == Activity::mpi && words::place(row.at.place).empty();
    });
    std::ranges::for_each(all, fold_repeats);
    const Marks* marks = choose_marks(report, all);
    if (marks == nullptr) return {};
    for (size_t index = 1; index < marks->times.size(); ++index) {
        const Instance step =
            instance_of(plan.definitions, times.location, {marks->times[index - 1], marks->times[index]});
        times.spans.push_back({step.from, step.to, marks->stride});
    }

    TimeSteps& steps = report.steps;
    const std::span spans(times.spans);
    const size_t few = std::max<size_t>(spans.size() / 20, marks->stride == 1 ? 3 : 1);
    steps.row = marks->row;
    steps.count = marks->count;
    steps.first = typical_step(spans.first(few));
    steps.last = typical_step(spans.last(few));
    steps.median = typical_step(spans);
    // Nothing marks the beginning of the first step, so it is taken to be like the next few.
    const double first_end = spans[0].from;
    const double begin = std::min(first_end, std::max(first_end - steps.first, report.efficiency.from));
    times.spans.insert(times.spans.begin(), {begin, first_end, 1});
    steps.set_up = std::max(0.0, begin - report.efficiency.from);
    steps.series = join_neighbours(times.spans);
    return times;
}

}  // namespace rankscope::report
