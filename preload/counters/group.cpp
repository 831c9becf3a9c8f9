#include "preload/counters/group.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/counters/user_page.hpp"

namespace rankscope::counters {

Group::Group(std::span<const Encoding> members) : reading_(members.size()) {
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

Group::Pages Group::read_in_user_space() {
    Pages result = Pages::unreadable;
    for (size_t member = 0; member < pages_.size(); ++member) {
        const auto page = read_page(pages_[member].page(), member == 0, ThisCpu());
        if (!page) return Pages::unreadable;
        reading_.words_[GroupReading::header_words + member] = page->count;
        if (member == 0) {
            reading_.words_[1] = page->enabled_ns;
            reading_.words_[2] = page->running_ns;
            result = page->is_on_pmu ? Pages::on_pmu : Pages::off_pmu;
        }
    }
    return result;
}

bool Group::read_by_system_call() {
    // A member that was closed makes the answer shorter.
    const auto size = static_cast<long>(reading_.words_.size() * sizeof(uint64_t));
    // Not read(), which is a cancellation point, and which I/O profilers wrap.
    return syscall(SYS_read, descriptors_[0].number(), reading_.words_.data(), size) == size;
}

}  // namespace rankscope::counters
