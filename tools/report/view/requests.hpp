#pragma once

#include <map>
#include <stdexcept>
#include <string>

// What the page may ask `rankscope view` for. Each answer is JSON.
namespace rankscope::report {

class Sources;
class TimelineIndex;

using Parameters = std::map<std::string, std::string>;

class BadRequest : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// `from` and `to` are ticks since the start of the trace, and `first` and `end` bound the locations. A
// picture also takes its `columns`, and optionally a `pinned` location, a `counter`'s column and a location's
// `stacks`.
std::string answer_picture(const TimelineIndex& index, const Parameters& parameters);
std::string answer_statistics(const TimelineIndex& index, const Parameters& parameters);
// A `file` is asked for by its number, so no request holds a path.
std::string answer_source(const Sources& sources, const Parameters& parameters);

}  // namespace rankscope::report
