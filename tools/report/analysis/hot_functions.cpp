#include "tools/report/analysis/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/model/words.hpp"

namespace rankscope::report {

void summarise_samples(const Tables& tables, const RowMaps& maps, Report& report) {
    std::map<std::string, uint32_t> numbers;
    Sampling& sampling = report.sampling;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        const double period = static_cast<double>(totals.sample_period_ns) / 1e9;
        sampling.period = std::max(sampling.period, period);
        sampling.lost += totals.lost_samples;
        const uint64_t earlier = sampling.count;
        const std::vector<RowTotals> rows = tables.rows.all(location);
        std::map<std::pair<uint32_t, uint32_t>, double> by_row_and_function;
        tables.samples.for_each(location, [&](const SampleCount& samples) {
            sampling.count += samples.count;
            if (samples.site == none) return void(sampling.in_runtimes += samples.count);
            const Place& place = report.definitions.program_place(samples.site);
            const uint32_t number = numbers.try_emplace(place.function, numbers.size()).first->second;
            if (number == report.functions.size()) report.functions.push_back({place.function});
            HotFunction& function = report.functions[number];
            const double time = static_cast<double>(samples.count) * period;
            function.samples += samples.count;
            function.time += time;
            function.lines[place] += time;
            function.rows[maps[location][samples.row]] += time;
            const RowTotals& row = rows[samples.row];
            by_row_and_function[{maps[location][samples.row], number}] +=
                time * static_cast<double>(row.in_phase) /
                static_cast<double>(std::max<Ticks>(row.exclusive, 1));
        });
        report.threads[location].is_sampled =
            period > 0 && totals.lost_samples * 10 <= sampling.count - earlier;
        for (const auto& [key, time] : by_row_and_function)
            sampling.by_row[key.first].push_back({location, key.second, time});
    }
    if (sampling.lost > 0) {
        report.notes.push_back(fmt::format("{} of {} were lost, mostly in long stretches between two calls.",
                                           words::counted(sampling.lost, ""),
                                           words::counted(sampling.count + sampling.lost, "sample")));
    }
}

}  // namespace rankscope::report
