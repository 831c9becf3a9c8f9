#pragma once

#include "config/table.hpp"

namespace rankscope::config {

struct Recording {
    enum class Mode { trace, profile };
    enum class Clock { automatic, monotonic };
    enum class Convert { at_exit, later };

    Mode mode = Mode::trace;
    bool callers_as_regions = false;
    bool files = true;
    uint64_t samples_per_second = 99;  // not 100, so as not to keep step with the program's own timers
    Clock clock = Clock::automatic;
    uint64_t rank_limit_mib = 1024;
    uint64_t job_limit_mib = 100 * 1024;
    std::string journal_directory;  // empty for the run's own
    Convert convert = Convert::at_exit;

    uint64_t sample_period_ns() const {
        return samples_per_second != 0 ? 1'000'000'000 / samples_per_second : 0;
    }
};

void read(Table root, Recording& recording);

}  // namespace rankscope::config
