#pragma once

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace rankscope::counters {

inline std::string lower_case(std::string text) {
    for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

inline std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (size_t start = 0; start <= text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        parts.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

// The rest of the first line that starts with `prefix`, in a file of /proc or /sys. Empty if there is none.
inline std::string kernel_setting(const std::string& path, std::string_view prefix = "") {
    FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) return "";
    std::string rest;
    char line[4096];
    while (std::fgets(line, sizeof line, file) != nullptr) {
        if (!std::string_view(line).starts_with(prefix)) continue;
        rest = line + prefix.size();
        break;
    }
    std::fclose(file);
    rest.erase(0, rest.find_first_not_of(" \t:"));
    return rest.substr(0, rest.find('\n'));
}

}  // namespace rankscope::counters
