#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/terminal/terminal.hpp"

// What both the short report and the full one show. `most` limits the entries.
namespace rankscope::report {

void write_run(const Report& report, size_t longest_command, Terminal& terminal);
void write_what_is_missing(const Report& report, size_t most, Terminal& terminal);
void write_steps(const Report& report, Terminal& terminal);
void write_findings(const Report& report, size_t most, Terminal& terminal);
void write_functions(const Report& report, size_t most, Terminal& terminal);

}  // namespace rankscope::report
