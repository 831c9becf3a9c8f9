#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankscope::counters {

std::string lower_case(std::string text);
std::string trimmed(const std::string& text);
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

// Decimal, or hexadecimal after "0x".
std::optional<uint64_t> parse_number(std::string_view text);
// The numbers in a list such as "0,4-7".
std::vector<int> parse_ranges(std::string_view text);

// "; did you mean 'x'?", or empty if no candidate is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates);

// The rest of the first line that starts with `prefix`, in a file of /proc or /sys. Empty if there is none.
std::string kernel_setting(const std::string& path, std::string_view prefix = "");
// Sorted, and empty if there is no such directory.
std::vector<std::string> files_in(const std::string& directory);

}  // namespace rankscope::counters
