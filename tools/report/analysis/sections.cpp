#include "tools/report/analysis/sections.hpp"

#include <numeric>
#include <set>

#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

// Disjoint sets of boundaries. A stretch joins its two ends, and so does a call that does not synchronise.
class Boundaries {
public:
    Boundaries(const std::vector<Row>& rows, bool of_threads)
        : rows_(rows), of_threads_(of_threads), parents_(2 * rows.size()) {
        std::iota(parents_.begin(), parents_.end(), 0);
        for (const Row& row : rows) {
            if (counts(row)) join(after(row.from_row), enter_point(row.to_row));
        }
        join_tasks();
    }

    void join(Point a, Point b) { parents_[find(a)] = find(b); }

    std::vector<uint32_t> sections() {
        std::vector<uint32_t> sections(rows_.size(), none);
        for (uint32_t index = 0; index < rows_.size(); ++index) {
            const Row& row = rows_[index];
            if (counts(row)) sections[index] = find(enter_point(row.to_row));
            // For the other ranks, a master that waits for its team is still at work.
            if (!of_threads_ && is_openmp_call(row)) sections[index] = find(enter_point(index));
        }
        return sections;
    }

private:
    static bool is_openmp_call(const Row& row) {
        return row.activity == Activity::openmp && row.role != Role::synthetic;
    }
    bool counts(const Row& row) const { return row.to && (row.in_team || !of_threads_); }
    bool synchronises(const Row& call) const {
        if (of_threads_) return call.role == Role::team_barrier;
        // A session that starts or ends while the run goes on need not wait for any other rank.
        return call.awaits_all_ranks || call.role == Role::synthetic ||
               (call.is_start_or_end() && call.in_focus == 0);
    }
    Point after(uint32_t call) const {
        return synchronises(rows_[call]) ? leave_point(call) : enter_point(call);
    }

    Point find(Point point) {
        while (parents_[point] != point) point = parents_[point] = parents_[parents_[point]];
        return point;
    }

    // No stretch leads to a task's body from a synchronising call. It may have run in any call to the
    // OpenMP runtime.
    void join_tasks() {
        std::set<Point> reached;
        for (const Row& row : rows_) {
            if (counts(row) && (synchronises(rows_[row.from_row]) || synchronises(rows_[row.to_row])))
                reached.insert(find(enter_point(row.to_row)));
        }
        std::vector<Point> loose;
        for (const Row& row : rows_) {
            if (counts(row) && !reached.contains(find(enter_point(row.to_row))))
                loose.push_back(enter_point(row.to_row));
        }
        if (loose.empty()) return;
        for (uint32_t index = 0; index < rows_.size(); ++index) {
            if (is_openmp_call(rows_[index])) loose.push_back(enter_point(index));
        }
        for (const Point point : loose) join(point, loose[0]);
    }

    const std::vector<Row>& rows_;
    bool of_threads_;
    std::vector<Point> parents_;
};

// Ranks may call one collective from different lines, so sections that only some of them run count as one.
std::vector<uint32_t> sections_of_ranks(const Report& report, const RowMaps& maps) {
    Boundaries boundaries(report.rows, false);
    const std::vector<uint32_t> sections = boundaries.sections();
    std::map<uint32_t, uint32_t> runners;
    uint32_t masters = 0;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        if (report.definitions.locations[location].thread != 0 || !report.threads[location].in_model)
            continue;
        ++masters;
        std::set<uint32_t> own;
        for (const uint32_t row : maps[location]) own.insert(sections[row]);
        for (const uint32_t section : own) ++runners[section];
    }
    std::erase_if(runners, [&](const auto& entry) { return entry.first == none || entry.second == masters; });
    for (const auto& [section, count] : runners) boundaries.join(section, runners.begin()->first);
    return boundaries.sections();
}

}  // namespace

Sections::Sections(const Report& report, const RowMaps& maps)
    : of_ranks(sections_of_ranks(report, maps)), of_threads(Boundaries(report.rows, true).sections()) {}

void cancel_counterparts(const Report& report, std::map<uint32_t, double>& extra,
                         std::map<uint32_t, double> elsewhere) {
    constexpr size_t most_candidates = 64;
    std::vector<Share> candidates;
    for (const auto& [row, time] : extra) {
        if (time > 0 && report.rows[row].to) candidates.push_back({row, time});
    }
    keep_largest(candidates, &Share::time, most_candidates);
    for (const auto end : {&Row::to_row, &Row::from_row}) {
        for (auto& entry : elsewhere) {
            const uint32_t row = entry.first;
            double& time = entry.second;
            for (const Share& candidate : candidates) {
                if (report.rows[candidate.who].*end != report.rows[row].*end) continue;
                const double common = std::min(time, extra[candidate.who]);
                extra[candidate.who] -= common;
                time -= common;
            }
        }
    }
}

}  // namespace rankscope::report
