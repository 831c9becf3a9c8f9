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
    // A path is of sites, each the first that was seen at its place.
    using Path = std::vector<uint32_t>;
    const auto by_place = [&](uint32_t a, uint32_t b) {
        return definitions.sites[a].place < definitions.sites[b].place;
    };
    std::set<uint32_t, decltype(by_place)> places(by_place);
    std::map<uint32_t, Path> paths;
    tables.rows.for_each([&](const RowTotals& row) {
        if (row.site == none || definitions.regions[row.region].activity != Activity::mpi) return;
        const auto [path, added] = paths.try_emplace(row.site);
        for (uint32_t site = row.site; added && site != none && path->second.size() < most_frames;
             site = definitions.sites[site].caller) {
            path->second.push_back(*places.insert(site).first);
        }
    });

    std::map<Path, uint32_t> only_caller;  // none if there are several
    for (const auto& [site, path] : paths) {
        for (auto caller = path.begin() + 1; caller != path.end(); ++caller) {
            uint32_t& only = only_caller.try_emplace({path.begin(), caller}, *caller).first->second;
            if (only != *caller) only = none;
        }
    }
    std::map<uint32_t, std::vector<Place>> callers;
    for (const auto& [site, path] : paths) {
        std::vector<Place> distinguishing;
        for (auto caller = path.begin() + 1; caller != path.end() && distinguishing.size() < most_callers;
             ++caller) {
            if (only_caller[{path.begin(), caller}] == none)
                distinguishing.push_back(definitions.sites[*caller].place);
        }
        if (!distinguishing.empty()) callers[site] = distinguishing;
    }
    return callers;
}

}  // namespace rankscope::report
