#pragma once

#include "config/table.hpp"

namespace rankscope::config {

struct Recording {
    enum class Clock { automatic, monotonic };
    enum class Convert { at_exit, later };

    Clock clock = Clock::automatic;
    uint64_t rank_limit_mib = 1024;
    uint64_t job_limit_mib = 100 * 1024;
    std::string journal_directory;  // empty for the run's own
    Convert convert = Convert::at_exit;
};

void read(Table root, Recording& recording);

}  // namespace rankscope::config
