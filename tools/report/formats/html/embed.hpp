#pragma once

#include <ostream>

#include "tools/report/formats/json/json_report.hpp"

// Writes JSON into the page's script element, and keeps it small.
namespace rankscope::report {

// Cuts long texts and lists.
void shorten(Json& json);

// Returns the bytes written.
size_t embed(const Json& json, std::ostream& out);
// As many entries as fit. The lists are sorted, so those are the ones that matter.
void embed(const Listing& listing, size_t bytes, std::ostream& out);

// The JSON object from which timeline.js draws.
void write_page_timeline(const Report& report, std::ostream& out);

}  // namespace rankscope::report
