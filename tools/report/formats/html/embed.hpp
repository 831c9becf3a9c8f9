#pragma once

#include "tools/report/formats/json/json_report.hpp"

// Makes JSON for the page's script element, and keeps it small.
namespace rankscope::report {

// Cuts long texts and lists, and rounds fractions.
void shorten(Json& json);
std::string shortened(const std::string& text);

std::string embed(const Json& json);
// As many entries as fit in `bytes`, with the `size` of the whole list. Lists are sorted, so those are the
// entries that matter.
Json first_entries(const Listing& listing, size_t bytes);

}  // namespace rankscope::report
