// The default report, which fits one screen.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/text/counter_text.hpp"
#include "tools/report/formats/text/parts.hpp"
#include "tools/report/formats/text/phase_text.hpp"
#include "tools/report/formats/text/verdict_text.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

using words::duration;
using words::percent;

constexpr size_t screen_lines = 50;
constexpr size_t most_findings = 5;
constexpr size_t most_functions = 5;
constexpr size_t most_phases = 3;
constexpr size_t most_verdicts = 2;
constexpr size_t most_event_lines = 3;
constexpr size_t most_calls = 3;
constexpr size_t most_lines_of_doubt = 9;
constexpr size_t most_lines_of_notes = 6;

using Lines = std::vector<std::string>;

Lines lines_of(const std::function<void(Terminal&)>& write, size_t most = SIZE_MAX) {
    std::stringstream text;
    Terminal terminal(text, Terminal::cut_long_lines);
    write(terminal);
    Lines lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    if (lines.size() > most) {
        lines.resize(most);
        lines.back() = "  ...";
    }
    return lines;
}

std::string label_of(size_t activity) {
    const std::map<std::string, std::string> spelt{{"mpi", "MPI"}, {"openmp", "OpenMP"}, {"io", "I/O"}};
    const auto found = spelt.find(activity_names[activity]);
    return found != spelt.end() ? found->second : activity_names[activity];
}

// As in "; in computation and I/O: 12% kernel, 30% blocked".
std::string outside_user_code(const Report& report, double whole) {
    const CpuParts times = report.computation_parts().value_or(CpuParts{});
    std::vector<std::string> parts;
    for (size_t state = 0; state < cpu_states; ++state) {
        if (state != index_of(CpuState::user) && times[state] >= whole / 50)
            parts.push_back(
                fmt::format("{:.0f}% {}", 100 * times[state] / whole, cpu_state_names[state].label));
    }
    return parts.empty() ? "" : fmt::format("; in computation and I/O: {}", fmt::join(parts, ", "));
}

void write_split_of_time(const Report& report, Terminal& terminal) {
    const Thread all = report.sum_of_threads_in_model();
    const double whole = report.efficiency.runtime() * report.efficiency.threads;
    std::vector<std::string> parts;
    for (size_t activity = 0; activity < activities; ++activity) {
        if (!(all.time[activity] >= whole / 200)) continue;
        parts.push_back(fmt::format("{:.0f}% {}", 100 * all.time[activity] / whole, label_of(activity)));
        double waiting = 0;
        for (size_t kind = 0; kind < wait_kinds; ++kind) {
            const bool is_outside_calls =
                kind == index_of(WaitKind::idle_threads) || kind == index_of(WaitKind::finalize);
            const Activity within = wait_table[kind].of_threads ? Activity::openmp : Activity::mpi;
            if (!is_outside_calls && activity == index_of(within)) waiting += all.waits[kind];
        }
        if (waiting >= whole / 200 && !report.from_totals)
            parts.back() += fmt::format(" ({:.0f}% waiting)", 100 * waiting / whole);
    }
    if (whole > 0 && !parts.empty())
        terminal.paragraph("Time: ", fmt::format("{} = {}{}", duration(report.efficiency.runtime()),
                                                 fmt::join(parts, ", "), outside_user_code(report, whole)));
}

void write_longest_calls(const Report& report, Terminal& terminal) {
    const double whole = report.efficiency.recorded * report.efficiency.threads;
    const auto time = [&](const Row& row) {
        const bool counts =
            row.activity == Activity::mpi && !row.is_start_or_end() && row.in_focus >= whole / 100;
        return counts ? row.in_focus : 0;
    };
    std::vector<Terminal::Cells> rows;
    for (const uint32_t index : largest(report.rows, time, most_calls)) {
        const Row& row = report.rows[index];
        rows.push_back({duration(row.in_focus),
                        row.waiting >= row.in_focus / 100 ? duration(row.waiting) : "",
                        words::counted(row.calls_in_focus, ""), words::row(row)});
    }
    if (rows.empty()) return;
    terminal.heading("Longest MPI calls");
    terminal.table({"time", "waiting", "calls", ""}, rows);
}

void write_factors(const Efficiency& efficiency, Terminal& terminal) {
    const auto product = [](const Factors& factors) {
        return fmt::format("{} = load balance {} x communication {}", percent(factors.parallel),
                           percent(factors.load_balance), percent(factors.communication));
    };
    if (std::isnan(efficiency.overall.parallel) && !efficiency.mpi) return;
    terminal.heading(std::isnan(efficiency.overall.parallel)
                         ? "Parallel efficiency"
                         : "Parallel efficiency " + product(efficiency.overall));
    if (!std::isnan(efficiency.transfer)) {
        terminal.paragraph("  ",
                           fmt::format("communication = serialisation {} x transfer {}{}",
                                       percent(efficiency.serialisation), percent(efficiency.transfer),
                                       efficiency.io_matters() ? " x I/O " + percent(efficiency.io) : ""));
    }
    if (efficiency.mpi) terminal.paragraph("  ", "MPI " + product(*efficiency.mpi));
    if (efficiency.openmp) terminal.paragraph("  ", "OpenMP " + product(*efficiency.openmp));
}

}  // namespace

void write_summary(const Report& report, std::ostream& out) {
    Lines lines;
    const auto append = [](Lines& to, const Lines& more) { to.insert(to.end(), more.begin(), more.end()); };
    append(lines, lines_of([&](Terminal& terminal) { write_run(report, 100, terminal); }));
    append(lines, lines_of([&](Terminal& terminal) { write_what_is_missing(report, 3, terminal); },
                           most_lines_of_doubt));
    append(lines, lines_of([&](Terminal& terminal) {
               write_split_of_time(report, terminal);
               write_steps(report, terminal);
           }));

    Lines below = lines_of([&](Terminal& terminal) {
        write_factors(report.efficiency, terminal);
        write_phases(report, most_phases, terminal);
        write_functions(report, most_functions, terminal);
        write_main_verdicts(report, most_verdicts, terminal);
        write_event_lines(report, most_event_lines, terminal);
        write_longest_calls(report, terminal);
    });
    append(below, lines_of(
                      [&](Terminal& terminal) {
                          if (!report.notes.empty()) terminal.heading("Notes");
                          for (const std::string& note : report.notes) terminal.paragraph("  ", note);
                      },
                      most_lines_of_notes));
    append(below, {"", "--all gives every table, and -o report.html a page with a timeline."});

    // The findings get the room that is left.
    const size_t room = screen_lines - std::min(screen_lines - 8, lines.size() + below.size());
    size_t shown = most_findings;
    const auto findings = [&](size_t most_lines) {
        return lines_of([&](Terminal& terminal) { write_findings(report, shown, terminal); }, most_lines);
    };
    while (shown > 1 && findings(SIZE_MAX).size() > room) --shown;
    append(lines, findings(room));
    append(lines, below);
    lines.resize(std::min(lines.size(), screen_lines));
    for (const std::string& line : lines) out << line << '\n';
}

}  // namespace rankscope::report
