#include "tools/report/compare/run_figures.hpp"

#include <fmt/format.h>

#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// A report that an earlier version wrote may lack a key.
double number(const Json& object, const std::string& key) {
    const Json value = object.value(key, Json());
    return value.is_null() ? NAN : value.get<double>();
}

std::vector<Figure> figures_of(const Json& json, double time) {
    const Json& efficiency = json.at("efficiency");
    std::vector<Figure> figures = {
        {"time_s", "time from MPI_Init to MPI_Finalize", Unit::seconds, time},
        {"ranks", "ranks", Unit::count, number(json.at("run"), "ranks")},
        {"threads", "threads", Unit::count, number(efficiency, "threads")},
        {"computation_s", "computation, all threads", Unit::seconds,
         number(json.at("time"), "computation_s")},
        {"parallel", "parallel efficiency", Unit::fraction, number(efficiency, "parallel")},
        {"load_balance", "  load balance", Unit::fraction, number(efficiency, "load_balance")},
        {"communication", "  communication efficiency", Unit::fraction, number(efficiency, "communication")},
        {"serialisation", "    serialisation", Unit::fraction, number(efficiency, "serialisation")},
        {"transfer", "    transfer", Unit::fraction, number(efficiency, "transfer")},
        {"io", "    I/O", Unit::fraction, number(efficiency, "io")},
        {"messages", "messages", Unit::count, number(json.at("messages"), "count")},
        {"bytes", "bytes in messages", Unit::bytes, number(json.at("messages"), "bytes")}};
    for (const WaitTraits& wait : wait_table) {
        const std::string kind = wait.key;
        figures.push_back(
            {kind + "_s", "waiting: " + kind, Unit::seconds, number(json.at("waits"), kind + "_s")});
    }
    for (const Json& counter : json.at("counters")) {
        const std::string name = counter.at("name");
        const Json& unit = counter.at("unit");
        const bool is_time = unit.is_string() && words::is_time(unit.get<std::string>());
        figures.push_back(
            {"counter " + name, name, is_time ? Unit::nanoseconds : Unit::count, number(counter, "total")});
    }
    return figures;
}

// Runs are compared from MPI_Init to MPI_Finalize, but rows cover the whole trace.
double share_compared(const Json& row) {
    const double share = number(row, "init_to_finalize_s") / number(row, "exclusive_s");
    return std::isfinite(share) ? std::min(share, 1.0) : 1;
}

// The event may have a modifier, as in "cycles:u".
double count_in_computation(const Json& json, const std::string& event) {
    for (const std::string& name : {event, event + ":u"}) {
        double sum = 0;
        for (const Json& row : json.at("computation")) {
            if (const double count = number(row.at("counters"), name); count > 0)
                sum += count * share_compared(row);
        }
        if (sum > 0) return sum;
    }
    return NAN;
}

}  // namespace

RunFigures::RunFigures(std::string run_name, const std::string& text)
    : name(std::move(run_name)), instructions(NAN), cycles(NAN) {
    try {
        const Json json = Json::parse(text);
        if (json.at("schema") != 1)
            throw std::runtime_error(name + " has a schema that this version does not know");
        complete = json.at("run").at("complete");
        time = number(json.at("efficiency"), "to_s") - number(json.at("efficiency"), "from_s");
        figures = figures_of(json, time);
        threads = value("threads");
        if (!(time >= 0 && threads >= 0))
            throw std::runtime_error(name + " does not tell the time and the threads of its run");
        sample_period = number(json.at("samples"), "period_s");
        instructions = count_in_computation(json, "instructions");
        cycles = count_in_computation(json, "cycles");
        for (const Json& row : json.at("call_sites")) {
            const std::string call = row.at("name");
            if (row.at("activity") != "computation" && start_or_end_role(call) == Role::other)
                calls[row.at("label")] += number(row, "exclusive_s") * share_compared(row);
        }
        Times shares;
        for (const Json& row : json.at("computation")) {
            shares[row.at("label")] = share_compared(row);
            stretches[row.at("label")] += number(row, "exclusive_s") * share_compared(row);
        }
        for (const Json& function : json.at("functions")) {
            double& own = functions[words::without_parameters(function.at("name"))] +=
                number(function, "time_s");
            for (const Json& row : function.at("within")) {
                if (const auto share = shares.find(row.at("name")); share != shares.end())
                    own = std::max(0.0, own - number(row, "time_s") * (1 - share->second));
            }
        }
        for (const Json& phase : json.value("phases", Json::array()))
            phases[phase.at("name")] += number(phase, "mean_s") * threads;  // workers do not begin phases
        for (const Json& finding : json.at("findings")) {
            for (const FindingTraits& known : finding_table) {
                if (known.distorts && finding.at("kind") == known.key)
                    distortions.push_back({known.key, finding.at("title"), number(finding, "cost_s")});
            }
        }
    } catch (const Json::exception& error) {
        throw std::runtime_error(
            fmt::format("{} is not a JSON report of rankscope: {}", name, words::printable(error.what())));
    }
}

double RunFigures::value(const std::string& key) const {
    const auto found = std::ranges::find(figures, key, &Figure::key);
    return found == figures.end() ? NAN : found->value;
}

}  // namespace rankscope::report
