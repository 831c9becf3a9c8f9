#include "preload/counters/kernel_files.hpp"

#include <dirent.h>

#include <cstdio>
#include <cstdlib>

#include "preload/counters/text.hpp"

namespace rankscope::counters {

std::string kernel_setting(const std::string& path, std::string_view prefix) {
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
    return trimmed(rest.erase(0, rest.find_first_not_of(" \t:")));
}

std::vector<std::string> files_in(const std::string& directory) {
    dirent** entries = nullptr;
    const int count = scandir(directory.c_str(), &entries, nullptr, versionsort);
    std::vector<std::string> names;
    for (int index = 0; index < count; ++index) {
        if (entries[index]->d_name[0] != '.') names.emplace_back(entries[index]->d_name);
        std::free(entries[index]);
    }
    std::free(entries);
    return names;
}

}  // namespace rankscope::counters
