#pragma once

#include "tools/report/output/document.hpp"

// Pieces that several of the document's tables share.
namespace rankscope::report {

Json text_or_null(const std::string& text);
// Counts are whole numbers, and should look it.
Json count_or_null(double value);
Json describe_place(const Place& place);
// Sets "counters" and "derived".
void add_counts(Json& json, const Report& report, const Counts& counts);

// The tables that lead into the code.
Listing list_functions(const Report& report);
Listing list_tree(const char* name, const Report& report, const std::vector<TreeNode>& nodes);

}  // namespace rankscope::report
