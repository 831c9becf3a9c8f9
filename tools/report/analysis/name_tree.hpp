#pragma once

#include "tools/report/model/report.hpp"

namespace rankscope::report {

// Call paths by the names of their functions, each with the figures that are its own.
class NameTree {
public:
    static constexpr uint32_t root = 0;

    // Adds it if it is new. A function that calls itself has one node.
    uint32_t child(uint32_t parent, const std::string& name);
    uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
    const std::string& name(uint32_t node) const { return nodes_[node].name; }
    // The outermost first.
    std::vector<uint32_t> path(uint32_t node) const;

    void add(uint32_t node, const TreeNode& figures);

    // Each node before its children, and these by falling time.
    std::vector<TreeNode> top_down() const;
    std::vector<TreeNode> bottom_up() const;

private:
    std::vector<TreeNode> flatten(bool calls_everywhere) const;

    std::vector<TreeNode> nodes_{1};  // each after its parent
    std::map<std::pair<uint32_t, std::string>, uint32_t> children_;
};

}  // namespace rankscope::report
