#pragma once

#include "tools/report/scan/profiler.hpp"
#include "tools/report/storage/key_map.hpp"

namespace rankscope::report {

// Sums up one location's I/O records by call and file. A call's time up to such a record goes to its file.
class FileScan {
public:
    FileScan(const Plan& plan, Profiler& profiler) : plan_(plan), profiler_(profiler) {}

    void add(Ticks time, uint32_t handle, uint64_t read_bytes = 0, uint64_t written_bytes = 0);
    // After the profiler has finished.
    std::vector<FileTotals> finish(const std::optional<totals::Location>& stored);

private:
    const Plan& plan_;
    Profiler& profiler_;
    Ticks counted_until_ = 0;
    KeyMap<totals::FileAmount, std::array<uint32_t, 2>> sums_;  // by row and file
};

}  // namespace rankscope::report
