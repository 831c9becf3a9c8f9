#include "tools/report/formats/text/counter_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t metrics_in_a_table = 5;

void write_by_row(const Report& report, std::span<const DerivedMetric* const> metrics, size_t top,
                  Terminal& terminal) {
    const auto own_time = [](const Row& row) {
        return row.role == Role::synthetic || row.encloses_stretches() ? 0 : row.exclusive;
    };

    Terminal::Cells header = {"time"};
    for (const DerivedMetric* metric : metrics) header.push_back(metric->name);
    header.emplace_back("where");
    std::vector<Terminal::Cells> table;
    for (const uint32_t index : largest(report.rows, own_time, top)) {
        const Row& row = report.rows[index];
        Terminal::Cells& cells = table.emplace_back(1, words::duration(row.exclusive));
        for (const DerivedMetric* metric : metrics)
            cells.push_back(words::number(metric->of_code(row.counts)));
        cells.push_back(words::row(row));
    }
    terminal.heading("Derived metrics where most time goes");
    terminal.table(header, table);
}

void write_derived_metrics(const Report& report, size_t top, Terminal& terminal) {
    if (report.derived.empty()) return;
    std::vector<Terminal::Cells> table;
    std::vector<const DerivedMetric*> by_row;
    for (const DerivedMetric& metric : report.derived) {
        table.push_back({words::number(metric.of_run(report.counts)),
                         words::number(metric.of_code(report.computation_counts)),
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

}  // namespace

void write_event_lines(const Report& report, size_t top, Terminal& terminal) {
    const EventLines& all = report.event_lines;
    if (all.event.empty()) return;
    terminal.heading("Lines with most " + all.event);
    if (all.lines.empty())
        return terminal.paragraph("  ", "There were too few for a sample, or samples_per_second was 0.");
    std::vector<Terminal::Cells> table;
    for (const EventLine& line : std::span(all.lines).first(std::min(top, all.lines.size()))) {
        std::string where = words::place(line.place);
        if (line.place.line != 0) where += " in " + words::without_parameters(line.place.function);
        if (where.empty()) where = "no known line";
        table.push_back({words::percent(ratio(line.events, all.events)),
                         words::number(static_cast<double>(line.events)), words::counted(line.samples, ""),
                         where + (line.in_runtime ? ", within MPI, OpenMP or the tracer" : "")});
    }
    terminal.table({"share", "count", "samples", ""}, table);
}

void write_counters(const Report& report, size_t top, Terminal& terminal) {
    write_event_lines(report, top, terminal);
    std::vector<Terminal::Cells> rows;
    for (const Counter& counter : report.definitions.counters) {
        if (counter.column == none) {
            rows.push_back({"n/a", "", "", "", "",
                            fmt::format("{} (unavailable{}{})", counter.name,
                                        counter.reason.empty() ? "" : ": ", counter.reason)});
            continue;
        }
        const auto value = [&](const Counts& counts) { return value_of(counts, counter.column); };
        const auto put = [&](double number) { return words::count_of(counter, number); };
        Spread spread;
        for (const Thread& thread : report.threads) {
            if (!std::isnan(value(thread.counts))) spread.add(value(thread.counts), 0);
        }
        const bool read = spread.threads > 0;
        rows.push_back({put(value(report.counts)), put(value(report.computation_counts)),
                        put(read ? spread.min : NAN), put(read ? spread.mean() : NAN),
                        put(read ? spread.max : NAN),
                        counter.name + (counter.status == "estimated" ? " (estimated)" : "")});
    }
    if (rows.empty()) return;
    terminal.heading("Counters");
    terminal.table({"total", "in computation", "min", "mean", "max", ""}, rows);
    write_derived_metrics(report, top, terminal);
    write_counter_definitions(report.definitions, terminal);
}

}  // namespace rankscope::report
