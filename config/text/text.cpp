#include "config/text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "config/text/misspelling.hpp"

namespace rankscope {

std::string lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';  // whatever the application's locale
    }
    return text;
}

std::string trimmed(const std::string& text) {
    constexpr const char* blanks = " \t\n";
    const size_t start = text.find_first_not_of(blanks);
    return start == std::string::npos ? "" : text.substr(start, text.find_last_not_of(blanks) + 1 - start);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (size_t start = 0; start <= text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        parts.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::optional<uint64_t> parse_number(std::string_view text) {
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    if (hexadecimal) text.remove_prefix(2);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, hexadecimal ? 16 : 10);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return number;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates) {
    const auto intended = config::likely_intended(typed, candidates);
    return intended ? "; did you mean '" + *intended + "'?" : "";
}

}  // namespace rankscope
