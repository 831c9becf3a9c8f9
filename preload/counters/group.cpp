#include "preload/counters/group.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace rankscope::counters {

Group::Group(std::span<const perf_event_attr> members) : values_(header_words + members.size()) {
    descriptors_.reserve(members.size());
    for (perf_event_attr attr : members) {
        const Descriptor* leader = descriptors_.empty() ? nullptr : descriptors_.data();
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        // Only the leader waits: some PMUs leave disabled members out when they check that a group fits.
        attr.disabled = leader == nullptr;
        descriptors_.emplace_back(attr, leader);
    }
    ioctl(descriptors_[0].number(), PERF_EVENT_IOC_ENABLE, 0);
}

void Group::read() {
    [[maybe_unused]] const ssize_t size =
        ::read(descriptors_[0].number(), values_.data(), values_.size() * sizeof(uint64_t));
}

}  // namespace rankscope::counters
