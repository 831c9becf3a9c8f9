#include "tools/report/formats/json/lists.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

Json describe_finding(const Report& report, const Finding& finding) {
    Json json = {
        {"kind", traits(finding.kind).key},
        {"title", finding.title},
        {"text", finding.text},
        {"advice", text_or_null(finding.advice)},
        {"symptom",
         finding.symptom == Symptom::other ? Json() : Json(symptom_names[index_of(finding.symptom)])},
        {"cost_s", finding.cost},
        {"saves_s", finding.saves},
        {"worst", nullptr}};
    if (finding.worst) {
        json["worst"] = describe_location(report, finding.worst->location);
        json["worst"].update({{"from_s", finding.worst->from}, {"to_s", finding.worst->to}});
    }
    const NamedPlace nowhere;
    const Row& row = finding.row != none ? report.rows[finding.row] : Row{nowhere};
    json.update(describe(finding.kind == FindingKind::imbalance && row.to != nullptr ? *row.to : row.at));
    json["functions"] = Json::array();
    for (const Share& share : finding.functions) {
        const HotFunction& function = report.functions[share.who];
        Json& entry = json["functions"].emplace_back(describe_place(function.blamed_line));
        entry["time_s"] = share.time;
        entry["routine"] = function.routine != none ? Json(report.functions[function.routine].name) : Json();
    }
    if (finding.caller) {
        Json& entry = json["functions"].emplace_back(describe_place(finding.caller->first));
        entry.update({{"time_s", finding.caller->second}, {"routine", row.at.name}});
    }
    json["files"] = Json::array();
    for (const Share& file : finding.files) json["files"].push_back(report.files[file.who].name);
    json["display"]["saves_at_most"] = finding.saves_at_most();
    json["phase"] = text_or_null(finding.phase);
    json["cause_phase"] = text_or_null(finding.cause_phase);
    json["culprit"] = finding.culprit == none ? Json() : describe_location(report, finding.culprit);
    json["cause"] = finding.cause_row == none ? Json() : identify(report.rows[finding.cause_row]);
    return json;
}

Json describe_wait_state(const Report& report, const WaitState& state) {
    constexpr size_t most_awaited = 16;
    const auto timed = [](Json json, double time) {
        json["time_s"] = time;
        return json;
    };
    Json json;
    json["kind"] = traits(state.kind).key;
    json.update(describe(report.rows[state.row].at));
    json["count"] = state.count;
    json["time_s"] = state.time;
    json["cost_s"] = state.cost;
    json["culprit"] = describe_location(report, state.culprits[0].who);
    json["cause"] = state.code.empty() ? Json() : identify(report.rows[state.code[0].who]);
    for (const char* key : {"ranks", "awaited", "causes"}) json[key] = Json::array();
    for (const Share& rank : state.ranks)
        json["ranks"].push_back(timed(Json::object({{"rank", rank.who}}), rank.time));
    for (const Share& awaited :
         std::span(state.awaited).first(std::min(state.awaited.size(), most_awaited))) {
        json["awaited"].push_back(timed(describe_location(report, awaited.who), awaited.time));
    }
    for (const Cause& cause : state.causes) {
        Json entry = describe_location(report, cause.location);
        entry.update(identify(report.rows[cause.row]));
        json["causes"].push_back(timed(entry, cause.time));
    }
    json["display"] = {{"where", words::wait_place(report, state)},
                       {"kind", traits(state.kind).label},
                       {"culprit", words::location(report.definitions, state.culprits[0].who)}};
    return json;
}

}  // namespace

Listing list_findings(const Report& report) {
    return list(report, report.findings, describe_finding);
}

Listing list_step_times(const Report& report) {
    return list<TimeSteps::Span>(report, report.steps.series, [](const Report&, const TimeSteps::Span& span) {
        return Json{{"from_s", span.from}, {"to_s", span.to}, {"count", span.count}};
    });
}

Listing list_wait_states(const Report& report) {
    return list(report, report.wait_states, describe_wait_state);
}

Listing list_critical_path(const Report& report) {
    const std::vector<uint32_t> rows = largest(report.rows, &Row::critical);
    return {rows.size(), [&report, rows](size_t index) {
                const Row& row = report.rows[rows[index]];
                Json json = identify(row);
                json["activity"] = activity_names[index_of(row.activity)];
                json["time_s"] = row.critical;
                json["share"] = row.critical / report.critical_length;
                json["display"]["where"] = words::row(row);
                return json;
            }};
}

}  // namespace rankscope::report
