#include "tools/report/analysis/steps.hpp"

#include <fmt/format.h>

#include "config/system/symbols/names.hpp"
#include "tools/report/analysis/samples.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

template <typename Key>
std::pair<Key, double> largest_entry(const std::map<Key, double>& times) {
    return *std::ranges::max_element(times, {}, &std::pair<const Key, double>::second);
}

class Summary {
public:
    Summary(const RowMaps& maps, Report& report) : maps_(maps), report_(report), sampling_(report.sampling) {}

    void add(const Tables& tables, uint32_t location) {
        const LocationSamples all(tables, report_, location);
        const uint64_t earlier = sampling_.count;
        const std::vector<double> lone_shares = find_lone_shares(all);
        std::map<std::pair<uint32_t, uint32_t>, Sampling::Time> by_row_and_function;
        for (const Sample& sample : all.samples) {
            count(sample, all.is_of_program(sample), location);
            if (!all.is_of_program(sample)) continue;
            const double in_focus = sample.seconds * all.share_in_focus(sample);
            if (all.divides_row(sample))
                report_.threads[location].cpu_parts[index_of(sample.state)] += in_focus;
            if (sample.other_thread != 0) other_threads_of(location).cpu += sample.seconds;
            if (sample.frame == none || sample.row == none || sample.state == CpuState::waiting_for_cpu)
                continue;

            const double time = in_focus * (sample.state == CpuState::blocked ? lone_shares[sample.row] : 1);
            const uint32_t row = maps_[location][sample.row];
            const uint32_t function = charge(sample, time);
            Sampling::Time& sum =
                by_row_and_function.try_emplace({row, function}, Sampling::Time{location, function})
                    .first->second;
            sum.time += time;
            sum.variance += time * time / sample.count;
            if (sample.state == CpuState::blocked && all.activities[sample.row] == Activity::computation)
                sum.blocked += time;
        }
        for (const auto& [key, sum] : by_row_and_function) sampling_.by_row[key.first].push_back(sum);

        const LocationTotals totals = tables.locations.only(location);
        sampling_.lost += totals.lost_samples;
        report_.threads[location].is_sampled =
            totals.sample_period_ns > 0 && totals.lost_samples * 10 <= sampling_.count - earlier;
        tables.other_threads_counts.for_each(location, [&](const OtherThreadsCount& count) {
            Counts& counts = other_threads_of(location).counts;
            counts.resize(report_.definitions.counter_columns, NAN);
            counts[count.column] = count.count;
        });
    }

    void finish_rank(uint32_t master) {
        for (size_t function = 0; function < times_of_rank_.size(); ++function)
            report_.functions[function].own.add(std::exchange(times_of_rank_[function], 0), master);
    }

    void finish() {
        for (const auto& [function, charges] : charges_) {
            if (charges.time <= 0) continue;
            const auto [site, time] = largest_entry(charges.lines);
            report_.functions[function].blamed_line = report_.definitions.sites[site].place;
            const auto [routine, in_routine] = largest_entry(charges.routines);
            if (2 * in_routine > charges.time) report_.functions[function].routine = routine;
        }
        if (sampling_.lost > 0) {
            report_.notes.push_back(
                fmt::format("{} of {} were lost, because the tracer got too little CPU time to take them.",
                            words::counted(sampling_.lost, ""),
                            words::counted(sampling_.count + sampling_.lost, "sample")));
        }
        if (unnamed_.empty()) return;
        if (const auto [module, samples] = largest_entry(unnamed_);
            10 * samples > static_cast<double>(sampling_.count)) {
            report_.notes.push_back(
                fmt::format("Functions of {} are named by their addresses, since it has no symbols for them. "
                            "If you have its debug file or an unstripped copy, give its directory to "
                            "--debug-dir.",
                            module));
        }
    }

private:
    // The time of a function and of the library routines that it calls.
    struct Charges {
        double time = 0;
        std::map<uint32_t, double> lines;     // by site
        std::map<uint32_t, double> routines;  // by function; none for its own code
    };

    OtherThreads& other_threads_of(uint32_t location) {
        return sampling_.other_threads[report_.definitions.locations[location].rank];
    }

    // By row: the share of a master's blocked time in which no thread without a location worked for it.
    static std::vector<double> find_lone_shares(const LocationSamples& all) {
        std::vector<double> blocked(all.rows.size());
        std::vector<double> shares(all.rows.size());
        for (const Sample& sample : all.samples) {
            if (sample.row == none || !all.is_of_program(sample)) continue;
            if (sample.other_thread != 0) shares[sample.row] += sample.seconds;
            if (sample.state == CpuState::blocked) blocked[sample.row] += sample.seconds;
        }
        // They may have had to wait for a CPU, which is not sampled.
        for (size_t row = 0; row < shares.size(); ++row) shares[row] = 4 * shares[row] > blocked[row] ? 0 : 1;
        return shares;
    }

    void count(const Sample& sample, bool is_of_program, uint32_t location) {
        if (!sample.is_on_cpu()) return;
        sampling_.count += sample.count;
        sampling_.cut += sample.is_cut ? sample.count : 0;
        if (!is_of_program) return void(sampling_.in_runtimes += sample.count);
        // File calls have rows of their own.
        if (sample.frame == none || sample.in_runtime) return;
        const StackFrame& frame = sampling_.frames[sample.frame];
        const Definitions& definitions = report_.definitions;
        HotFunction& function = report_.functions[frame.function];
        function.samples += sample.count;
        function.time += sample.seconds;
        times_of_rank_[frame.function] += sample.seconds;
        function.lines[definitions.sites[frame.site].place] += sample.seconds;
        if (sample.row != none) function.rows[maps_[location][sample.row]] += sample.seconds;
        if (const auto code = definitions.code_without_lines.find(frame.site);
            code != definitions.code_without_lines.end()) {
            const std::string module = symbols::file_name(code->second.module);
            if (!module.empty() && function.name.starts_with(module)) unnamed_[module] += sample.count;
        }
    }

    // Returns the user's function.
    uint32_t charge(const Sample& sample, double time) {
        const uint32_t own = user_frame(report_, sample.frame);
        uint32_t called = none;
        for (uint32_t frame = sample.frame; frame != own; frame = sampling_.frames[frame].caller)
            called = sampling_.frames[frame].function;
        Charges& charges = charges_[sampling_.frames[own].function];
        charges.time += time;
        charges.lines[sampling_.frames[own].site] += time;
        charges.routines[called] += time;
        return sampling_.frames[own].function;
    }

    const RowMaps& maps_;
    Report& report_;
    Sampling& sampling_;
    std::vector<double> times_of_rank_ = std::vector<double>(report_.functions.size());  // by function
    std::map<uint32_t, Charges> charges_;
    std::map<std::string, double> unnamed_;  // samples, by module
};

}  // namespace

void summarise_samples(const Tables& tables, const RowMaps& maps, Report& report) {
    collect_stacks(tables, report);
    Summary summary(maps, report);
    for_each_location_by_rank(
        report, [&](uint32_t location) { summary.add(tables, location); },
        [&](uint32_t master) { summary.finish_rank(master); });
    summary.finish();
}

}  // namespace rankscope::report
