#include "tools/report/formats/text/parts.hpp"

#include <fmt/format.h>

#include "tools/report/model/words.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {

using words::counted;
using words::duration;
using words::percent;

void write_run(const Report& report, size_t longest_command, Terminal& terminal) {
    const std::string command = report.definitions.property(otf2::names::command);
    terminal.paragraph("", command.empty() ? report.definitions.anchor : command.substr(0, longest_command));
    terminal.paragraph(
        "", fmt::format("{}, {}, {} of wall time, {}", counted(report.definitions.ranks, "rank"),
                        counted(report.definitions.locations.size(), "thread"), duration(report.wall),
                        counted(report.events, "event")));
    if (report.chosen) {
        terminal.paragraph("", fmt::format("All figures are for the time from {:.6g} s to {:.6g} s.",
                                           report.chosen->first, report.chosen->second));
    }
    if (!report.only_phase.empty())
        terminal.paragraph("", fmt::format("All figures are for the phase '{}'.", report.only_phase));
}

void write_what_is_missing(const Report& report, size_t most, Terminal& terminal) {
    if (report.complete) return;
    terminal.heading("The trace is incomplete");
    for (const auto& [runtime, sentence] : report.definitions.untraced)
        terminal.paragraph("  ", sentence + " Figures and findings that need it are left out.");
    if (!report.missing_ranks.empty()) {
        terminal.paragraph("  ", fmt::format("Nothing is known of {}.", words::ranks(report.missing_ranks)));
    }
    if (!report.first_death.empty()) terminal.paragraph("  ", report.first_death);
    std::map<std::string, std::vector<uint32_t>> by_call;
    for (const LastCall& last : report.last_calls) by_call[words::call(last.at)].push_back(last.rank);
    std::vector<std::pair<std::string, std::vector<uint32_t>>> calls(by_call.begin(), by_call.end());
    // The few ranks that are elsewhere are the ones to look at.
    keep_largest(
        calls, [](const auto& call) { return -std::ssize(call.second); }, most);
    for (const auto& [call, ranks] : calls) {
        terminal.paragraph("  ", fmt::format("Last call of {}: {}", words::ranks(ranks), call));
    }
}

void write_steps(const Report& report, Terminal& terminal) {
    const TimeSteps& steps = report.steps;
    if (steps.count == 0) return;
    const bool has_set_up = steps.set_up >= report.efficiency.runtime() / 100;
    terminal.paragraph("Steps: ",
                       fmt::format("{} of typically {}{}", counted(steps.count, ""), duration(steps.median),
                                   has_set_up ? ", after " + duration(steps.set_up) + " of set-up" : ""));
}

void write_findings(const Report& report, size_t most, Terminal& terminal) {
    const double recorded = report.efficiency.recorded;
    const auto share = [&](double seconds) {
        return fmt::format("{} ({} of the {})", duration(seconds), percent(seconds / recorded),
                           recorded < 0.99 * report.efficiency.runtime() ? "recorded time" : "run");
    };
    const size_t shown = std::min(report.findings.size(), most);
    terminal.heading(shown < report.findings.size()
                         ? fmt::format("Findings ({} of {})", shown, report.findings.size())
                         : "Findings");
    if (shown == 0)
        terminal.paragraph("  ", "None: no wait, call or serial stretch costs as much as 5% of the run.");
    for (size_t index = 0; index < shown; ++index) {
        const Finding& finding = report.findings[index];
        std::string advice = finding.advice;
        if (!std::isnan(finding.saves)) {
            advice += fmt::format(" That saves {} {}.", finding.saves_at_most() ? "up to" : "about",
                                  share(finding.saves));
        }
        const bool tells_cost = std::isnan(finding.saves) && !std::isnan(finding.cost);
        terminal.paragraph(fmt::format("{:3}. ", index + 1),
                           finding.title + (tells_cost ? " costs " + share(finding.cost) : "") + ".");
        terminal.paragraph("     ", finding.text);
        if (!advice.empty()) terminal.paragraph("  -> ", advice);
    }
}

void write_functions(const Report& report, size_t most, Terminal& terminal) {
    const Sampling& sampling = report.sampling;
    std::vector<Terminal::Cells> rows;
    for (const uint32_t index : largest(report.functions, &HotFunction::time, most)) {
        const HotFunction& function = report.functions[index];
        const Place& line = function.hottest_line();
        rows.push_back(
            {duration(function.time), percent(ratio(function.samples, sampling.count)),
             duration(function.inclusive.sum),
             words::without_parameters(function.name) + (line.line != 0 ? " @" + words::place(line) : "")});
    }
    if (rows.empty()) return;
    terminal.heading(fmt::format("Hot functions ({}, {} of them in MPI, OpenMP or I/O)",
                                 counted(sampling.count, "sample"), counted(sampling.in_runtimes, "")));
    terminal.table({"CPU time", "share", "inclusive", "function and its hottest line"}, rows);
}

}  // namespace rankscope::report
