#pragma once

#include <linux/perf_event.h>

#include <ctime>

namespace rankscope {

// A perf event that counts nothing, and whose records end in their time by CLOCK_MONOTONIC.
inline perf_event_attr timed_event() {
    perf_event_attr attr{};
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.exclude_kernel = attr.exclude_hv = 1;
    attr.sample_id_all = attr.use_clockid = 1;
    attr.sample_type = PERF_SAMPLE_TIME;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

}  // namespace rankscope
