#include "tools/report/analysis/steps.hpp"

#include <fmt/format.h>

#include "config/system/symbols/names.hpp"
#include "tools/report/analysis/callers.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/storage/key_map.hpp"

namespace rankscope::report {
namespace {

// Beyond this, the table of regions for each thread would outweigh all the rest of a report.
constexpr size_t most_region_shares = 100'000;

// One location's figures for a row.
struct RowSums {
    uint64_t calls = 0;
    uint64_t bytes = 0;
    Ticks time = 0;
    Ticks exclusive = 0;
    Counts counts;
};

// A list of rows in which each name comes once.
class DistinctRows {
public:
    explicit DistinctRows(std::vector<Row>& rows) : rows_(rows) {}

    uint32_t add(const Row& row) {
        const auto [entry, added] = index_.try_emplace(
            {reinterpret_cast<uintptr_t>(&row.at), reinterpret_cast<uintptr_t>(row.to)}, rows_.size());
        if (added) rows_.push_back(row);
        return entry->second;
    }

private:
    std::vector<Row>& rows_;
    KeyMap<uint32_t, std::array<uint64_t, 2>> index_;
};

// Marks the sites of MPI calls beyond the `most` that have most time, in the call or next to it. Empty if
// there are no more than that.
std::vector<bool> find_minor_sites(const Tables& tables, size_t most, Report& report) {
    const Definitions& definitions = report.definitions;
    if (definitions.sites.size() <= most) return {};
    std::vector<double> times(definitions.sites.size(), 0);
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const std::vector<RowTotals> rows = tables.rows.all(location);
        const auto add = [&](const RowTotals& call, Ticks time) {
            if (call.site != none && definitions.regions[call.region].activity == Activity::mpi)
                times[call.site] += static_cast<double>(time + 1);
        };
        for (const RowTotals& row : rows) {
            add(row.region != none ? row : rows[call_at(row.from)], row.exclusive);
            if (row.region == none) add(rows[call_at(row.to)], row.exclusive);
        }
    }
    const std::vector<uint32_t> sites = largest(times, std::identity());
    if (sites.size() <= most) return {};
    std::vector<bool> is_minor(times.size(), false);
    for (const uint32_t site : std::span(sites).subspan(most)) is_minor[site] = true;
    report.definitions.notes.push_back(
        fmt::format("To keep to --memory, the {} with least time are added up without their places.",
                    words::counted(sites.size() - most, "call site")));
    return is_minor;
}

class RowMerger {
public:
    RowMerger(const Tables& tables, size_t most_sites, Report& report)
        : definitions_(report.definitions),
          tables_(tables),
          report_(report),
          is_minor_(find_minor_sites(tables, most_sites, report)),
          callers_(distinguishing_callers(definitions_, tables)),
          team_sizes_(definitions_.ranks, 0) {
        for (uint32_t location = 0; location < definitions_.locations.size(); ++location) {
            team_sizes_[definitions_.locations[location].rank] +=
                tables.locations.only(location).works_in_focus;
        }
    }

