#include "tools/report/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {
namespace {

enum class Unit { seconds, fraction, count, bytes, nanoseconds };

struct Figure {
    std::string key;
    std::string label;
    Unit unit;
    double value;
};

double number(const Json& json) {
    return json.is_null() ? NAN : json.get<double>();
}

// A finding that makes a run slower than its program is.
struct Distortion {
    std::string kind;
    std::string title;
    double cost;

    std::string warning(const std::string& side) const {
        return fmt::format(
            "{} cost {} about {} of waiting for a CPU, so the difference may not be the program's.", title,
            side, words::duration(cost));
    }
};

// What is compared of one run.
struct Side {
    Side(const std::string& name, const std::string& text) try {
        const Json json = Json::parse(text);
        if (json.at("schema") != 1)
            throw std::runtime_error(name + " has a schema that this version does not know");
        const Json& efficiency = json.at("efficiency");
        complete = json.at("run").at("complete");
        time = number(efficiency.at("to_s")) - number(efficiency.at("from_s"));
        threads = number(efficiency.at("threads"));
        const double ranks = number(json["run"].at("ranks"));
        figures = {{"time_s", "time from MPI_Init to MPI_Finalize", Unit::seconds, time},
                   {"ranks", "ranks", Unit::count, ranks},
                   {"threads", "threads", Unit::count, threads},
                   {"computation_s", "computation, all threads", Unit::seconds,
                    number(json.at("time").at("computation_s"))},
                   {"parallel", "parallel efficiency", Unit::fraction, number(efficiency.at("parallel"))},
                   {"load_balance", "load balance", Unit::fraction, number(efficiency.at("load_balance"))},
                   {"communication", "communication efficiency", Unit::fraction,
                    number(efficiency.at("communication"))},
                   {"messages", "messages", Unit::count, number(json.at("messages").at("count"))},
                   {"bytes", "bytes in messages", Unit::bytes, number(json["messages"].at("bytes"))}};
        // A report that an earlier version wrote may lack a kind.
        for (const WaitTraits& wait : wait_table) {
            const std::string kind = wait.key;
            figures.push_back({kind + "_s", "waiting: " + kind, Unit::seconds,
                               number(json.at("waits").value(kind + "_s", Json()))});
        }
        for (const Json& counter : json.at("counters")) {
            const std::string counter_name = counter.at("name");
            const Json& unit = counter.at("unit");
            const bool is_time = unit.is_string() && words::is_time(unit.get<std::string>());
            figures.push_back({"counter " + counter_name, counter_name,
                               is_time ? Unit::nanoseconds : Unit::count, number(counter.at("total"))});
        }
        for (const Json& row : json.at("call_sites")) {
            const std::string call = row.at("name");
            if (row.at("activity") != "computation" && start_or_end_role(call) == Role::other) add_row(row);
        }
        for (const Json& row : json.at("computation")) add_row(row);
        for (const Json& finding : json.at("findings")) {
            const double cost = number(finding.at("cost_s"));
            for (const FindingTraits& known : finding_table) {
                if (known.distorts && finding.at("kind") == known.key)
                    distortions.push_back({known.key, finding.at("title"), cost});
            }
        }
    } catch (const Json::exception& error) {
        throw std::runtime_error(
            fmt::format("{} is not a JSON report of rankscope: {}", name, words::printable(error.what())));
    }

    void add_row(const Json& row) {
        rows[row.at("label")] += number(row.at("exclusive_s")) / std::max(threads, 1.0);
    }

    double value(const std::string& key) const {
        const auto found = std::find_if(figures.begin(), figures.end(),
                                        [&](const Figure& figure) { return figure.key == key; });
        return found == figures.end() ? NAN : found->value;
    }

