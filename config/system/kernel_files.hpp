#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rankscope {

// The rest of the first line that starts with `prefix`, in the first 16 KiB of a file of /proc or /sys.
// Empty if there is none.
std::string kernel_setting(const std::string& path, std::string_view prefix = "");
// All of such a file, or no lines if it cannot be read.
std::vector<std::string> kernel_lines(const std::string& path);
// Its first 16 KiB, or no words if it cannot be read. `process` is a number, or "self".
std::vector<std::string> command_line(const std::string& process);
// Sorted, and empty if there is no such directory.
std::vector<std::string> files_in(const std::string& directory);

}  // namespace rankscope
