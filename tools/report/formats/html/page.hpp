#pragma once

#include <string>
#include <vector>

namespace rankscope::report {

class TimelineIndex;

struct PageOptions {
    std::string directory;  // of the run, for the commands that the page suggests
    bool is_served = false;
    bool with_source = false;
    std::vector<std::string> source_directories;
};

// The single file, or the page that asks `rankscope view` for its pictures and sources.
std::string make_page(const TimelineIndex& index, const PageOptions& options);

}  // namespace rankscope::report