    bool complete = false;
    double time = 0;
    double threads = 0;
    std::vector<Figure> figures;
    std::vector<Distortion> distortions;
    std::map<std::string, double> rows;  // the mean over all threads
};

struct Change {
    std::string label;
    double before;
    double after;
};

std::vector<Change> changes(const Side& a, const Side& b) {
    std::map<std::string, std::pair<double, double>> both;
    for (const auto& [label, time] : a.rows) both[label].first = time;
    for (const auto& [label, time] : b.rows) both[label].second = time;
    std::vector<Change> list;
    for (const auto& [label, times] : both) {
        if (times.first != times.second) list.push_back({label, times.first, times.second});
    }
    keep_largest(list, [](const Change& change) { return std::abs(change.after - change.before); });
    return list;
}

std::string put(Unit unit, double value) {
    if (std::isnan(value)) return "n/a";
    if (unit == Unit::seconds) return words::duration(value);
    if (unit == Unit::nanoseconds) return words::duration(value / 1e9);
    if (unit == Unit::bytes) return words::bytes(static_cast<uint64_t>(value));
    return unit == Unit::fraction ? words::percent(value) : words::number(value);
}

std::string put_change(Unit unit, double before, double after) {
    if (before == after || std::isnan(after - before)) return "";
    if (unit == Unit::fraction) return fmt::format("{:+.1f} pt", (after - before) * 100);
    return before == 0 ? "new" : fmt::format("{:+.1f}%", (after / before - 1) * 100);
}

double scaling_efficiency(const Side& a, const Side& b, bool weak) {
    return a.threads == b.threads ? NAN : a.time / b.time * (weak ? 1 : a.threads / b.threads);
}

void write_as_text(const std::array<std::string, 2>& names, const Side& a, const Side& b,
                   const Comparison& options, std::ostream& out) {
    Terminal terminal(out);
    terminal.paragraph("A: ", names[0] + (a.complete ? "" : " (incomplete)"));
    terminal.paragraph("B: ", names[1] + (b.complete ? "" : " (incomplete)"));
    terminal.heading(fmt::format("B takes {:.3g} times as long as A.", b.time / a.time));
    for (const auto& [name, side] : {std::pair("A", &a), std::pair("B", &b)}) {
        for (const Distortion& distortion : side->distortions)
            terminal.paragraph("Warning: ", distortion.warning(name));
    }
    if (a.threads != b.threads) {
        terminal.paragraph("", fmt::format("{} scaling efficiency from {} to {} threads: {}",
                                           options.weak_scaling ? "Weak" : "Strong", a.threads, b.threads,
                                           words::percent(scaling_efficiency(a, b, options.weak_scaling))));
    }
    std::vector<Terminal::Cells> rows;
    for (const Figure& figure : a.figures) {
        const double after = b.value(figure.key);
        if (!(figure.value > 0 || after > 0)) continue;
        rows.push_back({put(figure.unit, figure.value), put(figure.unit, after),
                        put_change(figure.unit, figure.value, after), figure.label});
    }
    terminal.heading("Totals");
    terminal.table({"A", "B", "change", ""}, rows);
    rows.clear();
    for (const Change& change : changes(a, b)) {
        if (rows.size() == options.top) break;
        rows.push_back({words::duration(change.before), words::duration(change.after),
                        (change.after > change.before ? "+" : "-") +
                            words::duration(std::abs(change.after - change.before)),
                        change.label});
    }
    if (rows.empty()) return;
    terminal.heading("Largest changes (mean time over all threads)");
    terminal.table({"A", "B", "change", "where"}, rows);
}

void write_as_json(const Side& a, const Side& b, const Comparison& options, bool passed, std::ostream& out) {
    Json json = {{"schema", 1},
                 {"speedup", a.time / b.time},
                 {"scaling_efficiency", scaling_efficiency(a, b, options.weak_scaling)},
                 {"passed", passed},
                 {"warnings", Json::array()}};
    for (const auto& [key, side] : {std::pair("a", &a), std::pair("b", &b)}) {
        json[key]["complete"] = side->complete;
        for (const Figure& figure : side->figures) json[key][figure.key] = figure.value;
        for (const Distortion& distortion : side->distortions) {
            json["warnings"].push_back(Json::object({{"run", key},
                                                     {"kind", distortion.kind},
                                                     {"cost_s", distortion.cost},
                                                     {"text", distortion.warning(side == &a ? "A" : "B")}}));
        }
    }
    json["changes"] = Json::array();
    for (const Change& change : changes(a, b)) {
        Json& entry = json["changes"].emplace_back();
        entry["label"] = change.label;
        entry["a_s"] = change.before;
        entry["b_s"] = change.after;
    }
    out << to_text(json) << '\n';
}

}  // namespace

std::string write_comparison(const std::array<std::string, 2>& names,
                             const std::array<std::string, 2>& reports, const Comparison& options,
                             std::ostream& out) {
    const Side a(names[0], reports[0]);
    const Side b(names[1], reports[1]);
    std::string failure;
    // A run that died early is not a fast one.
    if (options.threshold && !(a.complete && b.complete)) {
        failure = names[a.complete ? 1 : 0] + " is incomplete, so the threshold cannot be met";
    } else if (options.threshold && b.time > a.time * (1 + *options.threshold / 100)) {
        failure = fmt::format("{} takes {} longer, and the threshold is {}%", names[1],
                              words::percent(b.time / a.time - 1), *options.threshold);
    }
    options.as_json ? write_as_json(a, b, options, failure.empty(), out)
                    : write_as_text(names, a, b, options, out);
    return failure;
}

}  // namespace rankscope::report
