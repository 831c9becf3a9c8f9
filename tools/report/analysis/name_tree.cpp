#include "tools/report/analysis/name_tree.hpp"

#include <ranges>

#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

// A path with less of the time is listed bottom-up with its nearest callers only, which bounds that tree.
constexpr double least_share = 1e-4;
constexpr size_t nearest_callers = 4;

void add_figures(TreeNode& sum, const TreeNode& more, bool with_calls) {
    sum.time += more.time;
    sum.waiting += more.waiting;
    sum.calls += with_calls ? more.calls : 0;
    add_counts(sum.counts, more.counts);
}

bool is_empty(const TreeNode& node) {
    return node.time == 0 && node.calls == 0 && node.waiting == 0;
}

}  // namespace

uint32_t NameTree::child(uint32_t parent, const std::string& name) {
    if (parent != root && nodes_[parent].name == name) return parent;
    const auto [entry, added] = children_.try_emplace({parent, name}, nodes_.size());
    if (added) nodes_.push_back({name, parent});
    return entry->second;
}

std::vector<uint32_t> NameTree::path(uint32_t node) const {
    std::vector<uint32_t> nodes;
    for (; node != root; node = parent(node)) nodes.push_back(node);
    std::ranges::reverse(nodes);
    return nodes;
}

void NameTree::add(uint32_t node, const TreeNode& figures) {
    add_figures(nodes_[node], figures, true);
}

std::vector<TreeNode> NameTree::flatten(bool calls_everywhere) const {
    std::vector<TreeNode> sums = nodes_;
    std::vector<std::vector<uint32_t>> children(nodes_.size());
    for (auto node = static_cast<uint32_t>(nodes_.size() - 1); node != root; --node) {
        if (is_empty(sums[node]) && children[node].empty()) continue;
        add_figures(sums[parent(node)], sums[node], calls_everywhere);
        children[parent(node)].push_back(node);
    }

    std::vector<TreeNode> list;
    for (std::vector<std::pair<uint32_t, uint32_t>> open{{root, none}}; !open.empty();) {
        const auto [node, listed_parent] = open.back();
        open.pop_back();
        std::ranges::sort(children[node], {},
                          [&](uint32_t child) -> const std::string& { return name(child); });
        keep_largest(children[node], [&](uint32_t child) { return sums[child].time; });
        for (const uint32_t child : children[node] | std::views::reverse)
            open.emplace_back(child, node == root ? none : list.size());
        if (node == root) continue;
        sums[node].parent = listed_parent;
        sums[node].depth = listed_parent == none ? 0 : list[listed_parent].depth + 1;
        list.push_back(std::move(sums[node]));
    }
    return list;
}

std::vector<TreeNode> NameTree::top_down() const {
    return flatten(false);
}

std::vector<TreeNode> NameTree::bottom_up() const {
    double total = 0;
    for (const TreeNode& node : nodes_) total += node.time;
    NameTree reversed;
    for (uint32_t node = 1; node < nodes_.size(); ++node) {
        if (is_empty(nodes_[node])) continue;
        size_t left = nodes_[node].time >= least_share * total ? SIZE_MAX : nearest_callers + 1;
        uint32_t end = root;
        for (uint32_t caller = node; caller != root && left-- > 0; caller = parent(caller))
            end = reversed.child(end, name(caller));
        reversed.add(end, nodes_[node]);
    }
    return reversed.flatten(true);
}

}  // namespace rankscope::report
