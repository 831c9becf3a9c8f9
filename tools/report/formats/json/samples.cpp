#include "tools/report/formats/json/lists.hpp"

namespace rankscope::report {

Json describe_samples(const Report& report) {
    const Sampling& sampling = report.sampling;
    return {{"count", sampling.count},
            {"in_runtimes", sampling.in_runtimes},
            {"cut", sampling.cut},
            {"lost", sampling.lost},
            {"period_s", sampling.period}};
}

Json describe_computation_parts(const Report& report) {
    const std::optional<CpuParts> parts = report.computation_parts();
    Json json;
    for (size_t state = 0; state < cpu_states && parts; ++state)
        json[std::string(cpu_state_names[state].key) + "_s"] = (*parts)[state];
    return json;
}

Listing list_other_threads(const Report& report) {
    const std::vector<std::pair<uint32_t, OtherThreads>> ranks(report.sampling.other_threads.begin(),
                                                               report.sampling.other_threads.end());
    return {ranks.size(), [&report, ranks](size_t index) {
                Json json = {{"rank", ranks[index].first}, {"cpu_s", ranks[index].second.cpu}};
                set_counters(json, report, ranks[index].second.counts);
                return json;
            }};
}

}  // namespace rankscope::report
