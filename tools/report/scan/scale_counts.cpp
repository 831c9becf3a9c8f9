#include "tools/report/scan/scale_counts.hpp"

#include "tools/counters/row_scaling.hpp"

namespace rankscope::report {

void scale_counts(const Definitions& definitions, std::span<const RowTotals> rows, std::span<double> counts) {
    const auto cell = [&](size_t row, uint32_t column) -> double& {
        return counts[row * definitions.counter_columns + column];
    };
    const auto was_read = [&](uint32_t column) { return column != none && !std::isnan(cell(0, column)); };
    const auto wall_ns = [&](size_t row) { return 1e9 * definitions.seconds(rows[row].exclusive); };
    const HiddenCounters& hidden = definitions.hidden_counters;

    std::vector<tools::RowReadings> readings;
    for (const HiddenCounters::Scaled& event : hidden.scaled) {
        const auto has_part = [&](const auto& part) { return was_read(part.count) && was_read(part.time); };
        if (!was_read(event.count) || !was_read(event.time_enabled) || !was_read(event.time_running) ||
            !std::ranges::all_of(event.parts, has_part))
            continue;
        readings.resize(rows.size());
        for (size_t row = 0; row < rows.size(); ++row) {
            readings[row] = {rows[row].region == none,
                             static_cast<double>(rows[row].calls),
                             was_read(hidden.cpu_time) ? cell(row, hidden.cpu_time) : wall_ns(row),
                             cell(row, event.count),
                             cell(row, event.time_enabled),
                             cell(row, event.time_running),
                             {}};
            for (const HiddenCounters::Part& part : event.parts)
                readings[row].measured.push_back({part.sign * cell(row, part.count), cell(row, part.time)});
        }
        const std::vector<double> scaled = tools::scale_rows(readings);
        for (size_t row = 0; row < rows.size(); ++row) cell(row, event.count) = scaled[row];
    }
    if (hidden.thread_time == none) return;
    for (size_t row = 0; row < rows.size(); ++row) cell(row, hidden.thread_time) = wall_ns(row);
}

}  // namespace rankscope::report
