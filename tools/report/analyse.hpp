#pragma once

#include "tools/report/timeline/analysis.hpp"

namespace rankscope::report {

struct Options {
    std::optional<double> from;
    std::optional<double> to;
    std::optional<std::string> phase;
    unsigned threads = 0;
    size_t memory_mib = 96;
    std::string scratch;
    std::vector<std::string> debug_directories;
    bool is_for_scripts = true;  // so it names as many call sites as fit the memory
    bool alone = false;          // even under a launcher
    Detail detail = Detail::summary;
    // Called before any event is read, and at the end, while the events are still at hand.
    std::function<void(const Plan&)> on_plan;
    std::function<void(const Analysis&)> on_events;
};

// Under a launcher the processes share the work, and only the first gets the report.
std::optional<Report> analyse(const std::string& path, const Options& options);

}  // namespace rankscope::report
