#pragma once

#include <ostream>

#include "tools/report/model/report.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// At most 50 lines of 100 characters.
void write_summary(const Report& report, std::ostream& out);
// All tables. `top` is the most rows in a table.
void write_text(const Report& report, size_t top, std::ostream& out);
void write_tree(const Report& report, bool bottom_up, std::ostream& out);
void write_json(const Report& report, std::ostream& out);
// The lists of the JSON report, "summary", and "profile" for call sites and computation together.
std::vector<std::string> csv_tables();
void write_csv(const Report& report, const std::string& table, std::ostream& out);

}  // namespace rankscope::report
