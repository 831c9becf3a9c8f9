#include "preload/runtime/sampler.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>

namespace rankscope {
namespace {

// At the default rate, 80 seconds between two boundaries.
constexpr size_t full_ring_bytes = size_t{128} * 1024;

// The kernel allows each user 516 KiB of rings per CPU. More would come out of the limit on locked memory,
// which the network needs, so threads beyond one per CPU get the smallest ring.
std::atomic<long> rings = 0;

}  // namespace

void Sampler::start(uint64_t period_ns) {
    perf_event_attr attr{};
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    attr.sample_period = period_ns;
    attr.sample_type = PERF_SAMPLE_IP;
    attr.exclude_kernel = 1;
    attr.exclude_hv = 1;
    const counters::Descriptor event(attr);
    // A ring counts against the user's locked memory, and a small one is better than none.
    static const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t ring_bytes = rings < cpus ? full_ring_bytes : 0;
    for (size_t pages = std::max<size_t>(ring_bytes / sysconf(_SC_PAGESIZE), 1); !ring_; pages /= 4) {
        try {
            ring_.emplace(event, pages);
        } catch (const counters::Refusal&) {
            if (pages < 4) throw;
        }
    }
    ++rings;
    head_ = &ring_->head();
}

void Sampler::stop() {
    head_ = &never_moves;
    tail_ = 0;
    if (ring_) --rings;
    ring_.reset();
}

bool Sampler::is_sample(uint64_t word) {
    const auto header = std::bit_cast<perf_event_header>(word);
    return header.type == PERF_RECORD_SAMPLE && header.size == sample_size;
}

}  // namespace rankscope
