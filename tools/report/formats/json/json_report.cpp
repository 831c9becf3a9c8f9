#include "tools/report/formats/json/json_report.hpp"

#include "tools/report/formats/json/lists.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

Json describe_run(const Report& report) {
    const Definitions& definitions = report.definitions;
    return {{"ranks", definitions.ranks},
            {"threads", definitions.locations.size()},
            {"wall_s", report.wall},
            {"complete", report.complete},
            {"untraced", definitions.untraced},
            {"missing_ranks", report.missing_ranks},
            {"mode", text_or_null(definitions.property(otf2::names::mode))},
            {"events", report.events},
            {"command", text_or_null(definitions.property(otf2::names::command))},
            {"tracer", text_or_null(definitions.creator)},
            {"overhead_s", report.overhead},
            {"phase", text_or_null(report.only_phase)},
            {"stretch_s", report.chosen ? Json(*report.chosen) : Json()}};
}

Json describe_efficiency(const Efficiency& efficiency) {
    Json json = describe_factors(efficiency.overall);
    json["serialisation"] = efficiency.serialisation;
    json["transfer"] = efficiency.transfer;
    json["io"] = efficiency.io;
    json["replayed_s"] = efficiency.replayed;
    json["mpi"] = efficiency.mpi ? describe_factors(*efficiency.mpi) : Json();
    json["openmp"] = efficiency.openmp ? describe_factors(*efficiency.openmp) : Json();
    json["from_s"] = efficiency.from;
    json["to_s"] = efficiency.to;
    json["recorded_s"] = efficiency.recorded;
    json["threads"] = efficiency.threads;
    return json;
}

Json describe_steps(const Report& report) {
    const TimeSteps& steps = report.steps;
    if (steps.count == 0) return nullptr;
    return {{"count", steps.count},     {"first_s", steps.first},
            {"last_s", steps.last},     {"median_s", steps.median},
            {"set_up_s", steps.set_up}, {"ends_at", describe(report.rows[steps.row].at)}};
}

struct NamedList {
    const char* name;
    Listing (*make)(const Report&);
};

constexpr NamedList lists[] = {
    {"findings", list_findings},
    {"last_calls", list_last_calls},
    {"counters", list_counters},
    {"derived", list_derived},
    {"verdicts", list_verdicts},
    {"event_lines", list_event_lines},
    {"wait_states", list_wait_states},
    {"critical_path", list_critical_path},
    {"regions", list_regions},
    {"call_sites", list_call_sites},
    {"computation", list_computation},
    {"ranks", list_ranks},
    {"threads", list_threads},
    {"functions", list_functions},
    {"top_down", list_top_down},
    {"bottom_up", list_bottom_up},
    {"message_sizes", list_message_sizes},
    {"matrix", list_matrix},
    {"files", list_files},
    {"step_times", list_step_times},
    {"other_threads", list_other_threads},
    {"phases", list_phases},
};

}  // namespace

JsonReport::JsonReport(const Report& report) {
    head["schema"] = 1;
    head["run"] = describe_run(report);
    head["notes"] = report.notes;
    head["efficiency"] = describe_efficiency(report.efficiency);
    head["steps"] = describe_steps(report);
    Thread all = report.sum_of_threads_in_model();
    all.present = true;
    add_times(head["time"], all);
    head["waits"] = describe_waits(report, report.waits);
    head["messages"] = describe(report.messages);
    head["messages"]["unmatched_sends"] = report.matches.unmatched_sends;
    head["messages"]["unmatched_receives"] = report.matches.unmatched_receives;
    head["messages"]["received_before_sent"] = report.matches.received_before_sent;
    for (size_t kind = 0; kind < volumes; ++kind)
        head["volume"][volume_names[kind].key] = describe(report.volume[kind]);
    head["samples"] = describe_samples(report);
    head["computation_parts"] = describe_computation_parts(report);
    head["roofline"] = describe_roofline(report.verdicts);
    for (const auto& [name, make] : lists) listings.emplace_back(name, make(report));
}

std::vector<std::string> JsonReport::list_names() {
    std::vector<std::string> names;
    for (const NamedList& list : lists) names.emplace_back(list.name);
    return names;
}

std::string to_text(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rankscope::report
