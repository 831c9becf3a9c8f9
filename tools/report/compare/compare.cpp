#include "tools/report/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/compare/scaling.hpp"
#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {
namespace {

using Runs = std::vector<RunFigures>;

// A to Z, then AA, AB and so on.
std::string letter_of(size_t run) {
    return (run >= 26 ? letter_of(run / 26 - 1) : "") + static_cast<char>('A' + run % 26);
}

std::string warning(const Distortion& distortion, size_t run) {
    return fmt::format(
        "{} cost {} about {} of waiting for a CPU, so the difference may not be the program's.",
        distortion.title, letter_of(run), words::duration(distortion.cost));
}

// In the mean time over all threads.
struct Change {
    std::string label;
    double before;
    double after;
};

std::vector<Change> changes(const RunFigures& a, const RunFigures& b, bool of_phases = false) {
    std::map<std::string, std::pair<double, double>> both;
    for (const auto rows : of_phases ? std::vector{&RunFigures::phases}
                                     : std::vector{&RunFigures::calls, &RunFigures::stretches}) {
        for (const auto& [label, time] : a.*rows) both[label].first = time / std::max(a.threads, 1.0);
        for (const auto& [label, time] : b.*rows) both[label].second = time / std::max(b.threads, 1.0);
    }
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

double scaling_efficiency(const RunFigures& a, const RunFigures& b, bool weak) {
    return a.threads == b.threads ? NAN : a.time / b.time * (weak ? 1 : a.threads / b.threads);
}

// POP's table has the global efficiency above the parallel one, and computation scaling below.
Runs with_scaling_factors(const Runs& runs, bool weak) {
    const Scaling scaling(runs, weak);
    Runs complete = runs;
    for (RunFigures& run : complete) {
        const std::vector<Figure> factors = scaling.factors(run);
        const auto place = [&](const char* key) { return std::ranges::find(run.figures, key, &Figure::key); };
        run.figures.insert(place("io") + 1, factors.begin() + 1, factors.end());
        run.figures.insert(place("parallel"), factors[0]);
    }
    return complete;
}

class TextComparison {
public:
    TextComparison(const Runs& runs, const Comparison& options, std::ostream& out)
        : runs_(runs), options_(options), scaling_(runs, options.weak_scaling), terminal_(out) {
        for (size_t run = 0; run < runs.size(); ++run) letters_.push_back(letter_of(run));
    }

    void write() {
        write_verdict();
        write_totals();
        write_changes(changes(runs_.front(), runs_.back(), true),
                      "Phases (mean time of the threads that began them)", "phase");
        if (losses_.empty())
            return write_changes(changes(runs_.front(), runs_.back()),
                                 "Largest changes (mean time over all threads)", "where");
        std::vector<Terminal::Cells> rows;
        for (const ScalingLoss& loss : std::span(losses_).first(std::min(losses_.size(), options_.top))) {
            Terminal::Cells& cells = rows.emplace_back();
            for (const double time : loss.times) cells.push_back(words::duration(time));
            cells.insert(cells.end(), {words::duration(loss.loss), loss.kind, loss.name});
        }
        terminal_.heading("What does not scale (mean time over all threads)");
        terminal_.table(header({"loses", "kind", ""}), rows);
    }

private:
    Terminal::Cells header(const Terminal::Cells& more) const {
        Terminal::Cells cells = letters_;
        cells.insert(cells.end(), more.begin(), more.end());
        return cells;
    }

    void write_verdict() {
        const RunFigures& first = runs_.front();
        const RunFigures& last = runs_.back();
        for (size_t run = 0; run < runs_.size(); ++run)
            terminal_.paragraph(letters_[run] + ": ",
                                runs_[run].name + (runs_[run].complete ? "" : " (incomplete)"));
        terminal_.heading(
            fmt::format("{} takes {:.3g} times as long as A.", letters_.back(), last.time / first.time));
        for (size_t run = 0; run < runs_.size(); ++run) {
            for (const Distortion& distortion : runs_[run].distortions)
                terminal_.paragraph("Warning: ", warning(distortion, run));
        }
        if (first.threads != last.threads) {
            terminal_.paragraph(
                "", fmt::format("{} scaling efficiency from {} to {} threads: {}",
                                options_.weak_scaling ? "Weak" : "Strong", first.threads, last.threads,
                                words::percent(scaling_efficiency(first, last, options_.weak_scaling))));
        }
        if (losses_.empty()) return;
        const ScalingLoss& worst = losses_[0];
        terminal_.paragraph("", fmt::format("{} does not scale: on {} threads it loses {}, or {} of the run.",
                                            worst.name, scaling_.largest.threads, words::duration(worst.loss),
                                            words::percent(worst.loss / scaling_.largest.time)));
    }

    void write_totals() {
        std::vector<Terminal::Cells> rows;
        for (const Figure& figure : runs_[0].figures) {
            if (std::ranges::none_of(runs_, [&](const RunFigures& run) { return run.value(figure.key) > 0; }))
                continue;
            Terminal::Cells& cells = rows.emplace_back();
            for (const RunFigures& run : runs_) cells.push_back(put(figure.unit, run.value(figure.key)));
            cells.insert(cells.end(), {put_change(figure.unit, figure.value, runs_.back().value(figure.key)),
                                       figure.label});
        }
        terminal_.heading("Totals");
        terminal_.table(header({"change", ""}), rows);
    }

    void write_changes(const std::vector<Change>& list, const std::string& heading, const char* column) {
        std::vector<Terminal::Cells> rows;
        for (const Change& change : list) {
            if (rows.size() == options_.top) break;
            rows.push_back({words::duration(change.before), words::duration(change.after),
                            (change.after > change.before ? "+" : "-") +
                                words::duration(std::abs(change.after - change.before)),
                            change.label});
        }
        if (rows.empty()) return;
        terminal_.heading(heading);
        terminal_.table({"A", letters_.back(), "change", column}, rows);
    }

    const Runs& runs_;
    const Comparison& options_;
    Scaling scaling_;
    std::vector<ScalingLoss> losses_ = scaling_.losses();
    Terminal terminal_;
    Terminal::Cells letters_;
};

Json describe_run(const RunFigures& run) {
    Json json = {{"name", run.name}, {"complete", run.complete}};
    for (const Figure& figure : run.figures) json[figure.key] = figure.value;
    return json;
}

void write_as_json(const Runs& runs, const Comparison& options, bool passed, std::ostream& out) {
    Json json = {{"schema", 1},
                 {"speedup", runs.front().time / runs.back().time},
                 {"scaling_efficiency", scaling_efficiency(runs.front(), runs.back(), options.weak_scaling)},
                 {"passed", passed},
                 {"a", describe_run(runs.front())},
                 {"b", describe_run(runs.back())}};
    for (const char* list : {"runs", "warnings", "not_scaling", "changes", "phases"})
        json[list] = Json::array();
    for (size_t run = 0; run < runs.size(); ++run) {
        json["runs"].push_back(describe_run(runs[run]));
        std::string letter = letter_of(run);
        for (char& each : letter) each = static_cast<char>(std::tolower(each));
        for (const Distortion& distortion : runs[run].distortions) {
            json["warnings"].push_back(Json::object({{"run", letter},
                                                     {"kind", distortion.kind},
                                                     {"cost_s", distortion.cost},
                                                     {"text", warning(distortion, run)}}));
        }
    }
    for (const ScalingLoss& loss : Scaling(runs, options.weak_scaling).losses())
        json["not_scaling"].push_back(Json::object(
            {{"kind", loss.kind}, {"name", loss.name}, {"loss_s", loss.loss}, {"mean_s", loss.times}}));
    for (const Change& change : changes(runs.front(), runs.back()))
        json["changes"].push_back(
            Json::object({{"label", change.label}, {"a_s", change.before}, {"b_s", change.after}}));
    for (const Change& change : changes(runs.front(), runs.back(), true))
        json["phases"].push_back(
            Json::object({{"name", change.label}, {"a_s", change.before}, {"b_s", change.after}}));
    out << to_text(json) << '\n';
}

std::string judge(const Runs& runs, double threshold) {
    for (const RunFigures& run : runs) {
        // A run that died early is not a fast one.
        if (!run.complete) return run.name + " is incomplete, so the threshold cannot be met";
    }
    const RunFigures& slowest = *std::ranges::max_element(runs, {}, &RunFigures::time);
    if (slowest.time <= runs[0].time * (1 + threshold / 100)) return "";
    return fmt::format("{} takes {} longer, and the threshold is {}%", slowest.name,
                       words::percent(slowest.time / runs[0].time - 1), threshold);
}

}  // namespace

std::string write_comparison(const Runs& runs, const Comparison& options, std::ostream& out) {
    const Runs complete = with_scaling_factors(runs, options.weak_scaling);
    std::string failure = options.threshold ? judge(runs, *options.threshold) : "";
    options.as_json ? write_as_json(complete, options, failure.empty(), out)
                    : TextComparison(complete, options, out).write();
    return failure;
}

}  // namespace rankscope::report
