#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

// Removes the start of `input`, up to the first `end`.
inline std::string take_until(std::string_view& input, char end) {
    const std::string start(input.substr(0, input.find(end)));
    input.remove_prefix(std::min(start.size() + 1, input.size()));
    return start;
}

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}
