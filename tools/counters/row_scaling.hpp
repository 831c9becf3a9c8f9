#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

// Works out how one thread's count of an event divides among its rows: its calls, and its stretches of
// computation. A row was measured only while the event had a turn on the PMU and both of the row's boundaries
// were read. The rest of its time is filled in at the row's own rate, so that no count leaks between rows.
namespace rankscope::tools {

struct RowReadings {
    // Terms that take turns separately are separate parts of the event.
    struct Part {
        double count;  // negative if it is subtracted
        double ns;
    };

    bool is_computation;
    double visits;
    double cpu_ns;
    // What the running totals grew by at the row's ends. Where boundaries were skipped, some of that belongs
    // to the rows before.
    double count;
    double enabled_ns;
    double running_ns;
    std::vector<Part> measured;
};

namespace detail {

// Reading disturbs the rate of a row whose visits last no longer than about this.
inline constexpr double disturbed_ns = 1000;
// Of the time for which a row would have been measured, had every boundary been read.
inline constexpr double least_measured_share = 0.002;

inline double quotient(double dividend, double divisor) {
    return divisor > 0 ? dividend / divisor : 0;
}

inline RowReadings sum_of(const std::vector<RowReadings>& rows, auto belongs) {
    RowReadings sum{false, 0, 0, 0, 0, 0, std::vector<RowReadings::Part>(rows[0].measured.size())};
    for (const RowReadings& row : rows) {
        if (!belongs(row)) continue;
        sum.cpu_ns += row.cpu_ns;
        sum.count += row.count;
        sum.enabled_ns += row.enabled_ns;
        sum.running_ns += row.running_ns;
        for (size_t part = 0; part < sum.measured.size(); ++part) {
            sum.measured[part].count += row.measured[part].count;
            sum.measured[part].ns += row.measured[part].ns;
        }
    }
    return sum;
}

inline double measured_count(const RowReadings& row) {
    double count = 0;
    for (const RowReadings::Part& part : row.measured) count += part.count;
    return count;
}

// The count during the part of `row` that was not measured. `kin` are all rows of its kind.
inline double missed_count(const RowReadings& row, const RowReadings& kin, const RowReadings& all) {
    const double ns = row.cpu_ns * quotient(all.enabled_ns, all.cpu_ns);
    const auto is_known = [&](const RowReadings& model) {
        const double least = least_measured_share * model.cpu_ns * quotient(all.running_ns, all.enabled_ns);
        return std::ranges::all_of(model.measured, [&](const auto& part) { return part.ns > least; });
    };
    const auto at_rates_of = [&](const RowReadings& model) {
        double count = 0;
        auto own = row.measured.begin();
        for (const RowReadings::Part& part : model.measured)
            count += quotient(part.count, part.ns) * std::max(ns - (own++)->ns, 0.0);
        return std::max(count, 0.0);
    };
    const auto at_mixed_rate_of = [&](const RowReadings& model) {
        return quotient(model.count, model.enabled_ns) * std::max(ns - row.measured[0].ns, 0.0);
    };
    if (is_known(row)) return at_rates_of(row);
    // The readings at its end are the next best, if it took most of their time.
    if (row.running_ns > 0 && row.enabled_ns < 2 * ns) return at_mixed_rate_of(row);
    return is_known(kin) ? at_rates_of(kin) : at_mixed_rate_of(all);
}

// Makes `missed` add up to `known_sum`. Most of the correction goes to short rows, whose rates are least
// sure.
inline void correct(std::vector<double>& missed, const std::vector<RowReadings>& rows, double known_sum) {
    const auto doubt = [&](size_t row) {
        return disturbed_ns / (disturbed_ns + quotient(rows[row].cpu_ns, std::max(rows[row].visits, 1.0)));
    };
    double sum = 0;
    double doubtful = 0;
    for (size_t row = 0; row < rows.size(); ++row) sum += missed[row], doubtful += missed[row] * doubt(row);
    const double step = quotient(known_sum - sum, doubtful);
    sum = 0;
    for (size_t row = 0; row < rows.size(); ++row)
        sum += missed[row] *= std::clamp(1 + step * doubt(row), 0.25, 4.0);
    for (double& count : missed) count *= quotient(known_sum, sum);
}

}  // namespace detail

inline std::vector<double> scale_rows(const std::vector<RowReadings>& rows) {
    using namespace detail;
    if (rows.empty()) return {};
    const RowReadings all = sum_of(rows, [](const RowReadings&) { return true; });
    const std::array kinds{sum_of(rows, [](const RowReadings& row) { return !row.is_computation; }),
                           sum_of(rows, [](const RowReadings& row) { return row.is_computation; })};
    std::vector<double> counts;
    counts.reserve(rows.size());
    for (const RowReadings& row : rows) counts.push_back(missed_count(row, kinds[row.is_computation], all));

    // If the event never left the PMU, its total is exact.
    if (all.running_ns >= all.enabled_ns) {
        const double missed = std::max(all.count - measured_count(all), 0.0);
        if (missed > 0 && std::ranges::count(counts, 0.0) == std::ssize(counts)) {
            // It happened only where nothing was measured, so no rate tells where.
            for (size_t row = 0; row < rows.size(); ++row)
                counts[row] = rows[row].count - measured_count(rows[row]);
        } else {
            correct(counts, rows, missed);
        }
    }
    for (size_t row = 0; row < rows.size(); ++row)
        counts[row] = std::max(std::round(counts[row] + measured_count(rows[row])), 0.0);
    return counts;
}

}  // namespace rankscope::tools
