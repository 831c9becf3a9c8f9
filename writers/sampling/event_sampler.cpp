#include "writers/sampling/event_sampler.hpp"

#include <sys/ioctl.h>

#include "config/environment/locked_memory.hpp"

namespace rankscope::sampling {
namespace {

// The period is doubled after each so many, so the cost grows only with the logarithm of the count. The
// kernel's own way of keeping a rate follows the program's phases, and would charge the end of one to the
// next.
constexpr uint64_t samples_per_period = 512;
// Odd, so as not to keep step with a loop.
constexpr uint64_t first_software_period = 31;
constexpr uint64_t first_hardware_period = 20'011;
constexpr uint64_t longest_period = uint64_t{1} << 30;
constexpr uint32_t stack_bytes = 4096;

perf_event_attr sampling_event(const journal::CounterRecipe& recipe, uint64_t period) {
    const auto counted = Record{recipe.attr}.at<perf_event_attr>(0);
    perf_event_attr attr = stack_sampling_event(period, stack_bytes);
    attr.type = counted.type;
    attr.config = counted.config;
    attr.config1 = counted.config1;
    attr.config2 = counted.config2;
    attr.exclude_user = counted.exclude_user;
    attr.exclude_kernel = counted.exclude_kernel;
    attr.exclude_hv = counted.exclude_hv;
    attr.wakeup_watermark = LockedMemory::event_ring_bytes / 4;
    return attr;
}

}  // namespace

EventSampler::EventSampler(const journal::CounterRecipe& recipe, pid_t thread)
    : weight_(recipe.weight),
      period_(recipe.is_hardware ? first_hardware_period : first_software_period),
      ring_(sampling_event(recipe, period_), thread, LockedMemory::event_ring_bytes) {}

void EventSampler::drain(uint64_t until_ns, const PathOf& path_of, const Take& take) {
    const auto weighted = [&](uint64_t events) {
        return static_cast<uint64_t>(weight_ * static_cast<double>(events));
    };
    ring_.drain(until_ns, [&](Record record) {
        has_lost_samples_ |= record.header().type == PERF_RECORD_LOST;
        if (record.header().type != PERF_RECORD_SAMPLE) return;
        const StackSample sample(record);
        uint64_t events = sample.count - std::exchange(count_, sample.count);
        // The ring filled up in a burst, and the sample before the loss is the one that lay in it.
        if (std::exchange(has_lost_samples_, false) && events > period_)
            take(last_time_ns_, weighted(std::exchange(events, period_) - period_), last_path_);
        take(last_time_ns_ = record.time(), weighted(events), last_path_ = path_of(sample));
    });
    thin_out();
}

void EventSampler::thin_out() {
    const uint64_t before = period_;
    while (period_ < longest_period && count_ - thinned_at_ >= samples_per_period * period_) {
        thinned_at_ += samples_per_period * period_;
        period_ = 2 * period_ + 1;
    }
    if (period_ != before) ioctl(ring_.descriptor(), PERF_EVENT_IOC_PERIOD, &period_);
}

}  // namespace rankscope::sampling