    std::vector<uint32_t> merge(uint32_t location, const LocationTotals& totals) {
        rows_ = tables_.rows.all(location);
        for (RowTotals& row : rows_) {
            if (row.site < is_minor_.size() && is_minor_[row.site]) row.site = none;
        }
        const std::vector<double> values = tables_.counters.all(location);
        const size_t columns = definitions_.counter_columns;
        const Location& where = definitions_.locations[location];
        Thread& thread = report_.threads[location];
        std::vector<uint32_t> map;
        std::map<uint32_t, RowSums> by_row;
        std::map<uint32_t, RowSums> by_region;
        for (const RowTotals& row : rows_) {
            const auto first_count = values.begin() + static_cast<ptrdiff_t>(map.size() * columns);
            const Counts counts(first_count, first_count + static_cast<ptrdiff_t>(columns));
            map.push_back(number(row));
            if (row.region == none) connect(report_.rows[map.back()], row, map);
            add_counts(thread.counts, counts);
            if (row.calls == 0 && row.exclusive == 0 && row.inclusive == 0) continue;

            const RowSums sums{row.calls, row.bytes,
                               totals.from_totals != 0 && row.region != none &&
                                       definitions_.regions[row.region].role != Role::synthetic
                                   ? row.inclusive
                                   : std::max(row.inclusive, row.exclusive),
                               row.exclusive, counts};
            add(by_row[map.back()], sums);
            report_.rows[map.back()].calls_in_focus += row.calls_in_focus;
            report_.rows[map.back()].in_focus += definitions_.seconds(row.in_focus);
            if (row.region == none) {
                add_counts(thread.computation_counts, counts);
                if (row.inside != none) {
                    const RowSums within{0, 0, 0, row.exclusive, counts};
                    add(by_row[map[row.inside]], within);
                    add(by_region[region_number(rows_[row.inside].region)], within);
                }
                if (row.in_team == 0 && where.thread == 0) {
                    report_.rows[map.back()].idling +=
                        definitions_.seconds(row.in_focus) * team_sizes_[where.rank];
                }
            } else if (definitions_.regions[row.region].role != Role::synthetic) {
                add(by_region[region_number(row.region)], sums);
                thread.calls += row.calls;
            }
        }
        std::map<uint32_t, RowSums> by_call_site;
        for (const auto& [row, sums] : by_row) {
            add(report_.rows[row], sums, location);
            if (!report_.rows[row].to) add(by_call_site[report_.rows[row].call_site], sums);
        }
        for (const auto& [site, sums] : by_call_site) add(report_.call_sites[site], sums, location);
        for (const auto& [region, sums] : by_region) {
            add(report_.regions[region], sums, location);
            if (++region_shares_ > most_region_shares) continue;
            thread.regions.push_back({region, sums.calls, definitions_.seconds(sums.time), sums.counts});
        }
        add_counts(report_.counts, thread.counts);
        add_counts(report_.computation_counts, thread.computation_counts);
        return map;
    }

    void finish() {
        if (region_shares_ <= most_region_shares) return;
        for (Thread& thread : report_.threads) thread.regions = {};
    }

private:
    static void add(RowSums& sum, const RowSums& sums) {
        sum.calls += sums.calls;
        sum.bytes += sums.bytes;
        sum.time += sums.time;
        sum.exclusive += sums.exclusive;
        add_counts(sum.counts, sums.counts);
    }

    void add(Row& row, const RowSums& sums, uint32_t location) const {
        row.calls += sums.calls;
        row.bytes += sums.bytes;
        row.time.add(definitions_.seconds(sums.time), location);
        row.exclusive += definitions_.seconds(sums.exclusive);
        add_counts(row.counts, sums.counts);
    }

    // A call's row comes before those of the stretches that it bounds.
    static void connect(Row& row, const RowTotals& stretch, const std::vector<uint32_t>& map) {
        row.from_row = map[call_at(stretch.from)];
        row.to_row = map[call_at(stretch.to)];
        row.in_team = row.in_team || stretch.in_team != 0;
    }

    NamedPlace name_call(const RowTotals& call) const {
        const Region& region = definitions_.regions[call.region];
        NamedPlace named{region.name, region.place};
        // An OpenMP construct has one place for all threads, though only some of them have a call path.
        const bool placed =
            region.activity != Activity::mpi && region.name.find(symbols::before_place) != std::string::npos;
        if (region.role == Role::phase) return named;
        if (call.site != none && !placed) named.place = definitions_.sites[call.site].place;
        if (call.site != none && region.activity == Activity::io)
            named.place = definitions_.program_place(call.site);
        if (const auto callers = callers_.find(call.site); callers != callers_.end() && !placed)
            named.callers = callers->second;
        if (call.inside != none) named.place.function = definitions_.regions[rows_[call.inside].region].name;
        return named;
    }

    NamedPlace name_point(Point point) const {
        const RowTotals& call = rows_[call_at(point)];
        if (call.region == definitions_.idle_region) return {is_leave(point) ? "start" : "end", {}};
        return name_call(call);
    }

