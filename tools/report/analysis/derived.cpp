#include "tools/report/analysis/steps.hpp"

#include <dlfcn.h>
#include <strings.h>

#include "config/formula.hpp"
#include "config/system/installation.hpp"

namespace rankscope::report {
namespace {

tools::Evaluate compile(const std::string& expression, size_t variables) {
    void* module =
        dlopen((installation_prefix() / "lib/rankscope/librankscope-formulas.so").c_str(), RTLD_NOW);
    void* function = module != nullptr ? dlsym(module, "rankscope_compile_formula") : nullptr;
    if (function == nullptr) throw std::runtime_error(dlerror());
    tools::Evaluate evaluate;
    reinterpret_cast<decltype(&tools::rankscope_compile_formula)>(function)(expression, variables, evaluate);
    return evaluate;
}

// Puts a formula together from those that it builds on, so that all operands are counters.
class Binder {
public:
    Binder(const Definitions& definitions, DerivedMetric& metric)
        : definitions_(definitions), metric_(metric) {}

    // Throws if the formula cannot have a value.
    std::string expression(const std::string& name, const std::string& text, int depth) {
        if (depth > 8 || metric_.columns.size() > 1000)
            throw std::runtime_error("its formulas nest too deeply");
        const config::Formula formula = config::parse_formula(name, {text, "the archive"});
        std::string result;
        size_t operand = 0;
        for (size_t at = 0; at < formula.expression.size(); ++at) {
            // A number's exponent follows a digit or a point, and a variable does not.
            const char before = at > 0 ? formula.expression[at - 1] : ' ';
            if (formula.expression[at] != 'e' || std::isdigit(before) != 0 || before == '.') {
                result += formula.expression[at];
                continue;
            }
            at += std::to_string(operand).size();
            result += bind(formula.events[operand++], depth);
        }
        return result;
    }

private:
    std::string bind(const std::string& operand, int depth) {
        const auto is_operand = [&](const std::string& name) {
            return strcasecmp(name.c_str(), operand.c_str()) == 0;
        };
        if (config::is_wall_time(operand)) {
            const std::string time = variable({definitions_.hidden_counters.thread_time});
            return "(" + time + "/" + variable({definitions_.hidden_counters.threads}) + ")";
        }
        std::vector<uint32_t> columns;
        for (const Counter& counter : definitions_.counters) {
            if (!is_operand(counter.event)) continue;
            if (counter.column == none) throw std::runtime_error(operand + " is unavailable");
            columns.push_back(counter.column);
            metric_.node_wide |= counter.node_wide;
            if (counter.status != "estimated") continue;
            metric_.status = counter.status;
            metric_.reason = operand + " is estimated";
        }
        if (!columns.empty()) return variable(columns);
        for (const auto& [name, text] : definitions_.formulas) {
            if (is_operand(name)) return "(" + expression(name, text, depth + 1) + ")";
        }
        throw std::runtime_error(operand + " was not counted");
    }

    std::string variable(const std::vector<uint32_t>& columns) {
        metric_.columns.push_back(columns);
        return "e" + std::to_string(metric_.columns.size() - 1);
    }

    const Definitions& definitions_;
    DerivedMetric& metric_;
};

}  // namespace

std::vector<DerivedMetric> derive_metrics(const Definitions& definitions) {
    std::vector<DerivedMetric> metrics;
    for (const auto& [name, formula] : definitions.formulas) {
        DerivedMetric& metric = metrics.emplace_back();
        metric.name = name;
        metric.formula = formula;
        try {
            const std::string expression = Binder(definitions, metric).expression(name, formula, 0);
            metric.evaluate = compile(expression, metric.columns.size());
        } catch (const std::runtime_error& obstacle) {
            metric.status = "unavailable";
            metric.reason = obstacle.what();
        }
    }
    return metrics;
}

void set_wall_times(Report& report) {
    const HiddenCounters& hidden = report.definitions.hidden_counters;
    const auto set = [&](Counts& counts, uint32_t column, double value) {
        if (column < counts.size()) counts[column] = value;
    };
    for (std::vector<Row>* rows : {&report.rows, &report.regions, &report.call_sites}) {
        for (Row& row : *rows) set(row.counts, hidden.threads, row.time.threads);
    }
    for (Phase& phase : report.phases) {
        set(phase.counts, hidden.thread_time, 1e9 * phase.time.mean());
        set(phase.counts, hidden.threads, 1);
    }
    // A thread's wall time is its rank's, however late it started.
    std::vector<double> of_rank(report.definitions.ranks);
    const auto rank = [&](size_t location) -> double& {
        return of_rank[report.definitions.locations[location].rank];
    };
    for (size_t location = 0; location < report.threads.size(); ++location)
        rank(location) =
            std::fmax(rank(location), value_of(report.threads[location].counts, hidden.thread_time));
    double computing = 0;
    for (size_t location = 0; location < report.threads.size(); ++location) {
        Thread& thread = report.threads[location];
        set(thread.counts, hidden.thread_time, rank(location));
        set(thread.counts, hidden.threads, 1);
        set(thread.computation_counts, hidden.threads, 1);
        for (RegionShare& share : thread.regions) set(share.counts, hidden.threads, 1);
        computing += thread.in_model ? 1 : 0;
    }
    if (!of_rank.empty()) set(report.counts, hidden.thread_time, std::ranges::max(of_rank));
    set(report.counts, hidden.threads, 1);
    set(report.computation_counts, hidden.threads, computing);
}

}  // namespace rankscope::report
