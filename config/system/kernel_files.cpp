#include "config/system/kernel_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "config/text/text.hpp"

namespace rankscope {

namespace {

constexpr size_t longest_file = 16384;

// Reads until `is_enough(text)`. It avoids stdio, whose lock one of the application's threads may be holding.
std::string read_start(const std::string& path, auto is_enough) {
    std::string text;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return text;
    char piece[4096];
    for (ssize_t size = 0;
         !is_enough(text) && (size = TEMP_FAILURE_RETRY(read(file, piece, sizeof piece))) > 0;)
        text.append(piece, size);
    close(file);
    return text;
}

}  // namespace

std::string kernel_setting(const std::string& path, std::string_view prefix) {
    const std::string wanted = std::string("\n").append(prefix);
    // Where the line's rest starts, or npos. The first line has no line break before it.
    auto rest_in = [&](const std::string& text) {
        if (text.starts_with(prefix)) return prefix.size();
        const size_t found = text.find(wanted);
        return found != std::string::npos ? found + wanted.size() : found;
    };
    // All of /proc/cpuinfo takes milliseconds on a large host, and its first CPU says all that is needed.
    const std::string text = read_start(path, [&](const std::string& start) {
        return start.size() >= longest_file || start.find('\n', rest_in(start)) != std::string::npos;
    });
    const size_t rest = text.find_first_not_of(" \t:", rest_in(text));
    return rest != std::string::npos ? trimmed(text.substr(rest, text.find('\n', rest) - rest)) : "";
}

std::vector<std::string> kernel_lines(const std::string& path) {
    return split(read_start(path, [](const std::string&) { return false; }), '\n');
}

std::vector<std::string> command_line(const std::string& process) {
    const std::string text = read_start("/proc/" + process + "/cmdline", [](const std::string& start) {
        return start.size() >= longest_file;
    });
    std::vector<std::string> words = split(text, '\0');
    if (words.back().empty()) words.pop_back();
    return words;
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

}  // namespace rankscope
