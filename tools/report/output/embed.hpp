#pragma once

#include <ostream>

#include "tools/report/document/document.hpp"

// Writes JSON into the page's script element, and keeps it small.
namespace rankscope::report {

// Cuts long texts and lists.
void shorten(Json& json);

// Returns the bytes written.
size_t embed(const Json& json, std::ostream& out);
// As many entries as fit. The lists are sorted, so those are the ones that matter.
void embed(const Listing& listing, size_t bytes, std::ostream& out);

}  // namespace rankscope::report
