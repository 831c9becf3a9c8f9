#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/report/model/words.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

using nlohmann::json;

NamedPlace call_of(const Definitions& definitions, const json& step) {
    const uint32_t site = definitions.context_ids.find(step.at("calling_context"));
    return {step.at("call"), site != none ? definitions.sites[site].place : Place{}};
}

std::string describe_waits(const Definitions& definitions, const json& deadlock) {
    const json& steps = deadlock.at("steps");
    const auto rank = [&](size_t index) { return steps.at(index % steps.size()).at("rank").get<uint32_t>(); };
    const auto call = [&](size_t index) { return words::call(call_of(definitions, steps.at(index))); };
    const bool is_certain = deadlock.at("certain");
    if (deadlock.contains("finalized")) {
        return fmt::format("Rank {} {} in {} for rank {}, which has called MPI_Finalize.", rank(0),
                           is_certain ? "waits" : "may wait for ever", call(0),
                           deadlock.at("finalized").get<uint32_t>());
    }

    constexpr size_t most_named = 6;
    const size_t ranks = deadlock.at("ranks");
    std::string cycle;
    std::string places;
    for (size_t index = 0; index < std::min(ranks, most_named); ++index) {
        cycle += fmt::format("{} -> ", rank(index));
        places += fmt::format(" Rank {} is in {}.", rank(index), call(index));
    }
    if (ranks > most_named) cycle += fmt::format("({} more) -> ", ranks - most_named);
    return fmt::format("These ranks {}wait for each other in a cycle: {}{}.{}", is_certain ? "" : "may ",
                       cycle, rank(0), places);
}

// It lasts to the end of the run, which the chosen time range may not.
double cost_of(const Report& report, double seconds) {
    const Definitions& definitions = report.definitions;
    if (report.chosen)
        seconds -= definitions.seconds(definitions.end - definitions.begin) - report.chosen->second;
    return std::min(seconds, report.efficiency.runtime());
}

Finding explain(const Report& report, const json& deadlock) {
    const NamedPlace first = call_of(report.definitions, deadlock.at("steps").at(0));
    Finding finding;
    finding.kind = FindingKind::deadlock;
    finding.title = (deadlock.at("certain") ? "Deadlock in " : "Possible deadlock in ") + words::call(first);
    finding.text = describe_waits(report.definitions, deadlock);
    if (const uint64_t others = deadlock.at("other_ranks"); others > 0)
        finding.text += fmt::format(" {} cannot go on either.", words::counted(others, "other rank"));
    finding.advice = deadlock.contains("finalized")
                         ? "Make sure that each rank reaches the matching call before MPI_Finalize."
                         : "Make these calls in an order that matches on all ranks, or use MPI_Sendrecv or "
                           "non-blocking calls.";
    finding.cost = cost_of(report, deadlock.at("seconds"));
    for (uint32_t index = 0; index < report.rows.size(); ++index) {
        const Row& row = report.rows[index];
        if (row.to || row.at.name != first.name || row.at.place != first.place) continue;
        if (finding.row == none || row.time.max > report.rows[finding.row].time.max) finding.row = index;
    }
    return finding;
}

}  // namespace

void put_deadlock_first(Report& report) try {
    const std::string property = report.definitions.property(otf2::names::deadlock);
    if (property.empty()) return;
    const Finding deadlock = explain(report, json::parse(property));
    if (deadlock.cost <= 0) return;
    // These would count the same time again.
    std::erase_if(report.findings,
                  [](const Finding& finding) { return finding.kind == FindingKind::cut_short; });
    report.findings.insert(report.findings.begin(), deadlock);
} catch (const json::exception& error) {
    report.notes.push_back(
        fmt::format("The property {} is malformed: {}", otf2::names::deadlock, error.what()));
}

}  // namespace rankscope::report
