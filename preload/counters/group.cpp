#include "preload/counters/group.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/counters/user_page.hpp"

namespace rankscope::counters {

Group::Group(std::span<const Encoding> members) : values_(header_words + members.size()) {
    descriptors_.reserve(members.size());
    for (const Encoding& member : members) {
        const Descriptor* leader = descriptors_.empty() ? nullptr : descriptors_.data();
        perf_event_attr attr = member.attr;
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr.disabled = leader == nullptr;  // all start together, when the leader does
        descriptors_.emplace_back(attr, leader, member.cpu);
    }
    ioctl(descriptors_[0].number(), PERF_EVENT_IOC_ENABLE, 0);
}

void Group::map_pages() {
    try {
        for (const Descriptor& descriptor : descriptors_) pages_.emplace_back(descriptor, 0);
    } catch (const Refusal&) {
        pages_.clear();
        return;
    }
    while (descriptors_.size() > 1) descriptors_.pop_back();
}

bool Group::read_in_user_space() {
    for (size_t member = 0; member < pages_.size(); ++member) {
        const auto reading = read_page(pages_[member].page(), member == 0, ThisCpu());
        if (!reading) return false;
        values_[header_words + member] = reading->count;
        if (member == 0) {
            values_[1] = reading->enabled_ns;
            values_[2] = reading->running_ns;
        }
    }
    return !pages_.empty();
}

void Group::read_by_system_call() {
    // Not read(), which is a cancellation point, and which I/O profilers wrap.
    syscall(SYS_read, descriptors_[0].number(), values_.data(), values_.size() * sizeof(uint64_t));
}

}  // namespace rankscope::counters
