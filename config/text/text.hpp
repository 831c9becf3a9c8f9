#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankscope {

std::string lower_case(std::string text);
std::string trimmed(const std::string& text);
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

// Decimal, or hexadecimal after "0x".
std::optional<uint64_t> parse_number(std::string_view text);

// "; did you mean 'x'?", or empty if no candidate is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace rankscope
