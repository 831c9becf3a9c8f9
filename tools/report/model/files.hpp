#pragma once

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// What one location's calls at one row did with one of the archive's files.
struct FileTotals {
    uint32_t row;
    uint32_t file;
    totals::FileAmount amount;
};

// A file, with all that the threads of all ranks did with it. Times are in seconds.
struct File {
    std::string path;
    std::string name;  // the path from the directory in which the job was launched, if it lies below that
    uint64_t read_bytes = 0;
    uint64_t written_bytes = 0;
    double time = 0;
    std::vector<uint32_t> ranks{};
    std::map<uint32_t, double> rows{};  // the time by call

    uint32_t longest_row() const {
        return std::ranges::max_element(rows, {}, [](const auto& row) { return row.second; })->first;
    }
};

}  // namespace rankscope::report
