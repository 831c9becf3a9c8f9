#include "tools/report/analysis/steps.hpp"

#include <algorithm>

#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

using Names = std::vector<std::string>;

// The ids that decide a row's path: a call's region and site, and for a stretch the sites of its ends.
struct PathIds {
    uint32_t region = none;
    uint32_t site = none;
    bool is_computation = false;
    uint32_t from = none;
    uint32_t to = none;
    auto operator<=>(const PathIds&) const = default;
};

PathIds ids_of(const std::vector<RowTotals>& rows, const RowTotals& row) {
    if (row.region != none) return {row.region, row.site};
    if (row.inside != none) return {rows[row.inside].region, rows[row.inside].site, true};
    return {none, none, true, rows[call_at(row.from)].site, rows[call_at(row.to)].site};
}

std::map<PathIds, TreeNode> sum_by_path(const Definitions& definitions, const Tables& tables) {
    std::map<PathIds, TreeNode> paths;
    const size_t columns = definitions.counter_columns;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const std::vector<RowTotals> rows = tables.rows.all(location);
        const std::vector<double> values = tables.counters.all(location);
        for (size_t index = 0; index < rows.size(); ++index) {
            const RowTotals& row = rows[index];
            if (row.region == definitions.idle_region || (row.calls == 0 && row.exclusive == 0)) continue;
            TreeNode& sums = paths[ids_of(rows, row)];
            sums.calls += row.region != none ? row.calls : 0;
            sums.time += definitions.seconds(row.exclusive);
            add_counts(sums.counts, std::span(values).subspan(index * columns, columns));
        }
        tables.wait_totals.for_each(location, [&](const WaitTotal& total) {
            if (rows[total.row].region == definitions.idle_region) return;
            paths[ids_of(rows, rows[total.row])].waiting += definitions.seconds(total.ticks);
        });
    }
    return paths;
}

// The outermost first.
std::vector<Place> frames_of(const Definitions& definitions, uint32_t site) {
    std::vector<Place> frames;
    for (; site != none; site = definitions.sites[site].caller) {
        const Place& place = definitions.sites[site].place;
        if (!place.function.empty()) frames.insert(frames.begin(), place);
    }
    return frames;
}

Names names_of(const Definitions& definitions, const PathIds& ids) {
    std::vector<Place> frames = frames_of(definitions, ids.region != none ? ids.site
                                                       : ids.from != none ? ids.from
                                                                          : ids.to);
    if (ids.from != none && ids.to != none) {
        // Between two calls, the program has returned at least to the function in which their paths part.
        const std::vector<Place> others = frames_of(definitions, ids.to);
        auto [own, other] = std::ranges::mismatch(frames, others);
        if (own != frames.end() && other != others.end() && own->function == other->function) ++own;
        frames.erase(own, frames.end());
    }
    Names names;
    for (const Place& frame : frames) names.push_back(frame.function);
    if (ids.region != none) names.push_back(definitions.regions[ids.region].name);
    if (ids.is_computation) names.emplace_back("(computation)");
    return names;
}

class Tree {
public:
    void add(const Names& path, const TreeNode& sums, bool calls_everywhere) {
        size_t node = 0;
        for (const std::string& name : path) {
            const size_t next = nodes_[node].children.try_emplace(name, nodes_.size()).first->second;
            if (next == nodes_.size()) nodes_.push_back({{name}, {}});
            TreeNode& figures = nodes_[node = next].figures;
            figures.time += sums.time;
            figures.waiting += sums.waiting;
            figures.calls += calls_everywhere || &name == &path.back() ? sums.calls : 0;
            add_counts(figures.counts, sums.counts);
        }
    }

    // Each node before its children, and these by falling time.
    void flatten(std::vector<TreeNode>& list, size_t node = 0, uint32_t parent = none,
                 uint32_t depth = 0) const {
        std::vector<size_t> children;
        for (const auto& [name, child] : nodes_[node].children) children.push_back(child);
        keep_largest(children, [&](size_t child) { return nodes_[child].figures.time; });
        for (const size_t child : children) {
            TreeNode& listed = list.emplace_back(nodes_[child].figures);
            listed.parent = parent;
            listed.depth = depth;
            flatten(list, child, static_cast<uint32_t>(list.size() - 1), depth + 1);
        }
    }

private:
    struct Node {
        TreeNode figures;
        std::map<std::string, size_t> children;
    };
    std::vector<Node> nodes_{1};
};

}  // namespace

void summarise_call_trees(const Tables& tables, Report& report) {
    // Another tracer's chain of callers may have any length.
    constexpr size_t most_frames = 256;
    Tree top_down;
    Tree bottom_up;
    for (const auto& [ids, sums] : sum_by_path(report.definitions, tables)) {
        Names path = names_of(report.definitions, ids);
        if (path.size() > most_frames) path.erase(path.begin(), path.end() - most_frames);
        top_down.add(path, sums, false);
        std::reverse(path.begin(), path.end());
        bottom_up.add(path, sums, true);
    }
    top_down.flatten(report.top_down);
    bottom_up.flatten(report.bottom_up);
}

}  // namespace rankscope::report
