#pragma once

#include <map>
#include <string>
#include <vector>

namespace rankscope::report {

enum class Unit { seconds, fraction, count, bytes, nanoseconds };

struct Figure {
    std::string key;
    std::string label;
    Unit unit;
    double value;
};

// A finding that makes a run slower than its program is.
struct Distortion {
    std::string kind;
    std::string title;
    double cost;
};

// What is compared of one run.
struct RunFigures {
    using Times = std::map<std::string, double>;  // by label, summed over threads

    // `text` is the run's JSON report.
    RunFigures(std::string name, const std::string& text);

    // NaN if the run has no such figure.
    double value(const std::string& key) const;

    std::string name;
    bool complete = false;
    double time = 0;
    double threads = 0;
    double sample_period = 0;
    // During computation. NaN unless counted.
    double instructions;
    double cycles;
    std::vector<Figure> figures;
    std::vector<Distortion> distortions;
    Times calls;
    Times stretches;
    Times functions;
    Times phases;
};

}  // namespace rankscope::report
