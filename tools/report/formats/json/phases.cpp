#include "tools/report/formats/json/lists.hpp"

namespace rankscope::report {
namespace {

Json describe_phase(const Report& report, const Phase& phase) {
    Json json = {{"name", phase.name},
                 {"within", text_or_null(phase.within)},
                 {"calls", phase.calls},
                 {"time_s", phase.time.sum},
                 {"threads", phase.time.threads},
                 {"mean_s", phase.time.mean()},
                 {"max_s", phase.time.max},
                 {"max_at", describe_location(report, phase.time.max_location)}};
    for (size_t activity = 0; activity < activities; ++activity) {
        if (activity != index_of(Activity::idle))
            json[activity_names[activity] + std::string("_s")] = phase.by_activity[activity];
    }
    json["waiting_s"] = phase.waiting;
    json["efficiency"] = describe_factors(phase.efficiency);
    json["functions"] = Json::array();
    for (const Share& function : phase.functions)
        json["functions"].push_back(
            {{"name", report.functions[function.who].name}, {"time_s", function.time}});
    set_counters(json, report, phase.counts);
    return json;
}

}  // namespace

Listing list_phases(const Report& report) {
    return list(report, report.phases, describe_phase);
}

}  // namespace rankscope::report
