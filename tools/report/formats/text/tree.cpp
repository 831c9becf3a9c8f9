#include <fmt/format.h>

#include "tools/report/formats/formats.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {

void write_tree(const Report& report, bool bottom_up, std::ostream& out) {
    constexpr double least_share = 0.005;
    const std::vector<TreeNode>& nodes = bottom_up ? report.bottom_up : report.top_down;
    double total = 0;
    for (const TreeNode& node : nodes) total += node.depth == 0 ? node.time : 0;

    std::vector<const Counter*> counters;
    Terminal::Cells header = {"time", "share", "waiting", "calls"};
    for (const Counter& counter : report.definitions.counters) {
        if (counter.column != none) header.push_back(counters.emplace_back(&counter)->name);
    }
    header.emplace_back();

    std::vector<Terminal::Cells> rows;
    for (const TreeNode& node : nodes) {
        if (node.time < least_share * total) continue;
        // It would only repeat the line above.
        if (!bottom_up && node.name == cpu_state_names[index_of(CpuState::user)].node &&
            node.parent != none && node.time > nodes[node.parent].time - least_share * total)
            continue;
        Terminal::Cells& cells =
            rows.emplace_back(Terminal::Cells{words::duration(node.time), words::percent(node.time / total),
                                              node.waiting > 0 ? words::duration(node.waiting) : "",
                                              node.calls > 0 ? words::counted(node.calls, "") : ""});
        for (const Counter* counter : counters)
            cells.push_back(words::count_of(*counter, value_of(node.counts, counter->column)));
        cells.push_back(std::string(2 * size_t{node.depth}, ' ') + words::without_parameters(node.name));
    }
    Terminal terminal(out);
    terminal.paragraph("", fmt::format("{}, summed over threads; paths under {} are left out",
                                       bottom_up ? "Calls and their callers" : "Functions and what they call",
                                       words::percent(least_share)));
    terminal.table(header, rows);
}

}  // namespace rankscope::report
