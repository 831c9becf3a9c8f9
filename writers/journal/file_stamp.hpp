#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <tuple>

namespace rankscope::journal {

// Tells one build of a program or library from the next, whether or not it has a build-id.
struct FileStamp {
    uint64_t size;
    int64_t modified_ns;
    auto fields() { return std::tie(size, modified_ns); }
    bool operator==(const FileStamp&) const = default;

    static FileStamp of(const struct stat& status) {
        return {static_cast<uint64_t>(status.st_size),
                status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
    }

    // A file that is replaced during the run is kept beside the journals.
    std::string name_of_copy(const std::string& path) const {
        return path.substr(path.rfind('/') + 1, 100) + "-" + std::to_string(size) + "-" +
               std::to_string(modified_ns) + ".code";
    }
};

}  // namespace rankscope::journal
