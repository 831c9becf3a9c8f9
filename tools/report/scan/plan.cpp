#include "tools/report/scan/plan.hpp"

#include <fmt/format.h>

namespace rankscope::report {
namespace {

// These bound the memory of the analysis and the size of the page, whatever the number of locations.
constexpr size_t most_snapshot_states = 1 << 22;
constexpr size_t most_loaded_records = 1 << 19;
constexpr size_t most_lanes = 256;
constexpr size_t most_intervals = 220'000;
constexpr size_t most_readings = 50'000;
constexpr size_t most_messages = 30'000;

TimeSpan choose(const Definitions& definitions, std::optional<double> from, std::optional<double> to) {
    const double length = definitions.seconds(definitions.end - definitions.begin);
    if ((from || to) && definitions.mode == Definitions::Mode::profile) {
        throw std::runtime_error("--from and --to need a trace, and this run has only a profile");
    }
    if (from && to && *from >= *to) throw std::runtime_error("--from must be before --to");
    if (from && *from >= length) {
        throw std::runtime_error(
            fmt::format("--from {} is past the end of the trace, at {:.6g} s", *from, length));
    }
    const auto ticks = [&](double seconds) {
        return definitions.begin + static_cast<Ticks>(seconds * definitions.ticks_per_second);
    };
    return {from ? ticks(*from) : 0, to && *to < length ? ticks(*to) : UINT64_MAX};
}

// Whole ranks, evenly spread.
std::vector<bool> choose_lanes(const Definitions& definitions) {
    const size_t stride = (definitions.locations.size() + most_lanes - 1) / most_lanes;
    std::vector<bool> chosen;
    size_t lanes = 0;
    for (const Location& location : definitions.locations) {
        chosen.push_back(location.rank % stride == 0 && lanes < most_lanes);
        lanes += chosen.back() ? 1 : 0;
    }
    return chosen;
}

}  // namespace

Plan::Plan(const Definitions& definitions, std::optional<double> from, std::optional<double> to,
           Detail detail)
    : definitions(definitions),
      detail(detail),
      covers_all(!from && !to),
      chosen(choose(definitions, from, to)),
      span{chosen.clamp(definitions.begin), chosen.clamp(definitions.end)},
      snapshots(span, std::clamp<size_t>(most_snapshot_states / definitions.locations.size(), 256, 65536)),
      chunk_records(std::clamp<size_t>(most_loaded_records / definitions.locations.size(), 128, 1024)),
      masters_first(definitions.locations.size() > definitions.ranks &&
                    std::ranges::count(definitions.regions, Role::init, &Region::role) > 0),
      in_timeline(definitions.locations.size(), detail == Detail::all_messages) {
    if (detail == Detail::all_messages) messages_per_rank = SIZE_MAX;
    if (detail != Detail::timeline) return;
    in_timeline = choose_lanes(definitions);
    const auto lanes = static_cast<size_t>(std::count(in_timeline.begin(), in_timeline.end(), true));
    intervals_per_lane = most_intervals / lanes;
    readings_per_lane =
        std::min<size_t>(most_readings / lanes / std::max(definitions.counter_columns, 1U), 2000);
    messages_per_rank = most_messages / std::min<size_t>(lanes, definitions.ranks);
}

}  // namespace rankscope::report
