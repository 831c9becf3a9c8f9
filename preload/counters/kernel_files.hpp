#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rankscope::counters {

// The rest of the first line that starts with `prefix`, in a file of /proc or /sys. Empty if there is none.
std::string kernel_setting(const std::string& path, std::string_view prefix = "");
// Sorted, and empty if there is no such directory.
std::vector<std::string> files_in(const std::string& directory);

}  // namespace rankscope::counters
