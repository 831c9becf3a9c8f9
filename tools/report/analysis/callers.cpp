#include "tools/report/analysis/callers.hpp"

#include <set>

namespace rankscope::report {
namespace {

// Wrappers are seldom stacked deeper, and more callers would split a finding into many small ones.
constexpr size_t most_frames = 5;
constexpr size_t most_callers = 2;

}  // namespace

std::map<uint32_t, std::vector<Place>> distinguishing_callers(const Definitions& definitions,
                                                              const Tables& tables) {
    std::map<uint32_t, std::vector<Place>> paths;
    tables.rows.for_each([&](const RowTotals& row) {
        if (row.site == none || definitions.regions[row.region].activity != Activity::mpi) return;
        const auto [path, added] = paths.try_emplace(row.site);
        for (uint32_t site = row.site; added && site != none && path->second.size() < most_frames;
             site = definitions.sites[site].caller) {
            path->second.push_back(definitions.sites[site].place);
        }
    });

    std::map<std::vector<Place>, std::set<Place>> callers_of;
    for (const auto& [site, path] : paths) {
        for (auto caller = path.begin() + 1; caller != path.end(); ++caller)
            callers_of[{path.begin(), caller}].insert(*caller);
    }
    for (auto& [site, path] : paths) {
        std::vector<Place> distinguishing;
        for (auto caller = path.begin() + 1; caller != path.end() && distinguishing.size() < most_callers;
             ++caller) {
            if (callers_of[{path.begin(), caller}].size() > 1) distinguishing.push_back(*caller);
        }
        path = distinguishing;
    }
    return paths;
}

}  // namespace rankscope::report
