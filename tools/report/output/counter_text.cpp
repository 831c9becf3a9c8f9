#include "tools/report/output/counter_text.hpp"

#include <algorithm>

#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t metrics_in_a_table = 5;

void write_by_row(const Report& report, std::span<const DerivedMetric* const> metrics, size_t top,
                  Terminal& terminal) {
    std::vector<const Row*> rows;
    for (const Row& row : report.rows) {
        if (row.exclusive > 0 && row.role != Role::invented &&
            (row.to || row.activity != Activity::computation))
            rows.push_back(&row);
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const Row* a, const Row* b) { return a->exclusive > b->exclusive; });
    rows.resize(std::min(rows.size(), top));

    Terminal::Cells header = {"time"};
    for (const DerivedMetric* metric : metrics) header.push_back(metric->name);
    header.emplace_back("where");
    std::vector<Terminal::Cells> table;
    for (const Row* row : rows) {
        Terminal::Cells& cells = table.emplace_back(1, words::duration(row->exclusive));
        for (const DerivedMetric* metric : metrics)
            cells.push_back(words::number(metric->of_part(row->counts)));
        cells.push_back(words::row(*row));
    }
    terminal.heading("Derived metrics where most time goes");
    terminal.table(header, table);
}

}  // namespace

void write_derived_metrics(const Report& report, size_t top, Terminal& terminal) {
    if (report.derived.empty()) return;
    std::vector<Terminal::Cells> table;
    std::vector<const DerivedMetric*> by_row;
    for (const DerivedMetric& metric : report.derived) {
        table.push_back({words::number(metric.of_run(report.counts)),
                         words::number(metric.of_part(report.computation_counts)),
                         metric.name + " = " + metric.formula +
                             (metric.reason.empty() ? "" : " (" + metric.reason + ")")});
        if (metric.evaluate && !metric.node_wide) by_row.push_back(&metric);
    }
    terminal.heading("Derived metrics");
    terminal.table({"overall", "in computation", ""}, table);
    for (size_t first = 0; first < by_row.size(); first += metrics_in_a_table) {
        write_by_row(report,
                     std::span(by_row).subspan(first, std::min(metrics_in_a_table, by_row.size() - first)),
                     top, terminal);
    }
}

void write_counter_definitions(const Definitions& definitions, Terminal& terminal) {
    bool first = true;
    for (const Counter& counter : definitions.counters) {
        if (counter.column == none || counter.explanation.empty()) continue;
        if (std::exchange(first, false)) terminal.heading("What the counters are");
        terminal.paragraph("  " + counter.name + ": ", counter.explanation);
    }
}

}  // namespace rankscope::report
