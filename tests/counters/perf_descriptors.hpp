#pragma once

#include <filesystem>
#include <vector>

inline std::vector<int> perf_descriptors() {
    std::vector<int> numbers;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        if (read_symlink(entry) == "anon_inode:[perf_event]")
            numbers.push_back(std::stoi(entry.path().filename()));
    }
    return numbers;
}
