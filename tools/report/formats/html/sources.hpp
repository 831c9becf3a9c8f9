#pragma once

#include <filesystem>

#include "tools/report/formats/json/json_report.hpp"

namespace rankscope::report {

// The source files that an archive names, the one with most time first.
class Sources {
public:
    // A file is looked for in `directories` before its own path.
    Sources(const Report& report, std::vector<std::string> directories);

    size_t size() const { return files_.size(); }
    // Its `path`, and for the `lines` that took time: the line, and its seconds of samples, calls and
    // waiting.
    Json describe(size_t file) const;
    // Its `text` and whether it `is_newer` than the archive, or else the `problem`.
    Json read(size_t file) const;

private:
    struct LineTime {
        double sampled = 0;
        double in_calls = 0;
        double waiting = 0;
    };
    struct File {
        std::string path;
        double time = 0;
        std::map<uint32_t, LineTime> lines;
    };

    std::vector<std::string> directories_;
    std::filesystem::file_time_type archive_written_;
    std::vector<File> files_;
};

}  // namespace rankscope::report
