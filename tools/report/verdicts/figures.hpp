#pragma once

#include <strings.h>

#include "tools/report/model/report.hpp"

namespace rankscope::report {

// Gives the events and formulas of some counts by their names in the sets. NaN for what was not counted.
class Figures {
public:
    Figures(const Report& report, const Counts& counts) : report_(report), counts_(counts) {}

    // With or without privilege levels.
    static const Counter* find_event(const Report& report, const std::string& name) {
        for (const char* levels : {"", ":u", ":uk"}) {
            for (const Counter& counter : report.definitions.counters) {
                if (counter.column != none && strcasecmp(counter.name.c_str(), (name + levels).c_str()) == 0)
                    return &counter;
            }
        }
        return nullptr;
    }

    double operator[](const std::string& name) const {
        if (const Counter* event = find_event(report_, name)) return value_of(counts_, event->column);
        const auto formula = std::ranges::find(report_.derived, name, &DerivedMetric::name);
        return formula != report_.derived.end() ? formula->of_code(counts_) : NAN;
    }

    double cpu_ns() const {
        const double clock = (*this)["task-clock"];
        return std::isnan(clock) ? value_of(counts_, report_.definitions.hidden_counters.cpu_time) : clock;
    }
    double ipc() const { return (*this)["instructions"] / (*this)["cycles"]; }
    double ghz() const { return (*this)["cycles"] / cpu_ns(); }

private:
    const Report& report_;
    const Counts& counts_;
};

}  // namespace rankscope::report
