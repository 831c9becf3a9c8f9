#pragma once

#include <filesystem>

#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/timeline/analysis.hpp"

namespace rankscope::report {

// The source files that an archive names, the one with most time first.
class Sources {
public:
    // A file is looked for in `directories` before its own path.
    Sources(const Analysis& analysis, std::vector<std::string> directories);

    size_t size() const { return files_.size(); }
    // Its `path`, and the `lines` that took time: each as its number, and then its seconds as in LineTime.
    Json describe(size_t file) const;
    // Its `text` and whether it `is_newer` than the archive, or else the `problem`.
    Json read(size_t file) const;

private:
    // Sampled in the line's own code, the same with all that it calls, in traced calls, and waiting in those.
    enum Measure : uint8_t { own, inclusive, in_calls, waiting, measures };
    using LineTime = std::array<double, measures>;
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