    // Naming is slow, so it is done once for all the locations that have the same ids.
    uint32_t number(const RowTotals& row) {
        const auto ids = [&](const RowTotals& call, uint32_t side) {
            return std::array{call.region, call.site, call.inside == none ? none : rows_[call.inside].region,
                              side};
        };
        const bool stretch = row.region == none;
        const auto [known, added] =
            by_ids_.try_emplace(stretch ? std::array{ids(rows_[call_at(row.from)], is_leave(row.from)),
                                                     ids(rows_[call_at(row.to)], is_leave(row.to))}
                                        : std::array{ids(row, 2), ids(row, 2)});
        if (!added) return known->second;
        if (stretch) return known->second = distinct_rows_.add(name_stretch(row));
        NamedPlace name = name_call(row);
        Row call = blank(row.region, name);
        name.callers.clear();
        call.call_site = call_sites_.add(blank(row.region, name));
        return known->second = distinct_rows_.add(call);
    }

    const NamedPlace& keep(const NamedPlace& name) { return *report_.row_names->insert(name).first; }

    Row name_stretch(const RowTotals& stretch) {
        NamedPlace from = name_point(stretch.from);
        NamedPlace to = name_point(stretch.to);
        // Tell the body of a construct from what lies between two of its executions.
        const auto ends_body = [&](Point point) {
            return is_leave(point) &&
                   definitions_.regions[rows_[call_at(point)].region].activity == Activity::computation;
        };
        const bool is_body = !ends_body(stretch.from) && ends_body(stretch.to) && from.name == to.name;
        if (ends_body(stretch.from)) from.name.insert(0, "end of ");
        if (ends_body(stretch.to)) to.name.insert(0, "end of ");
        return {.at = keep(from), .to = &keep(to), .is_body = is_body};
    }

    Row blank(uint32_t region, const NamedPlace& name) {
        const Region& definition = definitions_.regions[region];
        Row row{keep(name)};
        row.activity = definition.activity;
        row.role = definition.role;
        row.awaits_all_ranks = definition.awaits_all_ranks;
        return row;
    }

    // By name, as some tracers define a region anew for each process.
    uint32_t region_number(uint32_t region) {
        const Region& definition = definitions_.regions[region];
        const auto [entry, added] =
            regions_.try_emplace({definition.name, definition.role == Role::phase}, report_.regions.size());
        if (added) report_.regions.push_back(blank(region, {definition.name, definition.place}));
        return entry->second;
    }

    const Definitions& definitions_;
    const Tables& tables_;
    Report& report_;
    std::vector<bool> is_minor_;  // by site
    std::map<uint32_t, std::vector<Place>> callers_;
    DistinctRows call_sites_{report_.call_sites};
    std::vector<uint32_t> team_sizes_;  // the workers of each rank
    std::vector<RowTotals> rows_;
    std::map<std::array<std::array<uint32_t, 4>, 2>, uint32_t> by_ids_;
    DistinctRows distinct_rows_{report_.rows};
    std::map<std::pair<std::string, bool>, uint32_t> regions_;  // a phase may be called as a function is
    size_t region_shares_ = 0;
};

}  // namespace

RowMaps summarise_rows(const Tables& tables, size_t most_sites, Report& report) {
    report.threads.resize(report.definitions.locations.size());
    // Growing would hold all rows twice for a moment. What is reserved and not used takes no memory.
    constexpr uint64_t most_reserved = 1 << 18;
    for (std::vector<Row>* rows : {&report.rows, &report.call_sites})
        rows->reserve(std::min(count_records(tables.rows.chunks()) + 1, most_reserved));
    RowMerger merger(tables, most_sites, report);
    RowMaps maps;
    for (uint32_t location = 0; location < report.threads.size(); ++location)
        maps.push_back(merger.merge(location, tables.locations.only(location)));
    merger.finish();
    return maps;
}

}  // namespace rankscope::report
