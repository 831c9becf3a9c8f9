#pragma once

#include "config/table.hpp"

namespace rankscope::config {

// A derived metric: arithmetic on events.
struct Formula {
    std::string name;
    Text text;
    std::vector<std::string> events;
    std::string expression;  // the text with `e0`, `e1`, ... for the events
};

// The one operand that is neither an event nor another formula.
bool is_wall_time(const std::string& operand);

// Throws Error. The syntax is checked here so that a fault stops the job at its start: muParser, which
// evaluates the expression in the report, would bring an OpenMP runtime into the traced process.
Formula parse_formula(const std::string& name, const Text& text);

}  // namespace rankscope::config
