#pragma once

#include <linux/capability.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "config/environment/variables.hpp"
#include "config/system/cpus.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"

namespace rankscope {

// What the kernel lets perf events map, in pages. It charges a mapping to a pool that all of a user's
// processes share, and only once that is empty to the process's `ulimit -l`. So what one rank takes beyond
// its share leaves a later rank without counters or samples.
struct LockedMemory {
    // The smallest rings of a sampled thread, for news of its code and for its samples.
    static constexpr size_t news_ring_bytes = size_t{8} << 10;
    static constexpr size_t sample_ring_bytes = size_t{32} << 10;
    // For each term of counters.sample_on.
    static constexpr size_t event_ring_bytes = size_t{128} << 10;
    // The rings for page faults and for context switches, each behind a control page.
    static constexpr size_t software_counter_pages = 4;
    static constexpr size_t unlimited = UINT32_MAX;

    size_t page_bytes = static_cast<size_t>(getpagesize());
    size_t pool_per_cpu = 1024 *
                          parse_number(kernel_setting("/proc/sys/kernel/perf_event_mlock_kb")).value_or(516) /
                          page_bytes;
    size_t per_process = process_limit();
    // As many as an OpenMP team here would have.
    size_t threads = std::clamp<size_t>(
        parse_number(split(environment_value("OMP_NUM_THREADS"), ',')[0]).value_or(allowed_cpus().size()), 1,
        4096);

    size_t pages_of_ring(size_t bytes) const { return 1 + std::max<size_t>(bytes / page_bytes, 1); }
    size_t sampler_pages() const { return pages_of_ring(news_ring_bytes) + pages_of_ring(sample_ring_bytes); }

    // What a thread can do without, and may still map on a node with a thread on each CPU: control pages in
    // the rank, and larger rings in its companion.
    size_t spare_for_counters() const { return spare(software_counter_pages, pool_left() / 3); }
    size_t spare_for_samples() const { return spare(sampler_pages(), pool_left() - pool_left() / 3); }

private:
    size_t pool_left() const {
        return pool_per_cpu - std::min(pool_per_cpu, software_counter_pages + sampler_pages());
    }
    // Where each process's own limit holds all that it needs, an empty pool harms nobody.
    size_t spare(size_t needed, size_t share_of_pool) const {
        return std::max(share_of_pool, per_process / threads - std::min(per_process / threads, needed));
    }

    size_t process_limit() const {
        const uint64_t capabilities =
            parse_number("0x" + kernel_setting("/proc/self/status", "CapEff:")).value_or(0);
        if ((capabilities >> CAP_IPC_LOCK & 1) != 0 ||
            kernel_setting("/proc/sys/kernel/perf_event_paranoid") == "-1")
            return unlimited;
        rlimit limit{};
        getrlimit(RLIMIT_MEMLOCK, &limit);
        return std::min<size_t>(limit.rlim_cur / page_bytes, unlimited);
    }
};

}  // namespace rankscope
