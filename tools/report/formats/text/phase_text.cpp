#include "tools/report/formats/text/phase_text.hpp"

#include <fmt/format.h>

#include "tools/report/model/words.hpp"

namespace rankscope::report {

void write_phases(const Report& report, size_t top, Terminal& terminal) {
    const auto share = [](double fraction) {
        return std::isfinite(fraction) ? words::percent(fraction) : "";
    };
    std::vector<Terminal::Cells> rows;
    for (const Phase& phase : std::span(report.phases).first(std::min(top, report.phases.size()))) {
        std::string name = phase.name;
        if (!phase.functions.empty())
            name +=
                " (" + words::without_parameters(report.functions[phase.functions.front().who].name) + ")";
        rows.push_back({words::duration(phase.time.max), words::counted(phase.calls, ""),
                        share(phase.waiting / phase.thread_time()), share(phase.efficiency.parallel),
                        share(phase.efficiency.load_balance), name});
    }
    if (rows.empty()) return;
    terminal.heading(
        rows.size() == report.phases.size()
            ? "Phases"
            : fmt::format("Phases ({} of {})", rows.size(), words::counted(report.phases.size(), "")));
    terminal.table({"time", "calls", "waiting", "efficiency", "balance", "phase (hottest function)"}, rows);
}

}  // namespace rankscope::report
