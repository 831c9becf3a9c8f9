// Time steps that grow longer, and steps that are much slower than their neighbours.

#include <fmt/format.h>

#include "tools/report/findings/findings.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

using Spans = std::vector<TimeSteps::Span>;
using words::duration;

constexpr double least_growth = 1.5;
constexpr double least_spike = 2;

// Many healthy codes spend up to a fifth of their time in periodic work, such as new lists of neighbours.
// So the less a slow step stands out, the more of the run such steps must cost.
double least_share_of_spikes(double times_as_long) {
    return times_as_long >= 10 ? 0.1 : times_as_long >= 4 ? 0.25 : 0.3;
}

double steps_in(const Spans& spans) {
    double count = 0;
    for (const TimeSteps::Span& span : spans) count += static_cast<double>(span.count);
    return count;
}

// The typical step around each span, which a few slow ones do not change.
std::vector<double> trend_of(std::span<const TimeSteps::Span> spans) {
    const size_t parts = std::clamp<size_t>(spans.size() / 5, 1, 20);
    std::vector<double> trend;
    for (size_t part = 0; part < parts; ++part) {
        const size_t end = spans.size() * (part + 1) / parts;
        trend.resize(end, typical_step(spans.subspan(trend.size(), end - trend.size())));
    }
    return trend;
}

// The thread and the code that held up the slow steps more than the usual ones.
void find_code(const Evidence& evidence, uint32_t observer, const Spans& slow, const Spans& usual,
               Finding& finding) {
    std::map<std::pair<uint32_t, uint32_t>, double> excess;  // by row and location
    const auto add = [&](const Spans& spans, double weight) {
        for (const TimeSteps::Span& span : spans) {
            const auto [first, last] = evidence.states.between(span.from, span.to);
            for (uint32_t snapshot = first; snapshot < last; ++snapshot) {
                const uint32_t location = evidence.states.root(observer, snapshot);
                excess[{evidence.states.row(location, snapshot), location}] += weight;
            }
        }
    };
    add(slow, 1);
    add(usual, -steps_in(slow) / steps_in(usual));
    std::erase_if(excess, [](const auto& entry) { return entry.first.first == none || entry.second <= 0; });
    if (excess.empty()) return;
    std::tie(finding.cause_row, finding.culprit) =
        std::ranges::max_element(excess, {}, [](const auto& entry) { return entry.second; })->first;
}

// Gives the end of the title.
std::string blame(const Evidence& evidence, const StepTimes& times, const Spans& slow, const Spans& usual,
                  Finding& finding) {
    const Report& report = evidence.report;
    const TimeSteps::Span worst = std::ranges::max(slow, {}, time_per_step);
    finding.kind = FindingKind::slowdown;
    finding.row = report.steps.row;
    finding.saves = finding.cost;
    if (!report.from_totals) find_code(evidence, times.location, slow, usual, finding);
    finding.worst = {finding.culprit != none ? finding.culprit : times.location, worst.from, worst.to};
    name_slower_functions(evidence, {slow, usual}, finding);
    if (!finding.functions.empty()) {
        finding.text += further_functions(report, finding);
        return ", because of " + words::blamed(report, finding.functions[0].who);
    }
    if (finding.cause_row != none)
        finding.text += fmt::format(" The extra time is in {}.", words::code(report.rows[finding.cause_row]));
    return "";
}

std::optional<Finding> find_growth(const Evidence& evidence, const StepTimes& times,
                                   const std::vector<double>& trend) {
    const TimeSteps& steps = evidence.report.steps;
    const auto third = std::ssize(times.spans) / 3;
    const Spans early(times.spans.begin(), times.spans.begin() + third);
    const Spans late(times.spans.end() - third, times.spans.end());
    if (steps.last < least_growth * steps.first || typical_step(late) < 1.25 * typical_step(early))
        return std::nullopt;
    // The first few steps have grown a little already, so one of the faster among them is the measure.
    Spans first(early.begin(), early.begin() + std::max<ptrdiff_t>(third / 7, 2));
    std::ranges::sort(first, {}, time_per_step);
    const double ungrown = time_per_step(first[first.size() / 4]);
    Finding finding;
    for (size_t index = 0; index < trend.size(); ++index)
        finding.cost += std::max(0.0, trend[index] - ungrown) * static_cast<double>(times.spans[index].count);
    finding.cost = std::min(finding.cost, times.spans.back().to - times.spans.front().from);
    if (finding.cost <= 2 * evidence.least) return std::nullopt;
    finding.symptom = Symptom::growing_steps;
    finding.text =
        fmt::format("The first of the {} take {} each, and the last {}.", words::counted(steps.count, "step"),
                    duration(steps.first), duration(steps.last));
    finding.title = fmt::format("Steps grow {:.1f}-fold{}", steps.last / steps.first,
                                blame(evidence, times, late, early, finding));
    finding.advice =
        "Look there for something that builds up, such as a list that is searched or never emptied, or for a "
        "solver that needs ever more iterations.";
    return finding;
}

