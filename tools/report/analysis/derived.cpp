#include "tools/report/analysis/steps.hpp"

#include <dlfcn.h>
#include <strings.h>

#include "config/formula.hpp"
#include "config/system/installation.hpp"

namespace rankscope::report {
namespace {

tools::Evaluate compile(const config::Formula& formula) {
    void* module =
        dlopen((installation_prefix() / "lib/rankscope/librankscope-formulas.so").c_str(), RTLD_NOW);
    void* function = module != nullptr ? dlsym(module, "rankscope_compile_formula") : nullptr;
    if (function == nullptr) throw std::runtime_error(dlerror());
    tools::Evaluate evaluate;
    reinterpret_cast<decltype(&tools::rankscope_compile_formula)>(function)(formula.expression,
                                                                            formula.events.size(), evaluate);
    return evaluate;
}

// Throws if the formula cannot have a value.
void bind(DerivedMetric& metric, const std::vector<Counter>& counters) {
    const config::Formula formula = config::parse_formula(metric.name, {metric.formula, "the archive"});
    for (const std::string& event : formula.events) {
        std::vector<uint32_t>& columns = metric.columns.emplace_back();
        for (const Counter& counter : counters) {
            if (strcasecmp(counter.event.c_str(), event.c_str()) != 0) continue;
            if (counter.column == none) throw std::runtime_error(event + " is unavailable");
            columns.push_back(counter.column);
            metric.node_wide |= counter.node_wide;
            if (counter.status != "estimated") continue;
            metric.status = counter.status;
            metric.reason = event + " is estimated";
        }
        if (columns.empty()) throw std::runtime_error(event + " was not counted");
    }
    metric.evaluate = compile(formula);
}

}  // namespace

std::vector<DerivedMetric> derive_metrics(const Definitions& definitions) {
    std::vector<DerivedMetric> metrics;
    for (const auto& [name, formula] : definitions.formulas) {
        DerivedMetric& metric = metrics.emplace_back();
        metric.name = name;
        metric.formula = formula;
        try {
            bind(metric, definitions.counters);
        } catch (const std::runtime_error& obstacle) {
            metric.status = "unavailable";
            metric.reason = obstacle.what();
        }
    }
    return metrics;
}

}  // namespace rankscope::report
