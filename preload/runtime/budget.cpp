#include "preload/runtime/budget.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace rankscope {

Budget::Budget(const config::Recording& config, journal::Control& control)
    : control_(control),
      rank_limit_(uint64_t{config.rank_limit_mib} << 20),
      job_limit_(uint64_t{config.job_limit_mib} << 20) {
    if (rlimit file_size{}; getrlimit(RLIMIT_FSIZE, &file_size) == 0) file_size_limit_ = file_size.rlim_cur;
}

journal::Stop Budget::spend(uint64_t journal_bytes, uint64_t boundaries, size_t counters) noexcept {
    // What OTF2 will make of it, rounded up: a timestamp, a record and its call path, and a Metric record.
    const uint64_t bytes = 2 * journal_bytes + boundaries * (24 + (counters > 0 ? 3 + 6 * counters : 0));
    const uint64_t after_next = control_.spent.fetch_add(bytes, std::memory_order_relaxed) + 2 * bytes;
    const uint64_t size_limit = std::min(rank_limit_, job_limit_ / control_.ranks);
    if (after_next <= std::min({size_limit, file_size_limit_, control_.affordable.load()}) / 20 * 9)
        return journal::Stop::none;
    control_.nears_limit.store(true, std::memory_order_relaxed);
    if (after_next > size_limit) return journal::Stop::size_limit;
    if (after_next > file_size_limit_) return journal::Stop::file_size_limit;
    return after_next > control_.affordable ? journal::Stop::disk_nearly_full : journal::Stop::none;
}

}  // namespace rankscope
