#include "config/ranges.hpp"

#include <algorithm>
#include <charconv>

namespace rankscope::config {

std::vector<Range> parse_ranges(std::string list) {
    std::erase(list, ' ');
    list += ',';
    std::vector<Range> ranges;
    for (const char *at = list.data(), *end = at + list.size(); at != end;) {
        Range& range = ranges.emplace_back();
        auto parsed = std::from_chars(at, end, range.first);
        range.last = range.first;
        if (parsed.ec == std::errc() && *parsed.ptr == '-')
            parsed = std::from_chars(parsed.ptr + 1, end, range.last);
        if (parsed.ec != std::errc() || *parsed.ptr != ',' || range.last < range.first) return {};
        at = parsed.ptr + 1;
    }
    return ranges;
}

std::vector<int> listed_numbers(const std::string& list) {
    constexpr uint32_t most_cpus = 8192;
    std::vector<int> numbers;
    for (const auto [first, last] : parse_ranges(list)) {
        for (uint32_t number = first; number <= std::min(last, most_cpus); ++number)
            numbers.push_back(static_cast<int>(number));
    }
    return numbers;
}

}  // namespace rankscope::config
