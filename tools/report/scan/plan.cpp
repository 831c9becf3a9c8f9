#include "tools/report/scan/plan.hpp"

#include <fmt/format.h>

#include "tools/report/model/phases.hpp"

namespace rankscope::report {
namespace {

// These bound the memory of the analysis, whatever the number of locations.
constexpr size_t most_snapshot_states = 1 << 22;
constexpr size_t most_loaded_records = 1 << 19;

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
                    std::ranges::count(definitions.regions, Role::init, &Region::role) > 0) {}

void Plan::choose_phase(const std::string& name) {
    const uint32_t region = find_phase(definitions, name);
    for (uint32_t site = 0; site < definitions.sites.size(); ++site)
        chosen_phases.push_back(std::ranges::count(phases_at(definitions, site), region) != 0);
}

std::vector<bool> Plan::covered_rows(const Tables& tables, uint32_t location) const {
    std::vector<bool> covered;
    tables.rows.for_each(location, [&](const RowTotals& row) { covered.push_back(covers_phase(row.phase)); });
    return covered;
}

}  // namespace rankscope::report
