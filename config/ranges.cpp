#include "config/ranges.hpp"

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

}  // namespace rankscope::config
