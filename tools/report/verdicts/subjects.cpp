#include "tools/report/verdicts/subjects.hpp"

#include "tools/report/model/phases.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_subjects = 12;

// Calls `take(key, row's number, row)` for each subject to which each of a location's stretches belongs. A
// key is one of the report's rows, or beyond those the region of a named phase.
void for_each_stretch(const Tables& tables, const RowMaps& maps, const Report& report, uint32_t location,
                      auto take) {
    const Definitions& definitions = report.definitions;
    const std::vector<RowTotals> rows = tables.rows.all(location);
    for (size_t number = 0; number < rows.size(); ++number) {
        const RowTotals& row = rows[number];
        if (row.region != none || row.exclusive == 0) continue;
        const bool stands_alone =
            row.inside == none || definitions.regions[rows[row.inside].region].role == Role::phase;
        take(maps[location][stands_alone ? number : row.inside], number, row);
        for (const uint32_t region : phases_at(definitions, static_cast<uint32_t>(row.phase)))
            take(static_cast<uint32_t>(report.rows.size() + region), number, row);
    }
}

void add(Subject::Sums& sums, const Subject::Sums& more) {
    sums.threads += more.threads;
    sums.visits += more.visits;
    sums.time += more.time;
    add_counts(sums.counts, more.counts);
}

}  // namespace

std::vector<Subject> costliest_subjects(const Tables& tables, const RowMaps& maps, const Report& report) {
    const Definitions& definitions = report.definitions;
    std::vector<double> times(report.rows.size() + definitions.regions.size());
    double total = 0;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        for_each_stretch(tables, maps, report, location, [&](uint32_t key, size_t, const RowTotals& row) {
            times[key] += definitions.seconds(row.exclusive);
            if (key < report.rows.size()) total += definitions.seconds(row.exclusive);
        });
    }
    std::vector<Subject> subjects;
    std::map<uint32_t, size_t> places;
    for (const uint32_t key : largest(
             times, [&](double time) { return time < total / 100 ? 0 : time; }, most_subjects)) {
        places[key] = subjects.size();
        subjects.push_back({key < report.rows.size()
                                ? words::row(report.rows[key])
                                : "phase '" + definitions.regions[key - report.rows.size()].name + "'"});
    }

    const size_t columns = definitions.counter_columns;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const std::vector<double> counts = tables.counters.all(location);
        std::map<size_t, Subject::Sums> own;
        for_each_stretch(tables, maps, report, location,
                         [&](uint32_t key, size_t number, const RowTotals& row) {
                             const auto place = places.find(key);
                             if (place == places.end()) return;
                             Subject::Sums& sums = own[place->second];
                             sums.threads = 1;
                             sums.visits += row.calls;
                             sums.time += definitions.seconds(row.exclusive);
                             add_counts(sums.counts, std::span(counts).subspan(number * columns, columns));
                         });
        for (const auto& [place, sums] : own) {
            add(subjects[place].all, sums);
            add(subjects[place].by_rank[definitions.locations[location].rank], sums);
        }
    }
    return subjects;
}

}  // namespace rankscope::report
