#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rankscope::config {

struct Range {
    uint32_t first;
    uint32_t last;
};

// Reads a list such as "0,4-7". Empty if it is malformed, or a range falls.
std::vector<Range> parse_ranges(std::string list);
// Each number in a list of CPUs or bits. Those above any CPU's are left out.
std::vector<int> listed_numbers(const std::string& list);

}  // namespace rankscope::config