// The number of steps from one slow step to the next, if that is nearly always the same. Else 0.
uint64_t period_of(const std::vector<uint64_t>& numbers) {
    std::map<uint64_t, size_t> distances;
    for (size_t index = 1; index < numbers.size(); ++index) ++distances[numbers[index] - numbers[index - 1]];
    for (const auto& [distance, count] : distances) {
        if (distance > 1 && count >= 2 && 3 * count >= 2 * (numbers.size() - 1)) return distance;
    }
    return 0;
}

std::optional<Finding> find_spikes(const Evidence& evidence, const StepTimes& times,
                                   const std::vector<double>& trend, bool grows) {
    const Report& report = evidence.report;
    Finding finding;
    Spans slow;
    Spans usual;
    std::vector<uint64_t> numbers;
    uint64_t number = 0;
    for (size_t index = 0; index < trend.size(); ++index) {
        const TimeSteps::Span& span = times.spans[index];
        const double expected = grows ? trend[index] : report.steps.median;
        number += span.count;
        if (time_per_step(span) < least_spike * expected) {
            usual.push_back(span);
        } else if (usual.size() > 1) {  // slow steps at the very start are still the set-up
            slow.push_back(span);
            numbers.push_back(number);
            finding.cost += span.to - span.from - expected * static_cast<double>(span.count);
        }
    }
    if (slow.empty() || report.steps.median < shortest_time_step) return std::nullopt;
    // So many are the ordinary pattern of the loop.
    if (steps_in(slow) > steps_in(usual) / 4) return std::nullopt;
    const double mean = report.steps.median + finding.cost / steps_in(slow);
    if (finding.cost < least_share_of_spikes(mean / report.steps.median) * report.efficiency.recorded)
        return std::nullopt;

    const bool is_exact = slow[0].count == 1;
    // The system's noise adds lower spikes at random.
    std::vector<uint64_t> tall;
    for (size_t index = 0; index < slow.size(); ++index) {
        if (2 * time_per_step(slow[index]) >= mean + report.steps.median) tall.push_back(numbers[index]);
    }
    const uint64_t period = is_exact ? period_of(tall) : 0;
    const std::string which = period != 0        ? fmt::format("One step in every {} takes", period)
                              : !is_exact        ? "Part of the steps take"
                              : slow.size() == 1 ? fmt::format("Step {} takes", numbers[0])
                                                 : words::counted(slow.size(), "step") + " take";
    finding.symptom = Symptom::slow_steps;
    finding.text = fmt::format("That is {} instead of {}. The slowest begins at {:.4g} s.", duration(mean),
                               duration(report.steps.median), std::ranges::max(slow, {}, time_per_step).from);
    finding.title = fmt::format("{} {:.1f} times as long{}", which, mean / report.steps.median,
                                blame(evidence, times, slow, usual, finding));
    finding.advice =
        period != 0 ? "Do that periodic work less often, or overlap it with the following steps."
                    : "Look at that time alone, with --from and --to. If the code is the same as in other "
                      "steps, suspect the system.";
    return finding;
}

}  // namespace

double SlowSteps::slow_for_usual() const {
    return steps_in(slow) / steps_in(usual);
}

double SlowSteps::excess() const {
    double seconds = 0;
    const double weight = slow_for_usual();
    for (const TimeSteps::Span& span : slow) seconds += span.to - span.from;
    for (const TimeSteps::Span& span : usual) seconds -= weight * (span.to - span.from);
    return seconds;
}

void explain_slow_steps(const Evidence& evidence, const StepTimes& times, std::vector<Explanations>& losses) {
    if (times.spans.empty() || !(evidence.report.steps.first > 0 && evidence.report.steps.median > 0)) return;
    const std::vector<double> trend = trend_of(times.spans);
    const std::optional<Finding> growth = find_growth(evidence, times, trend);
    for (const std::optional<Finding>& finding :
         {growth, find_spikes(evidence, times, trend, growth.has_value())}) {
        // The finding about I/O says more.
        const bool is_io = finding && finding->symptom == Symptom::slow_steps && finding->cause_row != none &&
                           evidence.report.rows[finding->cause_row].activity == Activity::io;
        if (finding && !is_io) losses.push_back({{*finding}});
    }
}

}  // namespace rankscope::report
