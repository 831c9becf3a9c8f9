#pragma once

#include <ostream>

#include "tools/report/timeline/analysis.hpp"

namespace rankscope::report {

enum class ExportFormat { json, native };

// Throws if there are no events, or too many.
void check_exportable(const Plan& plan, ExportFormat format);
void write_perfetto(const Analysis& analysis, ExportFormat format, std::ostream& out);

}  // namespace rankscope::report
