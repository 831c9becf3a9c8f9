#include "tools/report/formats/json/lists.hpp"

namespace rankscope::report {
namespace {

Json describe_verdict(const Report&, const Verdict& verdict) {
    Json json = {{"name", verdict.name},   {"time_s", verdict.time}, {"bound", text_or_null(verdict.bound)},
                 {"title", verdict.title}, {"text", verdict.text},   {"advice", text_or_null(verdict.advice)},
                 {"ranks", nullptr}};
    if (const auto& ranks = verdict.ranks) {
        json["ranks"] = {{"slow_rank", ranks->slow_rank},
                         {"typical_rank", ranks->typical_rank},
                         {"cause", ranks->cause},
                         {"text", ranks->text}};
    }
    return json;
}

}  // namespace

Listing list_verdicts(const Report& report) {
    return list(report, report.verdicts.list, describe_verdict);
}

Json describe_roofline(const Verdicts& verdicts) {
    Json points;
    for (const Verdict& verdict : verdicts.list) {
        if (!verdict.has_point()) continue;
        points.push_back({{"name", verdict.name},
                          {"time_s", verdict.time},
                          {"intensity", verdict.intensity},
                          {"gflops", verdict.gflops},
                          {"bound", text_or_null(verdict.bound)}});
    }
    if (points.empty()) return nullptr;
    Json json = {{"points", points}, {"ceilings", nullptr}, {"note", verdicts.ceilings_note}};
    if (const auto& ceilings = verdicts.ceilings) {
        json["ceilings"] = {{"gflops", ceilings->gflops},
                            {"gflops_single", ceilings->gflops_single},
                            {"gflops_scalar", ceilings->gflops_scalar},
                            {"gb_per_s", ceilings->gb_per_s}};
    }
    return json;
}

}  // namespace rankscope::report
